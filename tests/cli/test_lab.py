import http.client
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner

from mrlab.cli import main
from mrlab.cli.lab import FIRST_NOTEBOOK, copy_course
from mrlab.datasets import shipped
from tests.browser.lab import _address, _stop


def lab(*arguments):
    return CliRunner().invoke(main, ["lab", *map(str, arguments)])


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.ipynb")}


def test_the_folder_gets_every_notebook_but_the_solutions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lab("--copy-only").exit_code == 0
    private = {"solutions", ".ipynb_checkpoints"}
    expected = {path for path in files_in(shipped("notebooks")) if private.isdisjoint(path.parts)}
    assert Path(FIRST_NOTEBOOK) in expected
    assert files_in(tmp_path / "mrlab-course") == expected


def test_edits_are_kept_and_deleted_notebooks_come_back(tmp_path):
    lab(tmp_path, "--copy-only")
    edited, deleted = sorted(tmp_path.glob("*.ipynb"))[:2]
    edited.write_bytes(b"my work")
    deleted.unlink()
    assert "1 notebook copied" in lab(tmp_path, "--copy-only").output
    assert edited.read_bytes() == b"my work"
    assert deleted.read_bytes() == (shipped("notebooks") / deleted.name).read_bytes()


def test_an_interrupted_copy_leaves_no_broken_notebook(tmp_path, monkeypatch):
    def interrupt(path):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "read_bytes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        copy_course(tmp_path)
    assert not files_in(tmp_path)


def test_an_error_is_its_message_alone(tmp_path):
    (tmp_path / "taken").touch()
    result = lab(tmp_path / "taken", "--copy-only")
    assert result.exit_code == 1
    assert result.output.startswith("Error: Cannot put the course in")
    assert len(result.output.splitlines()) == 1


@pytest.mark.parametrize("arguments", ["a b", "--ip 127.0.0.1", "--copy-only --no-browser"])
def test_unclear_arguments_are_refused_before_anything_is_copied(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lab(*arguments.split()).exit_code == 2
    assert not list(tmp_path.iterdir())


def test_jupyterlab_serves_the_folder_on_this_machine_only_and_wants_its_token(tmp_path):
    names = ["JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME"]
    environment = os.environ | {f"{name}_DIR": str(tmp_path / name) for name in names}
    environment["JUPYTER_TOKEN"] = "test-token"
    command = [sys.executable, "-m", "mrlab", "lab", str(tmp_path / "my course"), "--port", "0"]
    with (tmp_path / "log").open("wb") as log:
        server = psutil.Popen(
            [*command, "--no-browser", "--allow-root"],
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        address = urlsplit(_address(server, tmp_path))

        def get(path):
            connection = http.client.HTTPConnection(address.netloc, timeout=60)
            connection.request("GET", path)
            return connection.getresponse()

        assert address.hostname == "localhost"
        assert get(f"/api/contents/{FIRST_NOTEBOOK}").status == 403
        assert get(f"/api/contents/{FIRST_NOTEBOOK}?token=test-token").status == 200
        assert FIRST_NOTEBOOK in get("/").getheader("Location")
    finally:
        _stop(server)
