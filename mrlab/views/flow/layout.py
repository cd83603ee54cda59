"""Where everything in a scene goes. Stages share the width, and tasks share the height."""

from dataclasses import dataclass, field
from itertools import zip_longest
from math import ceil, fsum

from mrlab.errors import plural
from mrlab.views.flow.chips import BADGE, CHIP, chip_width
from mrlab.views.flow.scene import OTHERS, TITLES, Box, Scene, Side, Task
from mrlab.views.text import text_width

ROW = 24  # from one chip to the next
TOP = 46  # the stages' titles
HEAD = 21  # a task's title
FOOT = 2
PAD = 8  # inside a task
GAP = 4  # between tasks, and between chips
ARROW = 18  # between two stages of a task
BAND = 92  # the least room for the partitioner
_AIR = 6  # more between tasks, where there is room
WIDEST = 380  # no chip is wider
_CLAIM = {"input": 0.85, "reduce": 0.9}  # on scarce width, against 1 for a stage with tags or lists


@dataclass
class Area:
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def middle(self) -> float:
        return self.y + self.height / 2


@dataclass
class Column(Area):
    """A stage's strip of the picture, `across` chips wide. A chip would like `cell` pixels."""

    cell: float = 0
    least: float = 0  # what its titles need
    across: int = 1

    @property
    def wanted(self) -> float:
        return max(self.least, self.across * (self.cell + GAP) - GAP)


@dataclass
class Layout:
    """The places of a scene's stages, tasks and chips."""

    bottom: float = 0
    columns: dict[str, Column] = field(default_factory=dict)
    panels: list[dict[int, Area]] = field(default_factory=list)  # by side, then task number
    chips: dict[str, Area] = field(default_factory=dict)  # by id, for those that have room


