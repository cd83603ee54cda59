"""Making a user's text safe to draw, and making it fit.

SVG neither wraps nor clips text, and Python cannot ask the browser how wide it is. So pictures use
fonts with known widths: Arial and its metric twins, or any monospace font.
"""

import html
import re
import unicodedata
from functools import cache
from math import fsum

SANS = "Arial,Helvetica,Liberation Sans,sans-serif"
MONO = "Menlo,Consolas,DejaVu Sans Mono,monospace"

# Arial's ASCII characters by width, in hundredths of the font size.
_WIDTHS = {
    23: "'ijl",
    28: " !,./:;I[\\]ft|",
    34: "()-`r{}",
    40: '"*',
    50: "J^cksvxyz",
    56: "#$0123456789?L_abdeghnopqu",
    61: "+<=>FTZ~",
    67: "&ABEKPSVXY",
    73: "CDHNRUw",
    78: "GOQ",
    89: "%Mm",
    100: "@W…→←",
}
_ARIAL = {character: width / 100 for width, group in _WIDTHS.items() for character in group}
_BOLD = 1.08

# Control characters, what XML forbids, and the marks that would reorder the text around them.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    r"""Spell out the characters that cannot be seen, as Python would.

    >>> print(visible("a\tb\0"))
    a\tb\x00
    """
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def escape(text: str) -> str:
    """Turn text into markup that shows exactly that text, in an element or an attribute.

    >>> escape("<b>")
    '&lt;b&gt;'
    """
    return html.escape(visible(text))


@cache
def _advance(character: str, mono: bool) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if unicodedata.category(character) == "So" else 1  # emoji are wider than CJK
    return 0.61 if mono else _ARIAL.get(character, 0.75 if character.isupper() else 0.62)


def text_width(text: str, size: float = 14, *, bold: bool = False, mono: bool = False) -> float:
    """Estimate how many pixels wide a line is drawn."""
    # Plain `sum` rounds differently from Python 3.12 on, and stored pictures must not change.
    ems = fsum(_advance(character, mono) for character in visible(text))
    return ems * size * (_BOLD if bold and not mono else 1)


def fit(
    text: str, width: float, size: float = 14, *, bold: bool = False, mono: bool = False
) -> str:
    """Cut a line to `width` pixels, with an ellipsis if anything was lost.

    >>> fit("incomprehensible", 60)
    'incom…'
    """
    most = max(1, int(width))  # no more characters than pixels, so that a huge text costs little
    shown = visible(text[: most + 1])
    if len(text) <= most and text_width(shown, size, bold=bold, mono=mono) <= width + 0.01:
        return shown
    room = width / text_width("\u4e00", size, bold=bold, mono=mono) - _advance("…", mono)
    for index, character in enumerate(shown):
        room -= _advance(character, mono)
        if room < 0:
            return shown[:index] + "…"
    return shown + "…"


def wrap(text: str, width: float, size: float = 14, *, mono: bool = False) -> list[str]:
    """Break text into lines of at most `width` pixels, at spaces and at its own line breaks.

    >>> wrap("the cat sat on the mat", 80)
    ['the cat sat', 'on the mat']
    """
    lines = []
    for paragraph in text.splitlines():
        line, *words = paragraph.split(" ")
        for word in words:
            if line.strip() and text_width(f"{line} {word}", size, mono=mono) > width:
                lines.append(line)
                line = word
            else:
                line += f" {word}"
        lines.append(line)
    return [fit(line, width, size, mono=mono) for line in lines]
