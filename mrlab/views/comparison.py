"""Two runs side by side: what each cost, on one scale, and what each answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from mrlab.errors import plural
from mrlab.inputs.base import Pair, is_pair
from mrlab.trace.trace import Trace
from mrlab.views import svg
from mrlab.views.chips import Chips
from mrlab.views.costs import Costs, load_bars
from mrlab.views.labels import label
from mrlab.views.picture import WIDTH, Picture, beside, notice, stack
from mrlab.views.text import clip, text_width, visible
from mrlab.views.theme import ACCENT, GOOD, MUTED, PAPER, RULE, WARN

_CARD, _PAD, _ROW, _ROWS = (WIDTH - 16) / 2, 14, 24, 4
_INSIDE = _CARD - 2 * _PAD


SHUFFLED, BYTES, BUSIEST = "pairs shuffled", "bytes shuffled", "busiest reducer"


@dataclass(frozen=True)
class Contender:
    """One of the two runs. `own` are the items of its result that the other run lacks."""

    name: str
    setup: str
    figures: Mapping[str, int]
    loads: Sequence[int]
    costs_in_words: str
    output: Sequence[Any]
    own: Sequence[Any] = ()
    bytes_are_exact: bool = True

    @classmethod
    def of_trace(cls, name: str, trace: Trace, output: Sequence[Pair]) -> "Contender":
        """Sum up a MapReduce run."""
        plan = trace.plan
        costs = Costs.of(trace) if plan.reducers else Costs(0, [], 0, True)
        figures = {
            "pairs mapped": trace.counters.get("MAP_OUTPUT_RECORDS", 0),
            SHUFFLED: costs.pairs,
            BYTES: costs.size,
            BUSIEST: max(costs.loads, default=0),
        }
        setup = [plural(len(trace.map_tasks), "map task"), plural(plan.reducers, "reducer")]
        if plan.reducers > 1:
            setup.append(plan.partitioner.name)
        if plan.combiner is not None:
            passes = plan.combiner_passes
            setup.append("combiner" if passes == 1 else f"combiner × {passes}")
        return cls(
            name, ", ".join(setup), figures, costs.loads, str(costs), output, (), costs.exact
        )


def comparison_picture(left: Contender, right: Contender) -> Picture:
    """Return a verdict above a card for each run, with the figures that both have."""
    differ = bool(left.own or right.own)
    verdict = "The results differ." if differ else f"Same result: {_size(left.output)}."
    measure, unit = BYTES, "bytes"
    if BYTES not in left.figures or BYTES not in right.figures:
        measure, unit = SHUFFLED, "pairs"
    cheap, dear = sorted((left, right), key=lambda one: one.figures[measure])
    least, most = cheap.figures[measure], dear.figures[measure]
    if least < most:
        saved = 1 - least / most
        if least == 0 or saved >= 0.01:
            amount = f"{min(saved, 0.99):.0%} fewer {unit}" if least else "nothing"
            verdict += f" “{cheap.name}” shuffles {amount}."
    cards = beside(_card(left, right), _card(right, left))
    return stack(notice(verdict, WARN if differ else GOOD), cards)


def _size(output: Sequence[Any]) -> str:
    return plural(len(output), "pair" if all(map(is_pair, output[:100])) else "element")


def _key_and_label(item: Any) -> tuple[Any, str]:
    """An RDD's element that is no pair is drawn as a key alone."""
    return (item[0], label(item[1])) if is_pair(item) else (item, "")


def _card(one: Contender, other: Contender) -> Picture:
    parts = [
        svg.text(0, 20, one.name, size=17, bold=True, width=_INSIDE),
        svg.text(0, 41, one.setup, size=13, fill=MUTED, width=_INSIDE),
    ]
    y = 70.0
    for name in (name for name in one.figures if name in other.figures):
        figure = one.figures[name]
        rough = "about " if name == BYTES and not one.bytes_are_exact else ""
        share = figure / max(figure, other.figures[name], 1)
        parts += [
            svg.text(0, y, name, fill=MUTED),
            svg.rect(112, y - 7, share * (_INSIDE - 220), 14, rx=3, fill=ACCENT.strong),
            svg.text(_INSIDE, y, f"{rough}{figure:,}", size=16, bold=True, anchor="end"),
        ]
        y += _ROW
    if max(len(one.loads), len(other.loads)) > 1:
        if loads := one.loads:
            parts.append(svg.text(0, y + 36, "pairs per", fill=MUTED))
            parts.append(svg.text(0, y + 53, "reducer", fill=MUTED))
            width = min(_INSIDE - 112, 70 * len(loads))
            bars = load_bars(loads, width, 92, 13, max(other.loads, default=0))
            parts.append(svg.group(bars, x=112, y=y - 4))
        y += 100
    result = _result(one, other)
    parts += [svg.line(0, y - 4, _INSIDE, y - 4, stroke=RULE), svg.group(result.body, y=y)]
    height = y + result.height + 10
    frame = svg.rect(1, 1, _CARD - 2, height - 2, rx=7, fill=PAPER, stroke=RULE)
    text = f"{one.name}: {one.setup}\n  {one.costs_in_words}\n  {result.text}"
    return Picture(_CARD, height, frame + svg.group(*parts, x=_PAD), text)


def _result(one: Contender, other: Contender) -> Picture:
    """Draw the first pairs of a result, or if the results differ, the pairs that do."""
    differ = bool(one.own or other.own)
    firsts = [(run.own if differ else run.output)[: 4 * _ROWS] for run in (one, other)]
    both = [list(map(_key_and_label, items)) for items in firsts]
    widths = (text_width(label(k), bold=True) + text_width(v) for run in both for k, v in run)
    across = max(1, min(4, int(_INSIDE // (max(widths, default=0) + 26))))
    pairs, pitch = both[0][: across * _ROWS], (_INSIDE + 4) / across
    title = f"Result: {_size(one.output)}"
    if differ:
        title += f", {len(one.own):,} of them not in the other"
    if len(pairs) < len(one.own if differ else one.output):
        title += ", starting with"
    parts = [svg.text(0, 12, title, fill=MUTED, width=_INSIDE)]
    drawn = (item for items in firsts for item in items[: across * _ROWS])
    chips = Chips.fitting([item if is_pair(item) else (item, 0) for item in drawn], pitch - 4)
    row = chips.height + 3
    for index, (key, value) in enumerate(pairs):
        down, along = divmod(index, across)
        face = chips.draw(key, value, pitch - 4, lit=differ)
        parts.append(svg.group(face, x=along * pitch, y=26 + down * row))
    rows = min(_ROWS, ceil(max(map(len, both)) / across))
    written = [
        f"({clip(label(key), 30)}, {clip(value, 40)})" if value else clip(label(key), 70)
        for key, value in pairs
    ]
    return Picture(_INSIDE, 23 + rows * row, "".join(parts), visible(" ".join([title, *written])))
