"""From opening the site's link, with nothing cached, to the first live picture; then a slider."""

import gzip
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.slider import MOVES, lap
from tests.browser.site import SiteNotebook, build, fetch_pyodide, visit

VISITS = 3


def first_visit(folder):
    with visit(folder) as (page, server):
        start = time.perf_counter()
        notebook = SiteNotebook(page, server)
        opened = time.perf_counter() - start
        cell = notebook.cells.filter(has_text="mrlab.explore(").first
        cell.locator(".cm-content").press("Control+Enter")
        cell.locator(".mrlab-screen svg").first.wait_for()
        live = time.perf_counter() - start
        files = [path.read_bytes() for path in server.sent]
        keys = ["ArrowRight", "ArrowLeft"] * (MOVES // 2)
        slide = statistics.median(lap(page, cell, "Reducers", key) for key in keys)
    return {
        "Notebook open, s": opened,
        "First live picture, s": live,
        "Slider, ms": slide * 1000,
        "Download, MB": sum(map(len, files)) / 1e6,
        "Download from a host that uses gzip, MB": sum(map(len, map(gzip.compress, files))) / 1e6,
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch, "course"), fetch_pyodide(Path(scratch)))
        visits = [first_visit(Path(scratch, "course")) for _ in range(VISITS)]
    for name in visits[0]:
        print(f"{name}: {statistics.median(visit[name] for visit in visits):.1f}")


if __name__ == "__main__":
    main()
