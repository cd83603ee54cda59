"""Drawing one chip: a record, a pair, or a key with its values."""

from mrlab.views import svg
from mrlab.views.flow.scene import Chip
from mrlab.views.text import fit, text_width
from mrlab.views.theme import MUTED, PAPER, RULE, Tone

CHIP = 21  # its height
BADGE = 22  # the width of the tag that points it to a reducer
_INSET, _BETWEEN = 6, 8
_WHOLE, _CUT = 310, 120  # the width that a list of values may ask for, if it then shows all or not


def chip_width(chip: Chip) -> float:
    """Return the width that would show all of a chip."""
    value = text_width(chip.value)
    key = text_width(chip.key, bold=chip.tone is not None)
    gutter = _BETWEEN if chip.tone else 2 * _INSET
    if chip.tally and (value > _WHOLE or chip.value.endswith("…]")):
        value = min(value, _CUT)
    return 2 * _INSET + key + gutter + value + 1


def chip_face(chip: Chip, width: float, spare: float = 0) -> str:
    """Draw a chip at the origin, leaving `spare` pixels blank at its right."""
    if chip.tone is None:
        return _record_face(chip, width)
    return pair_face(chip.key, chip.value, chip.tone, width, spare, chip.tally, lit=chip.lit)


def pair_face(
    key: str, value: str, tone: Tone, width: float, spare: float = 0, tally: str = "", *, lit: bool
) -> str:
    """Draw a key and a value at the origin. Each gets the room that the other can spare."""
    right = width - _INSET - spare
    room = right - _INSET - _BETWEEN
    least = min(text_width(value), text_width(f"[…]{tally}")) if tally else text_width(value)
    key = fit(key, max(0.6 * room, room - least), bold=True)
    room -= text_width(key, bold=True)
    stroke, thick = (tone.strong, 2) if lit else (None, None)
    return (
        svg.rect(0, 0, width, CHIP, rx=5, fill=tone.soft, stroke=stroke, stroke_width=thick)
        + svg.text(_INSET, CHIP / 2, key, bold=True, mono=len(key) == 1)  # or l would pass for I
        + svg.text(right, CHIP / 2, _fit_value(value, tally, room), anchor="end")
    )


def _fit_value(value: str, tally: str, room: float) -> str:
    """Cut a list of values after a comma, and say how many there are."""
    if tally and (text_width(value) > room or value.endswith("…]")):
        start = fit(value[:-1], room - text_width(f" …]{tally}"))
        whole = start[: start.rfind(", ") + 1]
        value = f"{whole} …]{tally}" if whole else f"[…]{tally}"
        value = value if text_width(value) <= room else tally.strip()
    return fit(value, room)


def _record_face(chip: Chip, width: float) -> str:
    room = width - 4 * _INSET
    key = fit(chip.key, max(0.45 * room, room - text_width(chip.value)))
    rule = 2 * _INSET + text_width(key)
    stroke, thick = (MUTED, 2) if chip.lit else (RULE, None)
    return (
        svg.rect(0, 0, width, CHIP, rx=5, fill=PAPER, stroke=stroke, stroke_width=thick)
        + svg.text(_INSET, CHIP / 2, key, fill=MUTED)
        + svg.rect(rule, 1, 1, CHIP - 2, fill=RULE)
        + svg.text(rule + _INSET, CHIP / 2, chip.value, width=width - rule - 2 * _INSET + 2)
    )


def badge(right: float, top: float, height: float, partition: int) -> str:
    """Draw a tag with a reducer's number, pointing the way to it."""
    left, half, n = right - BADGE, height / 2, svg.number
    outline = f"M{n(left)} {n(top)}h{BADGE - 6}l6 {n(half)}-6 {n(half)}h{6 - BADGE}z"
    digits = str(partition)
    size = min(13, 26 // len(digits))
    return svg.tag("path", d=outline, fill=MUTED) + svg.text(
        left + 9, top + half, digits, size=size, fill=PAPER, anchor="middle", bold=True
    )
