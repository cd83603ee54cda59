"""One tick of a topology as a picture: the graph with its queues, and the acker below it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from mrlab.errors import plural
from mrlab.storm.components import Bolt, Component, Spout
from mrlab.storm.groupings import Values
from mrlab.storm.trace import HEAD, Event, Frame, Queue, StreamTuple, TaskId
from mrlab.views import labels, svg
from mrlab.views.picture import WIDTH, Picture
from mrlab.views.text import text_width
from mrlab.views.theme import ACCENT, BAD, GREY, INK, MUTED, PANEL, PAPER, RULE, WARN, key_tone

TOP, GRAPH, FOOT = 34, 312, 116  # the heights of the title, a full graph and the panels under it
HEADING, LINE = 42, 20
MOST_TASKS = 6
NEWS = {"drop": "lost", "fail": "failed", "timeout": "timed out", "replay": "replayed"}
NEWS |= {"late": "late", "ack": "fully acked"}


class Place(NamedTuple):
    """Where a component is drawn: its queues start at `left`, and its boxes at `box`."""

    left: float
    box: float
    right: float
    top: float
    tasks: int
    lines: int

    @property
    def height(self) -> float:
        return self.lines * LINE + 6

    def y(self, task: int) -> float:
        return self.top + HEADING + task * (self.height + 5)


def draw(
    components: Mapping[str, Component], frames: Sequence[Frame], drop: Collection[int]
) -> Picture:
    """Draw the last of `frames`. Earlier ones supply the results so far and the queue chart."""
    frame = frames[-1]
    places = _lay_out(components)
    width = max(WIDTH, *(place.right + 10 for place in places.values()))
    foot = max(place.y(place.tasks) for place in places.values()) + 6
    said = _said(components, frames)
    title = f"A model of Storm at tick {frame.tick:,}"
    totals = ", ".join(f"{frame.totals[k]:,} {word}" for k, word in NEWS.items() if frame.totals[k])
    body = [
        svg.text(10, 17, title, bold=True),
        svg.text(width - 10, 17, totals, fill=MUTED, anchor="end", size=13),
    ]
    for name, component in components.items():
        body += _edges(component, places)
        body += _boxes(component, places[name], said)
    for name in (name for name, part in components.items() if isinstance(part, Bolt)):
        for task in range(places[name].tasks):
            body += _queue(frame.queues.get((name, task), Queue(0, ())), task, places[name], drop)
    panels = [_acker(frame), _news(frame), _waiting(frames)]
    body.append(svg.line(10, foot, width - 10, foot, stroke=RULE))
    body += [svg.group(*panel, x=x, y=foot + 16) for x, panel in zip((10, 356, 640), panels)]
    text = [f"{title}{totals and ': '}{totals}."]
    text += [f"{n} {t}: {'; '.join(map(label, tuples))}" for (n, t), tuples in sorted(said.items())]
    text += [f"{n} {t}: {queue.length:,} waiting" for (n, t), queue in frame.queues.items()]
    return Picture(width, foot + FOOT, "".join(body), "\n".join(text))


def label(values: Values) -> str:
    """Write a tuple without the brackets and quotes that would crowd a picture."""
    return labels.listed(map(labels.label, values))


def _lay_out(components: Mapping[str, Component]) -> dict[str, Place]:
    """Put each component one column to the right of everything that it reads."""
    depths: dict[str, int] = {}
    for name, component in components.items():
        reads = component.reads if isinstance(component, Bolt) else {}
        depths[name] = max((depths[stream] + 1 for stream in reads), default=0)
    deepest = max(depths.values())
    spout = 160 if deepest < 3 else 120
    step = max(240, (WIDTH - 20 - spout) / max(1, deepest))
    places = {}
    for depth in range(deepest + 1):
        column = [components[name] for name in components if depths[name] == depth]
        counts = [min(component.tasks, MOST_TASKS) for component in column]
        room = (GRAPH - HEADING * len(column)) / sum(counts) - 11
        lines = max(1, min(HEAD, int(room // LINE)))
        used = HEADING * len(column) + sum(counts) * (lines * LINE + 11)
        top = TOP + max(0, GRAPH - used) / 2
        right = 10 + spout + depth * step
        left, box = (right - 0.84 * step, right - 0.44 * step) if depth else (10, 10)
        for component, count in zip(column, counts):
            places[component.name] = Place(left, box, right, top, count, lines)
            top = places[component.name].y(count)
    spare = min(place.top for place in places.values()) - TOP
    return {name: place._replace(top=place.top - spare) for name, place in places.items()}


def _said(
    components: Mapping[str, Component], frames: Sequence[Frame]
) -> dict[TaskId, list[Values]]:
    """Fill each box: with this tick's tuples, or a class's or last bolt's latest for each key."""
    bolts = [component for component in components.values() if isinstance(component, Bolt)]
    last = {bolt.name for bolt in bolts}.difference(*(bolt.reads for bolt in bolts))
    last |= {bolt.name for bolt in bolts if bolt.is_class}
    said: dict[TaskId, dict[object, Values]] = {}
    for frame in reversed(frames):
        for index, event in reversed(list(enumerate(frame.events))):
            if event.kind == "emit" and (event.component in last or frame is frames[-1]):
                shown = said.setdefault((event.component, event.task), {})
                if len(shown) <= 2 * HEAD:
                    key = label(event.values[:-1] or event.values)
                    shown.setdefault(key if event.component in last else index, event.values)
    return {task: list(shown.values()) for task, shown in said.items()}


