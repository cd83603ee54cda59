"""The streaming jar is not among pyspark's, but all that lies between its pipes is: the old API's
shuffle, `aggregate`, the key-field classes and the part files. `cat` stands for IdentityMapper."""

import random
from pathlib import Path

import pytest

from mrlab.streaming.flags import parse
from mrlab.streaming.stream_job import StreamJob
from tests.hadoop.case import COUNTERS, read_files
from tests.hadoop.on_hadoop import run_all

pytestmark = [pytest.mark.java, pytest.mark.pyspark]

OLD = "org.apache.hadoop.mapred."
NUMBERS = ["DoubleValueSum", "LongValueMax", "LongValueMin", "LongValueSum"]
TEXTS = ["StringValueMax", "StringValueMin", "UniqValueCount", "ValueHistogram"]
FIELDS = {
    "mapred.output.key.comparator.class": OLD + "lib.KeyFieldBasedComparator",
    "mapred.text.key.comparator.options": "-k2,2nr",
    "mapred.text.key.partitioner.options": "-k1,1",
    "map.output.key.field.separator": ".",
}


def aggregated(chance):
    for _ in range(300):
        yield f"{chance.choice(NUMBERS)}:{chance.choice('aé:')}\t{chance.randint(-9, 9) * 10**6}"
        yield f"{chance.choice(TEXTS)}:{chance.choice('ab')}\t{chance.choice('xyzZ～😀')}"


def test_the_old_api_agrees(tmp_path):
    chance = random.Random(1)
    cases = {
        "aggregate": (
            aggregated(chance),
            ["-reducer", "aggregate"],
            {
                "mapred.reducer.class": OLD + "lib.aggregate.ValueAggregatorReducer",
                "mapred.combiner.class": OLD + "lib.aggregate.ValueAggregatorCombiner",
            },
        ),
        "fields": (
            (f"{first}.{n}\tv" for n, first in enumerate(chance.choices("abcdé", k=40))),
            ["-reducer", "cat", "-partitioner", OLD + "lib.KeyFieldBasedPartitioner"]
            + [f"-D{name}={value}" for name, value in FIELDS.items()],
            {"mapred.partitioner.class": OLD + "lib.KeyFieldBasedPartitioner", **FIELDS},
        ),
        "ties": (
            ["a.1.x\tv", "a.1.y\tv", "a.2.x\tv"],
            ["-reducer", "cat", "-partitioner", OLD + "lib.KeyFieldBasedPartitioner"]
            + [f"-D{name}={value}" for name, value in FIELDS.items()],
            {"mapred.partitioner.class": OLD + "lib.KeyFieldBasedPartitioner", **FIELDS},
        ),
    }
    jobs, runs = [], []
    for name, (lines, flags, settings) in cases.items():
        Path(name).write_bytes("".join(f"{line}\n" for line in lines).encode())
        flags += ["-input", name, "-output", f"{name}-ours", "-mapper", "cat"]
        stream = StreamJob.of(parse([*flags, "-numReduceTasks", "3", "-Dmapred.map.tasks=1"]))
        runs.append(stream.job.run(stream.source, output=stream.output))
        jobs.append(hadoop_job(tmp_path / name) | settings)

    (tmp_path / "java").mkdir()
    _, answers = run_all(jobs, tmp_path / "java")
    for name, run, answer in zip(cases, runs, answers, strict=True):
        ours, theirs = (read_files(tmp_path / f"{name}-{whose}") for whose in ("ours", "theirs"))
        if name == "ties":  # their order is not promised
            ours, theirs = (
                {n: sorted(data.split()) for n, data in f.items()} for f in (ours, theirs)
            )
        assert ours == theirs
        assert [run.counters[counter] for counter in COUNTERS] == answer["counters"]


def hadoop_job(source):
    return {
        "mapred.mapper.class": OLD + "lib.IdentityMapper",
        "mapred.reducer.class": OLD + "lib.IdentityReducer",
        "mapred.input.format.class": OLD + "KeyValueTextInputFormat",
        "mapreduce.job.output.key.class": "org.apache.hadoop.io.Text",
        "mapreduce.job.output.value.class": "org.apache.hadoop.io.Text",
        "mapreduce.job.reduces": "3",
        "mapreduce.client.completion.pollinterval": "20",
        "mapreduce.input.fileinputformat.inputdir": str(source),
        "mapreduce.output.fileoutputformat.outputdir": f"{source}-theirs",
    }
