"""A driver's paths lead where the user meant, and its deleting does not reach their own files."""

import os
import socket
from pathlib import Path

import pytest

import mrlab
from mrlab.errors import UnavailableError
from mrlab.java import guard
from mrlab.java.driver import SILENCE, run_driver
from mrlab.java.jvm import shared_jvm
from mrlab.java.program import Program, Project
from mrlab.java.request import Request
from tests.java.programs import count, needs_java, write_count

pytestmark = needs_java

DELETES = {
    "Hadoop": "FileSystem.get(conf).delete(new Path(args[1]), true);",
    "Hadoop's own class": 'conf.set("fs.file.impl", "org.apache.hadoop.fs.LocalFileSystem"); '
    "FileSystem.newInstance(conf).delete(new Path(args[1]), true);",
    "FileUtil": "org.apache.hadoop.fs.FileUtil.fullyDelete(new File(args[1]));",
    "the raw file system": "FileSystem.getLocal(conf).getRaw().delete(new Path(args[1]), true);",
    "FileContext": "org.apache.hadoop.fs.FileContext.getFileContext(conf)"
    ".delete(new Path(args[1]), true);",
    "its contents": "org.apache.hadoop.fs.FileUtil.fullyDeleteContents(new File(args[1])); "
    "new File(args[1]).delete();",
    "rm": 'Runtime.getRuntime().exec("rm -rf " + args[1]).waitFor();',
    "a shell": 'new ProcessBuilder("sh", "-c", "rm -f " + args[1] + "/* " + args[1] + "/.*.crc; '
    'rmdir " + args[1] + "; ls " + args[0]).start().waitFor();',
    "commons, one by one": "File out = new File(args[1]); if (out.exists()) { "
    "for (File f : out.listFiles()) org.apache.commons.io.FileUtils.delete(f); out.delete(); }",
    "commons": "org.apache.commons.io.FileUtils.deleteDirectory(new File(args[1]));",
    "a loop": "File out = new File(args[1]); if (out.exists()) { "
    "File[] all = out.listFiles(); Arrays.sort(all); "
    "for (File f : all) f.delete(); out.delete(); }",
    "a stream": "File out = new File(args[1]); "
    "if (out.exists()) java.nio.file.Files.walk(out.toPath())"
    ".sorted(Comparator.reverseOrder()).map(p -> p.toFile()).forEach(File::delete);",
    "hadoop fs": 'Runtime.getRuntime().exec("/no/such/bin/hadoop fs -rm -r -f " + args[1], '
    "new String[0]).waitFor();",
}
# Each writes the file args[2].
NIO = "java.nio.file."
OVERWRITES = {
    "FileWriter": 'try (Writer w = new BufferedWriter(new FileWriter(args[2]))) { w.write("x"); }',
    "PrintWriter": "new PrintWriter(new StringWriter()); "
    'try (PrintWriter w = new PrintWriter(new File(args[2]), "UTF-8")) { w.print("x"); }',
    "a stream": "try (OutputStream s = new FileOutputStream(args[2], false)) { s.write('x'); }",
    "random access": 'new RandomAccessFile(args[0] + "/words.txt", "r").close(); '
    "try (var file = new RandomAccessFile(args[2], \"rw\")) { file.write('x'); }",
    "Files.write": f'{NIO}Files.write({NIO}Paths.get(args[2]), "x".getBytes());',
    "Files.copy": f'{NIO}Files.copy(new ByteArrayInputStream("x".getBytes()), '
    f"{NIO}Paths.get(args[2]), {NIO}StandardCopyOption.REPLACE_EXISTING);",
    "renameTo": f'File made = new File(args[1] + ".tmp"); {NIO}Files.writeString(made.toPath(), '
    '"x"); made.renameTo(new File(args[2]));',
    "commons": 'org.apache.commons.io.FileUtils.write(new File(args[2]), "x", "UTF-8");',
    "a process": 'new ProcessBuilder("printf", "x").redirectOutput(new File(args[2])).start()'
    ".waitFor();",
}


def drive(source, *args, **options):
    """Run a driver as `mrlab java` does, but in the JVM that is already up."""
    with shared_jvm() as jvm:
        program = Program(Project.read(source, None), jvm)
        request = Request(args=[str(Path(arg).absolute()) for arg in args], **options)
        return run_driver(jvm, program, request, SILENCE)


@pytest.fixture(autouse=True)
def _an_input(_in_a_scratch_folder, monkeypatch, tmp_path):
    monkeypatch.setattr(guard, "notes_folder", lambda: tmp_path / "notes")
    Path("in").mkdir()
    Path("in/words.txt").write_text("a b a\n")


