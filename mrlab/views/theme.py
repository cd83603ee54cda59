"""Colours.

A picture is drawn in the light theme with plain `fill` and `stroke` attributes, which every slide
program understands. `DARK` gives each colour's twin, and the dark theme is only that substitution.
"""

import re
from typing import NamedTuple

from mrlab.errors import brief

DARK: dict[str, str] = {}


def _colour(light: str, dark: str) -> str:
    DARK[light] = dark
    return light


PAPER = _colour("#fff", "#111")  # the background
PANEL = _colour("#f3f5f8", "#1e232b")  # a box on the background
RULE = _colour("#c9d1db", "#414b59")  # outlines and axes
MUTED = _colour("#566170", "#a5b0bf")  # labels
INK = _colour("#18202b", "#eef1f5")  # data and titles


class Tone(NamedTuple):
    """A hue: `strong` for lines and bars, and `soft` for a fill that INK can be read on."""

    strong: str
    soft: str


def _mix(colour: str, grey: int, share: float) -> str:
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(share * c + (1 - share) * grey) for c in channels).hex()


def _tone(colour: str, depth: float = 0.26) -> Tone:
    return Tone(
        strong=_colour(colour, _mix(colour, 255, 0.68)),
        soft=_colour(_mix(colour, 255, depth), _mix(colour, 24, 0.28 + depth / 2)),
    )


ACCENT = _tone("#1d5fd1")
GOOD = _tone("#15803d")
WARN = _tone("#b45309")
BAD = _tone("#c81e1e")
GREY = _tone("#64748b")

# Neighbours in this list are far apart in hue, so that 0, 1, 2 or "a", "b", "c" stand apart.
# Those that are close in hue differ in the depth of their tint.
_HUES = {
    "#2563eb": 0.30, "#f97316": 0.45, "#16a34a": 0.24, "#db2777": 0.20,
    "#d98a06": 0.20, "#dcae00": 0.48, "#0d9488": 0.42, "#dc2626": 0.40,
    "#0ea5e9": 0.18, "#92400e": 0.28, "#74b30c": 0.48, "#c026d3": 0.38,
    "#7686a0": 0.36, "#7c3aed": 0.24, "#06b6d4": 0.46, "#6b7a1a": 0.36,
}  # fmt: skip
TONES = [_tone(hue, depth) for hue, depth in _HUES.items()]


def key_tone(key: object) -> Tone:
    """Return a key's colour, which is the same in every picture and every process.

    >>> key_tone("Cat") == key_tone("Cat") != key_tone("Dog")
    True
    """
    if isinstance(key, int):
        return TONES[key % len(TONES)]
    number = 0
    for character in key[:80] if isinstance(key, str) else brief(key):
        number = (number * 1835 + ord(character)) % 65521
    return TONES[number % len(TONES)]


_PAINT = re.compile(r'\b(fill|stroke)="(#[0-9a-f]+)"')


def darken(markup: str) -> str:
    """Repaint some SVG in the dark theme."""
    return _PAINT.sub(lambda paint: f'{paint[1]}="{DARK.get(paint[2], paint[2])}"', markup)


def dark_rules(markup: str | None = None) -> str:
    """Return CSS that repaints the colours of some SVG, or of any, in the dark theme."""
    every = [(part, colour) for part in ("fill", "stroke") for colour in DARK]
    used = every if markup is None else sorted(set(_PAINT.findall(markup)) & set(every))
    return "".join(f'[{part}="{colour}"]{{{part}:{DARK[colour]}}}' for part, colour in used)
