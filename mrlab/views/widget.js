// Joins screen.js to the kernel, as an anywidget.

export default {
  render({ model, el }) {
    const screen = el.appendChild(document.createElement("div"));
    const show = attach(screen, (event, detail) => model.send({ event, detail }));
    const update = () => show(model.get("svg"));
    model.on("change:svg", update);
    update();
  },
};