@pytest.mark.parametrize("way", DELETES)
def test_a_driver_may_delete_its_old_output_and_nothing_else(tmp_path, way):
    source = write_count(tmp_path, driver=DELETES[way])
    for _ in range(2):
        outcome = drive(source, "in", "out")
        assert (outcome.status, outcome.refusals) == (0, [])
    swapped = drive(source, "out", "in")
    assert [refusal.kind for refusal in swapped.refusals] == ["destroy"]
    assert Path("in/words.txt").read_text() == "a b a\n"


@pytest.mark.parametrize("way", OVERWRITES)
def test_a_driver_may_overwrite_its_own_file_and_no_other(tmp_path, way):
    source = write_count(tmp_path, driver=OVERWRITES[way] + " if (args.length > 0) return;")
    for _ in range(2):
        outcome = drive(source, "in", "out", "own.txt")
        assert (outcome.status, outcome.refusals, Path("own.txt").read_text()) == (0, [], "x")
    Path("own.txt").write_text("edited")
    for file, text in ("own.txt", "edited"), ("in/words.txt", "a b a\n"):
        assert [each.kind for each in drive(source, "in", "out", file).refusals] == ["destroy"]
        assert Path(file).read_text() == text
    assert drive(source, "in", "out", "own.txt", may_change=[Path.cwd().resolve()]).status == 0


def test_renaming_a_file_does_not_make_it_the_drivers(tmp_path):
    os.utime("in/words.txt", (1e9, 1e9))
    moves = "File moved = new File(args[1]); new File(args[0]).renameTo(moved); moved.delete();"
    assert drive(write_count(tmp_path, driver=moves), "in/words.txt", "moved").refusals
    assert Path("moved").read_text() == "a b a\n"


def test_adding_to_a_file_does_not_make_it_the_drivers(tmp_path):
    adds = 'try (Writer w = new FileWriter(args[0], true)) { w.write("c"); } '
    source = write_count(tmp_path, driver=adds + "new File(args[0]).delete();")
    assert drive(source, "in/words.txt").refusals
    assert Path("in/words.txt").read_text() == "a b a\nc"


def test_what_a_child_process_prints_is_shown(tmp_path):
    shows = 'new ProcessBuilder("hdfs", "dfs", "-cat", args[0] + "/*").inheritIO().start()'
    outcome = drive(write_count(tmp_path, driver=f"{shows}.waitFor();"), "in", "out")
    assert (outcome.status, outcome.printed) == (0, "a b a\n")


@pytest.mark.parametrize("name", ["notes.txt", "part-r-00000"])
def test_an_output_that_somebody_has_touched_stays(tmp_path, name):
    source = write_count(tmp_path, driver=DELETES["Hadoop"])
    drive(source, "in", "out")
    Path("out", name).write_text("mine\n")
    os.utime(Path("out", name), (4e9, 4e9))  # as from a zip file that was made further east
    before = sorted(Path("out").iterdir())
    assert drive(source, "in", "out").refusals[0].detail.endswith(name)
    assert sorted(Path("out").iterdir()) == before


def test_a_users_file_is_not_overwritten(tmp_path):
    source = write_count(tmp_path, driver="FileSystem.get(conf).create(new Path(args[2])).close();")
    assert drive(source, "in", "out", "in/words.txt").refusals
    assert Path("in/words.txt").read_text() == "a b a\n"
    assert [drive(source, "in", out, "own.txt").status for out in ("one", "two")] == [0, 0]


def test_a_rename_into_a_folder_does_not_overwrite(tmp_path):
    Path("words.txt").write_text("other\n")
    rename = "FileSystem.get(conf).rename(new Path(args[2]), new Path(args[0]));"
    assert drive(write_count(tmp_path, driver=rename), "in", "out", "words.txt").refusals
    assert Path("in/words.txt").read_text() == "a b a\n"


