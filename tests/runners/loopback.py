"""Spark for tests and benchmarks: on loopback, and with no look-up of this machine's name."""

import os
import shutil
import socket
from contextlib import contextmanager
from pathlib import Path
from unittest import mock


def loopback(folder):
    """Return the environment variables that keep Spark to this machine, and start it quickly."""
    hosts = Path(folder, "hosts")
    hosts.write_text(f"127.0.0.1 localhost {socket.gethostname()}\n", encoding="utf-8")
    options = f'"-Djdk.net.hosts.file={hosts}" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
    return {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SUBMIT_OPTS": options}


@contextmanager
def local_cluster(folder):
    """Yield a user's own session, with two executors in processes of their own."""
    import pyspark
    from pyspark.sql import SparkSession

    home = Path(pyspark.__path__[0])
    variables = {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13", **loopback(folder)}
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    settings["spark.executor.extraJavaOptions"] = variables["SPARK_SUBMIT_OPTS"]
    with mock.patch.dict(os.environ, variables):
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        session = builder.config(map=settings).getOrCreate()
        logs = home / "work" / session.sparkContext.applicationId
        try:
            yield session
        finally:
            session.stop()
            shutil.rmtree(logs, ignore_errors=True)