def most_tasks(height: float) -> int:
    """Say how many tasks fit above one another, with a row of chips each."""
    return max(2, int((height - TOP + GAP) // (HEAD + ROW + FOOT + GAP)))


def lay_out(scene: Scene, width: float, heights: tuple[float, float]) -> Layout:
    """Place a scene in `width`, in as little height as it needs between the two `heights`."""
    room = heights[1] - TOP
    layout = Layout(columns=_columns(scene, width, room))
    rows = [_rows(side, layout.columns, room) for side in scene.sides]
    needed = [_height(side, counts) for side, counts in zip(scene.sides, rows)]
    airy = max(height + _AIR * (len(side.tasks) - 1) for side, height in zip(scene.sides, needed))
    layout.bottom = max(heights[0], TOP + max(*needed, min(airy, room)))
    for side, counts, height in zip(scene.sides, rows, needed):
        _place_side(layout, scene, side, counts, layout.bottom - TOP - height)
    return layout


def tally(box: Box, shown: int) -> str:
    """Say how much a box holds, and how much of that is drawn."""
    return f"{shown} of " * (0 < shown < box.total) + plural(box.total, box.noun)


def _columns(scene: Scene, width: float, room: float) -> dict[str, Column]:
    columns = {
        stage: _column(side, stage, stage in scene.badged)
        for side in scene.sides
        for stage in side.stages
    }
    frames = sum(2 * PAD + ARROW * (len(side.stages) - 1) for side in scene.sides)
    band: float = BAND * (len(scene.sides) - 1)
    free = width - 2 - frames - band
    _widen(scene, columns, free, room)
    _share(columns, free)
    spare = free - fsum(column.width for column in columns.values())
    extra = min(spare / (len(columns) + 2 * bool(band)), 70)
    band += bool(band) * (spare - extra * len(columns))
    x = 1.0
    for side in scene.sides:
        if side is not scene.sides[0]:
            columns["partition"] = Column(x=x, width=band)
            x += band
        x += PAD
        for stage in side.stages:
            columns[stage].x = x
            columns[stage].width += extra
            x += columns[stage].width + ARROW
        x += PAD - ARROW
    return columns


def _column(side: Side, stage: str, badged: bool) -> Column:
    boxes = [(task, task.boxes[stage]) for task in side.tasks if stage in task.boxes]
    cell = max(
        (chip_width(chip) + BADGE * badged for _, box in boxes for chip in box.chips), default=0
    )
    titles = [text_width(TITLES[stage], 15, bold=True)]
    for task, box in boxes:
        title = text_width(task.title, 13, bold=True) + 8 if stage == side.stages[0] else 0
        titles.append(title + text_width(tally(box, 10 if box.total > 10 else 1), 12))
    return Column(cell=min(cell, WIDEST), least=max(titles))


def _widen(scene: Scene, columns: dict[str, Column], free: float, room: float) -> None:
    """Put chips side by side in the fullest stage, for as long as that helps and there is room."""
    stuck = {"input", "combine"} if scene.lanes else {"input"}
    for side in scene.sides:  # where only a window can be shown, a plain column is easier to read
        for task in side.tasks:
            stuck.update(stage for stage, box in task.boxes.items() if len(box.chips) < box.total)
    while crowded := [
        (max(_needs(task, [stage], columns) for task in side.tasks), stage)
        for side in scene.sides
        if _height(side, [_needs(task, side.stages, columns) for task in side.tasks]) > room
        for stage in side.stages
        if stage not in stuck
    ]:
        rows, stage = max(crowded)
        columns[stage].across += 1
        # Input lines give way to pairs: their beginnings are enough to know them by.
        given = max(0, columns["input"].wanted - max(columns["input"].least, 170))
        if rows <= 1 or fsum(column.wanted for column in columns.values()) - given > free:
            columns[stage].across -= 1
            stuck.add(stage)


def _share(columns: dict[str, Column], free: float) -> None:
    """Give each column what it wants, if need be at the cost of the widest chips."""
    for cap in range(2 * WIDEST, 0, -4):
        for stage, column in columns.items():
            most = column.wanted if column.across > 1 else cap * _CLAIM.get(stage, 1)
            column.width = max(column.least, min(column.wanted, most))
        if fsum(column.width for column in columns.values()) <= free:
            return
    scale = free / fsum(column.width for column in columns.values())
    for column in columns.values():
        column.width *= scale


def _needs(task: Task, stages: list[str], columns: dict[str, Column]) -> int:
    boxes = [(task.boxes[stage], columns[stage]) for stage in stages if stage in task.boxes]
    rows = (ceil(len(box.chips) / column.across) or bool(box.total) for box, column in boxes)
    return max(rows, default=0)


def _height(side: Side, rows: list[int]) -> float:
    others = (HEAD + FOOT + GAP) * (side.count > len(side.tasks))
    return sum(HEAD + ROW * count + FOOT + GAP for count in rows) + others - GAP


def _rows(side: Side, columns: dict[str, Column], room: float) -> list[int]:
    """Give each task the rows that it needs, then take from the tallest until all fit."""
    rows = [_needs(task, side.stages, columns) for task in side.tasks]
    while _height(side, rows) > room and max(rows) > 1:
        rows[max(reversed(range(len(rows))), key=rows.__getitem__)] -= 1
    return rows


def _place_side(layout: Layout, scene: Scene, side: Side, rows: list[int], slack: float) -> None:
    left = layout.columns[side.stages[0]].x - PAD
    width = layout.columns[side.stages[-1]].right + PAD - left
    numbers = [task.number for task in side.tasks] + [OTHERS] * (side.count > len(side.tasks))
    if not numbers:
        layout.panels.append({})
        return
    # While the answer is hidden, the sizes of the tasks must not give it away.
    if set(side.stages) <= scene.hidden and rows:
        even = max(sum(rows) // len(rows), 1)
        slack += ROW * (sum(rows) - even * len(rows))
        rows = [even] * len(rows)
    between = min(slack / len(numbers), 22)
    y = TOP + (slack - between * (len(numbers) - 1)) / 2
    panels = {}
    for number, count in zip_longest(numbers, rows, fillvalue=0):
        panels[number] = Area(left, y, width, HEAD + ROW * count + FOOT)
        y += panels[number].height + GAP + between
    layout.panels.append(panels)
    for task, count in zip(side.tasks, rows):
        for stage, box in task.boxes.items():
            lanes = scene.lanes and stage == "combine"
            _place_box(layout, box, layout.columns[stage], panels[task.number].y, count, lanes)


def _place_box(layout: Layout, box: Box, column: Column, y: float, rows: int, lanes: bool) -> None:
    """Place as many chips as there is room for, by their rank."""
    keep = {chip.id for chip in sorted(box.chips, key=lambda c: c.rank)[: rows * column.across]}
    chips = [chip for chip in box.chips if chip.id in keep]
    if lanes:
        chips.sort(key=lambda chip: chip.partition or 0)
    pitch = (column.width + GAP) / column.across
    for index, chip in enumerate(chips):
        across, down = divmod(index, rows)
        x = column.x + across * pitch
        layout.chips[chip.id] = Area(x, y + HEAD + down * ROW, pitch - GAP, CHIP)
