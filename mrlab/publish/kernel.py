"""What the site adds to the kernel in a student's browser. `browser/loader.js` calls `start`."""

import asyncio
import importlib
import json
import sys
import sysconfig
from collections.abc import Iterable
from typing import Any

from mrlab.errors import MRLabError
from mrlab.publish.output_cap import OutputCap, shortened
from mrlab.views.stored import call_of, replay

NOTICE = (
    "This cell needs a real machine, so it cannot run in a browser. "
    "Any output below was saved from a run on one."
)


def start(packages: str, on_demand: Iterable[str]) -> None:
    sys.meta_path.append(DownloadOnImport(json.loads(packages), set(on_demand)))
    shell = _shell()
    shell.input_transformers_cleanup.insert(0, _skip_machine_cell)
    shell.system = shell.getoutput = _refuse_command
    shell.Completer.use_jedi = False  # Left out for its size. Tab still completes names.
    _cap_output(shell)


def _cap_output(shell: Any) -> None:
    kernel = sys.modules["pyodide_kernel"]
    cap = OutputCap(_request, kernel.stderr_stream.write, asyncio.get_event_loop().call_soon)
    shell.events.register("post_execute", cap.flush)
    for stream in (kernel.stdout_stream, kernel.stderr_stream):
        stream.write = cap.capped_write(stream.write)
    publisher = shell.display_pub
    publisher.publish = cap.capped_display(publisher.publish)
    publisher.clear_output = cap.capped_display(publisher.clear_output)
    write_result = shell.displayhook.write_format_data

    def write_short_result(data: dict[str, Any], metadata: Any = None) -> None:
        cap.flush()
        if "text/plain" in data:
            data = data | {"text/plain": shortened(data["text/plain"])}
        write_result(data, metadata)

    shell.displayhook.write_format_data = write_short_result


class DownloadOnImport:
    """An import hook that downloads a package when it is first imported.

    Pyodide does that only for an `import` written in a cell, not for the one behind `run.table`.
    """

    def __init__(self, packages: dict[str, Any], on_demand: set[str]) -> None:
        self.packages = packages
        self.on_demand = on_demand & packages.keys()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.replace("_", "-") not in self.on_demand:
            return None
        self._install(name)
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name)

    def _install(self, name: str) -> None:
        import js
        import pyodide_js

        package = self.packages[name.replace("_", "-")]
        if hasattr(pyodide_js.loadedPackages, package["name"]):
            return
        for needed in package["depends"]:
            self._install(needed)
        request = js.XMLHttpRequest.new()  # An import cannot await, so this request blocks.
        request.open("GET", package["url"], False)
        request.responseType = "arraybuffer"
        request.send()
        if request.status != 200:
            raise ImportError(f"Cannot download {package['url']}. Save your work and reload.")
        site_packages = sysconfig.get_path("purelib")
        pyodide_js.unpackArchive(request.response, "wheel", extractDir=site_packages)
        setattr(pyodide_js.loadedPackages, package["name"], "site")


def show_saved_output() -> None:
    publish = _shell().display_pub.publish
    publish({"text/markdown": f"> {NOTICE}", "text/plain": NOTICE})
    replay(json.loads(_saved_run()["outputs"]), publish)


def _skip_machine_cell(lines: list[str]) -> list[str]:
    """Replace a cell that needs a real machine. Once it is edited, it runs like any other."""
    saved_words = _saved_run().get("source", "").split()
    if saved_words and saved_words == "".join(lines).split():
        return call_of(show_saved_output)
    return lines


def _refuse_command(command: str, **options: Any) -> None:
    raise MRLabError(f"`{command}` needs a real machine: a browser cannot start a program.")


def _saved_run() -> dict[str, str]:
    """JupyterLab sends a cell's metadata with its code, and `mrlab site` put the outputs there."""
    request = _request() or {}
    return dict(request.get("metadata", {}).get("mrlab_saved_run", {}))


def _request() -> dict[str, Any] | None:
    """Return the message that the kernel is answering."""
    return getattr(_shell().kernel, "_parent_header", None)


def _shell() -> Any:
    return sys.modules["pyodide_kernel"].ipython_shell
