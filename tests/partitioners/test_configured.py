import pickle

import pytest

from mrlab import Job
from mrlab.errors import JobError
from mrlab.partitioners import hadoop_hash, key_fields, write_partition_file
from mrlab.settings import present_name

PARTITIONER = "mapreduce.job.partitioner.class"
COMPARATOR = "mapreduce.job.output.key.comparator.class"
OPTIONS = "mapreduce.partition.keypartitioner.options"
BY_FIELDS = {
    PARTITIONER: "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
    OPTIONS: "-k1,1",
    COMPARATOR: "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
    "mapreduce.partition.keycomparator.options": "-k2,2nr",
    "mapreduce.map.output.key.field.separator": ".",
}
PAIRS = [("a.9", 1), ("b.1", 1), ("a.10", 1)]
PARTS = [[("b.1", 1)], [("a.10", 1), ("a.9", 1)]]


def test_settings_become_the_jobs_partitioner_and_sort_key():
    job = Job(reducers=2, conf=BY_FIELDS | {"mine": 1})
    assert job.run(PAIRS).parts == PARTS
    assert dict(job.conf) == {"mine": 1}
    assert pickle.loads(pickle.dumps(job)).run(PAIRS).parts == PARTS


def test_a_copy_keeps_them_and_can_change_them():
    job = Job(conf=BY_FIELDS)
    assert job.replace(reducers=2).run(PAIRS).parts == PARTS
    assert job.replace(partitioner=hadoop_hash).partitioner is hadoop_hash


def test_older_names():
    older = {"num.key.fields.for.partition": "1", "map.output.key.field.separator": "."}
    job = Job(reducers=2, conf={PARTITIONER: "KeyFieldBasedPartitioner", **older})
    assert job.run(PAIRS).parts == PARTS
    with pytest.raises(JobError, match="not both"):
        Job(conf=BY_FIELDS | older)
    with pytest.raises(JobError, match="not both"):
        Job(conf=BY_FIELDS | {"num.key.fields.for.partition": "1"})


def test_total_order(tmp_path):
    write_partition_file(["b"], tmp_path / "cuts")
    conf = {
        PARTITIONER: "TotalOrderPartitioner",
        "mapreduce.totalorderpartitioner.path": tmp_path / "cuts",
    }
    assert Job(reducers=2, conf=conf).run(PAIRS).parts == PARTS[::-1]


@pytest.mark.parametrize("others", [{}, {PARTITIONER: "HashPartitioner"}])
@pytest.mark.parametrize(
    "name",
    [
        *sorted(BY_FIELDS.keys() - {PARTITIONER, COMPARATOR}),
        "mapreduce.totalorderpartitioner.path",
        "num.key.fields.for.partition",
        "map.output.key.field.separator",
    ],
)
def test_a_setting_without_its_class_is_refused(name, others):
    with pytest.raises(JobError, match=f"'{present_name(name)}' would have no effect. It needs"):
        Job(conf={name: "1", **others})


def test_a_setting_does_not_quietly_replace_an_argument():
    with pytest.raises(JobError, match="has a partitioner, and conf names one too"):
        Job(partitioner=key_fields("-k2,2"), conf=BY_FIELDS)


def test_an_unknown_class_is_refused():
    with pytest.raises(JobError, match="Did you mean 'KeyFieldBasedPartitioner'"):
        Job(conf={PARTITIONER: "KeyFieldPartitioner"})