def _edges(component: Component, places: Mapping[str, Place]) -> Iterator[str]:
    if isinstance(component, Spout):
        return
    target = places[component.name]
    for stream, grouping in component.reads.items():
        source = places[stream]
        for task in range(1 if grouping == "global" else target.tasks):
            y = target.y(task) + target.height / 2
            for sender in range(source.tasks):
                start = source.y(sender) + source.height / 2
                yield svg.curve(
                    source.right, start, target.left - 8, y, stroke=RULE, stroke_width=1.5
                )
            yield svg.arrowhead(target.left - 1, y)


def _boxes(
    component: Component, place: Place, said: Mapping[TaskId, list[Values]]
) -> Iterator[str]:
    room, width = place.right - place.left, place.right - place.box
    notes = []
    if isinstance(component, Bolt):
        notes += [*dict.fromkeys(map(str, component.reads.values())), str(component.window or "")]
    if component.rate is not None:
        notes.append(f"{float(component.rate):g} a tick")
    if component.tasks > place.tasks:
        notes.append(f"{place.tasks} of {component.tasks} tasks")
    heading = f"{type(component).__name__} {component.name}"
    yield svg.text(place.left, place.top + 11, heading, bold=True, width=room)
    note = " · ".join(filter(None, notes))
    yield svg.text(place.left, place.top + 29, note, size=12, fill=MUTED, width=room)
    for task in range(place.tasks):
        y = place.y(task)
        if isinstance(component, Bolt):
            queue = place.box - place.left
            yield svg.rect(place.left, y, queue + 6, place.height, rx=5, fill="none", stroke=RULE)
        tuples = _results(said.get((component.name, task), []), width - 29, place.lines)
        yield svg.group(
            svg.rect(0, 0, width, place.height, rx=5, fill=PANEL, stroke=MUTED),
            svg.rect(0, 0, 18, place.height, rx=5, fill=MUTED),
            svg.text(9, place.height / 2, str(task), bold=True, fill=PAPER, anchor="middle"),
            svg.group(*tuples, x=25, y=13),
            x=place.box,
            y=y,
            data_id=f"{component.name} {task}",
        )


def _results(newest_first: list[Values], width: float, lines: int) -> Iterator[str]:
    texts = [label(values) for values in newest_first]
    narrow = all(text_width(text, 13) < width / 2 - 4 for text in texts)
    columns = 2 if narrow and len(texts) > lines else 1
    room = columns * lines
    if len(texts) > room:
        texts = [*texts[: room - 1], "…"] if room > 1 else [f"{texts[0]} …"]
    # Results keep their places from tick to tick, and window ends go by number, not as text.
    texts.sort(key=lambda text: (text == "…", re.sub(r"\d+", lambda n: n[0].zfill(20), text)))
    for index, text in enumerate(texts):
        x, y = index // lines * width / 2, index % lines * LINE
        yield svg.text(x, y, text, size=13, width=width / columns)