def test_paths_for_a_cluster_lie_under_the_root_and_nothing_is_contacted(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        address = f"hdfs://127.0.0.1:{port}"
        source = write_count(
            tmp_path,
            input=f'"{address}/user/ann/in"',
            output='"/user/ann/out"',
            driver=f'job.getConfiguration().set("fs.defaultFS", "{address}"); '
            "org.apache.hadoop.fs.FileContext.getFileContext(job.getConfiguration())"
            f'.delete(new Path("{address}/user/ann/out"), true); '
            'job.getConfiguration().set("mapreduce.framework.name", "yarn"); '
            f'job.getConfiguration().set("yarn.resourcemanager.address", "127.0.0.1:{port}"); '
            'job.getConfiguration().set("fs.hdfs.impl", '
            "org.apache.hadoop.hdfs.DistributedFileSystem.class.getName());",
        )
        assert drive(source).refusals[0].kind == "path"
        with pytest.raises(UnavailableError, match="--root FOLDER"):
            mrlab.from_java(source).run(["a"])
        root = tmp_path / "hdfs"
        (root / "user/ann").mkdir(parents=True)
        Path("in").rename(root / "user/ann/in")
        assert [drive(source, root=root).status for _ in range(2)] == [0, 0]
        assert (root / "user/ann/out/part-r-00000").read_text() == "a\t2\nb\t1\n"
        assert mrlab.from_java(source, root=root).run(["c"]).output == [("c", 1)]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_installations_settings_do_not_lead_to_its_cluster(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        settings = {
            "fs.defaultFS": f"hdfs://{address}",
            "fs.file.impl": "org.apache.hadoop.fs.LocalFileSystem",
            "mapreduce.framework.name": "yarn",
            "mapreduce.application.framework.path": f"hdfs://{address}/apps/mr.tar.gz#mr",
            "mapreduce.jobhistory.address": address,
            "yarn.resourcemanager.address": address,
        }
        properties = (
            f"<property><name>{name}</name><value>{value}</value><final>true</final></property>"
            for name, value in settings.items()
        )
        Path("site.xml").write_text(f"<configuration>{''.join(properties)}</configuration>")
        adds = "job.getConfiguration().addResource(new Path(args[2])); "
        deletes = 'FileSystem.newInstance(java.net.URI.create("file:///"), job.getConfiguration())'
        source = write_count(tmp_path, driver=f"{adds}{deletes}.delete(new Path(args[1]), true);")
        assert drive(source, "in", "out", "site.xml").status == 0
        assert Path("out/part-r-00000").read_text() == "a\t2\nb\t1\n"
        assert drive(source, "out", "in", "site.xml").refusals
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_fixed_path_is_mapped_even_where_it_exists(tmp_path):
    own = tmp_path / "results"
    drive(write_count(tmp_path), "in", own)
    fixed = f'"{own}"'
    source = write_count(
        tmp_path, output=fixed, driver=f"FileSystem.get(conf).delete(new Path({fixed}), true);"
    )
    assert drive(source, "in").refusals[0].kind == "path"
    (root := tmp_path / "root").mkdir()
    assert drive(source, "in", root=root).status == 0
    assert (root / own.relative_to("/") / "_SUCCESS").exists()
    assert (own / "_SUCCESS").exists()


def test_from_java_changes_nothing_of_the_users(tmp_path):
    count(tmp_path).run("in", output="earlier")
    job = count(tmp_path, driver="FileSystem.get(conf).delete(new Path(args[0]), true);")
    with pytest.raises(UnavailableError, match="stopped as it went to change earlier"):
        job.run("earlier")
    count(tmp_path, driver='FileSystem.get(conf).delete(new Path("in"), true);').run(["a"])
    assert Path("earlier/part-r-00000").exists()
    assert Path("in/words.txt").exists()


@pytest.mark.parametrize("side", ["counts", "/user/ann/counts"])
def test_from_java_can_read_an_earlier_result_that_it_names(tmp_path, side):
    root = tmp_path / "hdfs"
    count(tmp_path).run("in", output="counts").save(root / "user/ann/counts")
    lists = f'FileSystem.get(context.getConfiguration()).globStatus(new Path("{side}", "part-*"))'
    source = write_count(
        tmp_path, map=f"context.write(new Text(word), new IntWritable({lists}.length));"
    )
    assert mrlab.from_java(source, root=root).run(["x"]).output == [("x", 1)]


@pytest.mark.parametrize("output", ["counts", "/user/ann/counts"])
def test_from_java_writes_anew_where_an_earlier_result_lies(tmp_path, output):
    root = tmp_path / "hdfs"
    count(tmp_path).run("in", output="counts").save(root / "user/ann/counts")
    source = write_count(
        tmp_path, output=f'"{output}"', members=f'String result = "{output}/part-r-00000";'
    )
    assert mrlab.from_java(source, root=root).run(["x"]).output == [("x", 1)]
    for folder in Path("counts"), root / "user/ann/counts":
        assert (folder / "part-r-00000").read_text() == "a\t2\nb\t1\n"


def test_a_driver_may_delete_what_an_interrupted_job_left(tmp_path):
    attempt = Path("out/_temporary/0/_temporary/attempt_local0_0001_r_000000_0")
    attempt.mkdir(parents=True)
    (attempt / "part-r-00000").write_text("a\t")
    source = write_count(tmp_path, driver=DELETES["Hadoop"])
    assert drive(source, "in", "out").refusals == []
    assert Path("out/part-r-00000").read_text() == "a\t2\nb\t1\n"
