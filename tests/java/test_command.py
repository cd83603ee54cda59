"""`mrlab java`, as a process."""

import base64
import gzip
import json
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
from click.testing import CliRunner

from mrlab.cli import main
from mrlab.java.toolchain import find_toolchain
from mrlab.views import saved
from tests.java.programs import needs_java, write_count

pytestmark = needs_java
MRLAB = [sys.executable, "-m", "mrlab", "java"]


def test_it_runs_a_driver_with_its_arguments_and_its_keyboard(tmp_path):
    Path("in.txt").write_text("a b a\n")
    asks = "System.out.println(new Scanner(System.in).nextLine() + args[2]);"
    write_count(tmp_path / "project", driver=asks)
    words = ["project", "Count", "in.txt", "out", "--main"]
    result = subprocess.run([*MRLAB, *words], input="typed\n", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "typed--main\n"), result.stderr
    assert "Map output records=3" in result.stderr
    assert "--main goes to the driver" in result.stderr
    assert Path("out/part-r-00000").read_text() == "a\t2\nb\t1\n"


def test_a_driver_that_ends_in_silence_is_told_so(tmp_path):
    write_count(tmp_path, driver="if (args.length == 2) return;")
    result = CliRunner().invoke(main, ["java", "Count.java", "in.txt", "out"])
    assert (result.exit_code, result.output[:22]) == (0, "The driver ran no job.")


def test_libjars_serve_the_compiler_too(tmp_path):
    Path("Loud.java").write_text("class Loud { static String of(String s) { return s + '!'; } }")
    subprocess.run([find_toolchain().command("javac"), "Loud.java"], check=True)
    with zipfile.ZipFile("loud.jar", "w") as jar:
        jar.write("Loud.class")
    write_count(
        tmp_path / "project",
        map="context.write(new Text(Loud.of(word)), new IntWritable(1));",
        driver="args = new org.apache.hadoop.util.GenericOptionsParser(conf, args)"
        ".getRemainingArgs();",
    )
    Path("in.txt").write_text("a\n")
    result = CliRunner().invoke(main, ["java", "project", "-libjars", "loud.jar", "in.txt", "out"])
    assert result.output.startswith("Job 'count' completed"), result.output
    assert Path("out/part-r-00000").read_text() == "a!\t1\n"


def test_the_page_has_the_sliders_and_leaves_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "WHOLE", saved.WHOLE._replace(frames=12))
    Path("in.txt").write_text("zebra b\nb\n")
    write_count(tmp_path)
    result = CliRunner().invoke(main, ["java", "--page", "a.html", "Count.java", "in.txt", "out"])
    assert result.exit_code == 0, result.output
    packed = max(re.findall(r"[\w+/=]+", Path("a.html").read_text(encoding="utf-8")), key=len)
    page = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert {"Mappers", "Reducers"} <= {dial["label"] for dial in page["dials"]}
    assert "zebra" in "".join(page["pieces"])
    assert "Map task 1" in "".join(page["pieces"])
    assert {path.name for path in Path().iterdir()} == {"Count.java", "a.html", "in.txt", "out"}


def test_a_failed_job_is_explained_and_the_status_is_the_drivers(tmp_path):
    Path("in.txt").write_text("1\nx\n")
    write_count(tmp_path, map="Integer.parseInt(word);")
    result = subprocess.run([*MRLAB, "Count.java", "in.txt", "out"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "Map task 0, in.txt line 2: 'x'" in result.stderr
    assert "org.apache" not in result.stderr


def test_the_jvm_ends_when_the_command_is_killed(tmp_path):
    write_count(tmp_path, driver='System.out.println("up"); while (args != null) Thread.sleep(9);')
    with subprocess.Popen([*MRLAB, "Count.java"], stdout=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"up\n"
        [jvm] = psutil.Process(command.pid).children()
        command.kill()
    deadline = time.monotonic() + 30
    while is_alive(jvm) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_alive(jvm)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
