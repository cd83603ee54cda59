"""Which files make up a job, and which class starts it. Only the last tests need Java."""

import codecs
import subprocess
import zipfile
from pathlib import Path

import pytest

import mrlab
from mrlab.errors import UnavailableError
from mrlab.java.program import Project
from mrlab.java.system import SYSTEM
from mrlab.java.toolchain import find_toolchain, joined
from tests.java.programs import write_count

MAIN = "public static void main(String[] args) { org.apache.hadoop.io.Text t; }"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def chosen(source, main=None):
    project = Project.read(Path(source).absolute(), main)
    return project.main, [str(file.path.relative_to(Path.cwd())) for file in project.files]


def test_a_file_takes_only_the_neighbours_that_it_needs():
    write(
        {
            "A.java": f"class A {{ {MAIN} Helper h; }} // not Broken",
            "Helper.java": "class Helper { Shy shy; }",
            "Helper copy.java": "class Helper { }",
            "Others.java": "class Shy { }",
            "Broken.java": "class Broken { oops",
        }
    )
    assert chosen("A.java") == ("A", ["A.java", "Helper.java", "Others.java"])


def test_mavens_layout_from_a_folder_or_from_one_file():
    driver = "p/src/main/java/org/a/Driver.java"
    write(
        {
            driver: f"package org.a; import org.b.Key; class Driver {{ {MAIN} Key k; }}",
            "p/src/main/java/org/b/Key.java": "package org.b; public class Key { }",
            "p/src/main/java/org/a/Make.java": "package org.a; class Make { void main() {} }",
            "p/src/test/java/org/a/Check.java": f"package org.a; class Check {{ {MAIN} }}",
            "p/.ipynb_checkpoints/Driver-checkpoint.java": f"class Driver {{ {MAIN} }}",
        }
    )
    expected = "org.a.Driver", [driver, "p/src/main/java/org/b/Key.java"]
    assert chosen("p") == chosen(driver) == chosen("p", "Driver") == expected


def test_several_drivers_need_a_choice():
    write(
        {"A.java": f"class A {{ {MAIN} }}", "B.java": f"class B {{ static class C {{ {MAIN} }} }}"}
    )
    with pytest.raises(mrlab.JobError, match=r"several drivers: A, B\$C"):
        chosen(".")
    assert chosen(".", "B.C") == ("B$C", ["B.java"])
    answers = SYSTEM.answers_in(Path.cwd(), sorted(Path.cwd().iterdir()))
    assert [answer.name for answer in answers] == ["A", "C"]


@pytest.mark.java
@pytest.mark.pyspark
def test_files_as_people_save_them(tmp_path):
    text = write_count(tmp_path, members="// café").read_text().replace("\n", "\r\n")
    Path("Count.java").unlink()
    path = Path("smith_123_Count-1.java")
    for data in codecs.BOM_UTF8 + text.encode(), text.encode("utf-16"), text.encode("cp1252"):
        path.write_bytes(data)
        assert mrlab.from_java(path).run(["a"]).output == [("a", 1)]
    path.write_bytes(text.replace("// café", 'String s = "café";').encode("cp1252"))
    with pytest.raises(UnavailableError, match="line 12 has a character that is not in UTF-8"):
        mrlab.from_java(path).run(["a"])


@pytest.mark.java
@pytest.mark.pyspark
def test_a_jar_with_a_library(tmp_path):
    tools = find_toolchain()
    write({"Loud.java": "class Loud { static String of(String s) { return s + '!'; } }"})
    write_count(tmp_path, map="context.write(new Text(Loud.of(word)), new IntWritable(1));")
    javac = [tools.command("javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none"]
    subprocess.run([*javac, "-cp", joined(tools.jars), "Count.java", "Loud.java"], check=True)
    for name in "Count", "Loud":
        with zipfile.ZipFile(f"{name}.jar", "w") as jar:
            for file in Path().glob(f"{name}*.class"):
                jar.write(file)
    with pytest.raises(UnavailableError, match="needs the class Loud"):
        mrlab.from_java("Count.jar").run(["a"])
    assert mrlab.from_java("Count.jar", classpath=["Loud.jar"]).run(["a"]).output == [("a!", 1)]
    [answer] = SYSTEM.answers_in(tmp_path, sorted(tmp_path.glob("*.jar")))
    assert answer.load().run(["a"]).output == [("a!", 1)]


@pytest.mark.java
def test_an_installed_hadoop_gives_its_jars_but_not_its_examples_or_its_log(monkeypatch):
    wanted = [
        "common/lib/gson-2.9.0.jar",
        "common/hadoop-common-3.3.6.jar",
        "hdfs/lib/okhttp-4.9.3.jar",
        "mapreduce/hadoop-mapreduce-client-core-3.3.6.jar",
    ]
    others = [
        "common/hadoop-common-3.3.6-tests.jar",
        "common/lib/slf4j-reload4j-1.7.36.jar",
        "mapreduce/hadoop-mapreduce-examples-3.3.6.jar",
    ]
    share = Path("hadoop/share/hadoop").absolute()
    write(dict.fromkeys([share / name for name in wanted + others], ""))
    monkeypatch.setenv("HADOOP_HOME", str(share.parents[1]))
    assert find_toolchain().jars == tuple(share / name for name in wanted)
