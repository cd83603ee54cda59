"""Read a picture back, as a viewer would."""

import base64
import re
from xml.etree import ElementTree

NS = "{http://www.w3.org/2000/svg}"
STAGE_OF = {"i": "input", "m": "map", "c": "combine", "s": "shuffle", "r": "reduce"}


def texts(svg):
    """Return every piece of text that is drawn."""
    return [element.text or "" for element in ElementTree.fromstring(svg).iter(f"{NS}text")]


def still(html):
    """Return the SVG inside a still picture's `<img>`."""
    return base64.b64decode(re.search(r'base64,([^"]*)', html)[1]).decode()


class Chip:
    def __init__(self, element):
        self.id = element.get("data-click")
        self.stage = STAGE_OF[self.id[0]]
        self.key, self.value, *self.badge = (t.text or "" for t in element.iter(f"{NS}text"))
        self.x, self.y = map(float, re.findall(r"[-\d.]+", element.get("transform")))
        face = element.find(f"{NS}rect")
        self.width, self.fill = float(face.get("width")), face.get("fill")
        self.dimmed = element.get("opacity") is not None


def chips(svg, stage=None):
    """Return the chips of a flow picture."""
    groups = ElementTree.fromstring(svg).iter(f"{NS}g")
    found = [Chip(group) for group in groups if "." in group.get("data-click", "")]
    return [chip for chip in found if stage in (None, chip.stage)]


def pairs(svg, stage):
    return [(chip.key, chip.value) for chip in chips(svg, stage)]


def lit(svg, stage):
    return [(chip.key, chip.value) for chip in chips(svg, stage) if not chip.dimmed]
