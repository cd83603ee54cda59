"""The overview's chart of what a class's right answers cost."""

import base64
from collections.abc import Mapping, Sequence
from statistics import median

from mrlab.classroom.exercises.budgets import LIMITS


def cost_chart(costs: Sequence[Mapping[str, int]], limits: Mapping[str, int]) -> str:
    """Draw a histogram of the shuffle's pairs and bytes, and of any other cost with a budget."""
    from matplotlib.ticker import MaxNLocator

    from mrlab.views.charts import COLOURS, chart

    # Not every system measures every cost.
    amounts = {
        name: [each[cost] for each in costs if cost in each]
        for name, (cost, *_) in LIMITS.items()
        if name in limits or name.startswith("shuffled")
    }
    names = [name for name in amounts if amounts[name]]
    if not names:
        return ""
    figure, _ = chart(len(names), height=2.8)
    medians = []
    for axes, name in zip(figure.axes, names):
        cost = LIMITS[name][0]
        medians.append(f"{median(amounts[name]):,.0f} {cost}")
        largest = max(1, *amounts[name], limits.get(name, 0))
        axes.hist(amounts[name], bins=24, range=(0, 1.05 * largest), rwidth=0.9)
        axes.set(xlabel=cost.capitalize(), ylabel="Students")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        if name in limits:
            axes.axvline(limits[name], color=COLOURS[1], ls="--", label=f"budget: {limits[name]:,}")
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
    source = f"data:image/png;base64,{base64.b64encode(figure.render('png', 'none')).decode()}"
    return f'<img alt="Histograms. Medians: {", ".join(medians)}" src="{source}">'