def _queue(queue: Queue, task: int, place: Place, drop: Collection[int]) -> Iterator[str]:
    x, y, width = place.left + 4, place.y(task) + 4, place.box - place.left - 8
    shown = queue.head if queue.length <= place.lines else queue.head[: place.lines - 1]
    for row, item in enumerate(shown):
        yield _chip(item, x, y + row * LINE, width, item.number in drop)
    if not queue.length:
        middle = y + place.height / 2 - 4
        yield svg.text(x + width / 2, middle, "empty queue", size=12, fill=MUTED, anchor="middle")
    elif len(shown) < queue.length:
        more = f"{queue.length - len(shown):,} {'more' if shown else 'waiting'}"
        yield svg.text(x + 4, y + len(shown) * LINE + 9, more, size=13, bold=True, fill=WARN.strong)


def _chip(item: StreamTuple, x: float, y: float, width: float, dropped: bool) -> str:
    tone = GREY if dropped else key_tone(item.values[0] if item.values else None)
    number = f"#{item.number}"
    room = width - text_width(number, 12) - 14
    return svg.group(
        svg.tooltip(f"Tuple {number}: {label(item.values)}. Choose it to drop it, or to keep it."),
        svg.rect(0, 0, width, LINE - 2, rx=4, fill=tone.soft, stroke=tone.strong),
        svg.text(5, 9, label(item.values), size=13, width=room),
        svg.text(width - 4, 9, number, size=12, anchor="end"),
        svg.line(2, 9, width - 2, 9, stroke=BAD.strong, stroke_width=2) if dropped else "",
        x=x,
        y=y,
        data_id=number,
        data_from=f"{item.sender[0]} {item.sender[1]}",
        data_click=str(item.number),
    )


def _acker(frame: Frame) -> Iterator[str]:
    yield svg.text(0, 0, f"Acker: {plural(frame.pending, 'tree')} pending", bold=True, size=13)
    for row, tree in enumerate(frame.oldest, 1):
        y, checksum = row * LINE, f"{tree.checksum:016x}"
        yield svg.text(0, y, label(tree.values), size=13, width=136)
        yield svg.text(142, y, f"XOR {checksum[:6]}…", size=12, mono=True, fill=MUTED)
        yield svg.text(232, y, f"until tick {tree.deadline:,}", size=12, fill=MUTED)


def _news(frame: Frame) -> Iterator[str]:
    yield svg.text(0, 0, "In this tick", bold=True, size=13)
    news: list[Event] = [event for event in frame.events if event.kind in NEWS]
    news.sort(key=lambda event: event.kind == "ack")
    for row, event in enumerate(news[:HEAD], 1):
        text = f"{NEWS[event.kind]}: {label(event.values)}"
        if row == HEAD < len(news):
            text = f"and {len(news) - HEAD + 1:,} more"
        fill = INK if event.kind == "ack" else BAD.strong
        yield svg.text(0, row * LINE, text, size=13, fill=fill, width=264)


def _waiting(frames: Sequence[Frame]) -> Iterator[str]:
    width, base, height = 208, 72, 56
    waiting = [sum(queue.length for queue in frame.queues.values()) for frame in frames]
    yield svg.text(0, 0, f"Waiting: {waiting[-1]:,} (at most {max(waiting):,})", bold=True, size=13)
    waiting = waiting[::-1][:: 1 + len(waiting) // width][::-1]
    step, scale = width / max(20, len(waiting)), height / max(10, *waiting)
    path = "".join(
        f"V{svg.number(base - count * scale)}H{svg.number(index * step)}"
        for index, count in enumerate(waiting, 1)
    )
    yield svg.tag("path", d=f"M0 {base}{path}V{base}", fill=ACCENT.soft, stroke=ACCENT.strong)
    yield svg.line(0, base, width, base)
    ticks = f"ticks {frames[0].tick:,} to {frames[-1].tick:,}"
    yield svg.text(0, base + 12, ticks, size=12, fill=MUTED)
