import os
import subprocess
import sys

import psutil
import pytest

import mrlab
from mrlab import Job
from mrlab.errors import JobError, TaskError
from mrlab.runners import spark as runner
from tests.runners.jobs import CASES, FAILURES, LIBRARY, facts, failure, files
from tests.runners.loopback import local_cluster, loopback

pytestmark = [pytest.mark.java, pytest.mark.pyspark]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.mark.parametrize("name", CASES)
def test_parts_counters_and_files_are_the_kernels(session, name, tmp_path):
    job, source = CASES[name]
    ours = job.run(source, mappers=2, output=tmp_path / "ours", runner="spark")
    assert facts(ours) == facts(job.run(source, mappers=2, output=tmp_path / "kernel"))
    assert files(tmp_path / "ours") == files(tmp_path / "kernel")


@pytest.mark.parametrize("name", ["crash", "mixed keys", "second pass"])
def test_errors_are_the_kernels(session, name, tmp_path):
    options = {"mappers": 2, "runner": "spark", "output": tmp_path / "out"}
    assert failure(FAILURES[name], LIBRARY, **options) == failure(
        FAILURES[name], LIBRARY, mappers=2
    )
    assert not list(tmp_path.iterdir())


def test_splits_are_read_on_executors(session, monkeypatch):
    def mapper(offset, line):
        yield any("ExecutorBackend" in " ".join(p.cmdline()) for p in ancestors()), 1

    def ancestors():
        return psutil.Process().parents()[:2]

    monkeypatch.delattr(mrlab.inputs.files.FileSplit, "read")
    run = Job(mapper, mrlab.library.total).run(LIBRARY, runner="spark")
    assert run.output == [(True, 42)]
    with pytest.raises(JobError, match="'spark' runner keeps task sizes and counters, not pairs"):
        run.pairs("map")


def test_no_map_task(session, tmp_path):
    assert facts(Job().run(tmp_path, runner="spark")) == facts(Job().run(tmp_path))


def test_another_master_than_the_running_one_is_refused(session):
    with pytest.raises(JobError, match=r"already running with spark\.master=local-cluster"):
        Job(conf={"spark.master": "local[1]"}).run(["a"], runner="spark")


def test_a_worker_that_dies_is_explained(session):
    with pytest.raises(TaskError, match=r"Spark could not finish the job: .*exited unexpectedly"):
        Job(lambda offset, line: os._exit(3)).run(["a"], runner="spark")


def python(code, variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, encoding="utf-8"
    )


def test_it_starts_a_local_spark_by_itself(tmp_path):
    done = python(
        "import mrlab, pyspark\n"
        "print(mrlab.Job().run([(2, 'b'), (1, 'a')], runner='spark').output)\n"
        "spark = pyspark.SparkContext.getOrCreate()\n"
        "print(spark.master, spark.getConf().get('spark.driver.bindAddress'), spark.uiWebUrl)",
        loopback(tmp_path),
    )
    assert done.stdout == "[(1, 'a'), (2, 'b')]\nlocal[*] 127.0.0.1 None\n"


def test_without_java_it_says_what_to_install(tmp_path):
    done = python(
        "import mrlab; mrlab.Job().run(['a'], runner='spark')", {"JAVA_HOME": str(tmp_path)}
    )
    assert "There is no java in JAVA_HOME. Spark needs Java 17 or 21" in done.stderr


def test_without_pyspark_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(runner, "find_spec", lambda name: None)
    with pytest.raises(JobError, match=r"needs PySpark\. Install it with: pip install"):
        Job().run(["a"], runner="spark")
