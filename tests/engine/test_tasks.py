"""The tasks against a slow model of MapReduce that keeps one object for each pair."""

import gc
import weakref
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab
from mrlab.engine.runner import Runner
from mrlab.job.job import run_splits
from mrlab.job.reruns import rerun
from mrlab.partitioners import even_ranges, first_field, hadoop_hash, java_string_hash, ranges
from tests.jobs import PETS, WORD_COUNT, gather, total, words


def numbered(offset, line):
    for place, word in enumerate(line.split()):
        yield word, offset + place


def by_value(key, value, reducers):
    return value % reducers


def by_length(key, value, reducers):
    return len(key) % reducers


def first_letter(key):
    return key[0]


def model(job, run):
    pairs = [p for task in run.map_tasks for r in task.split.read() for p in job.mapper(*r)]
    order = job.sort_key or str
    parts = []
    for reducer in range(job.reducers):
        mine = [pair for pair in pairs if job.partitioner(*pair, job.reducers) == reducer]
        mine.sort(key=lambda pair: order(pair[0]))
        groups = groupby(mine, lambda pair: (job.group_key or order)(pair[0]))
        groups = [list(group) for _, group in groups]
        parts.append([(group[0][0], [value for _, value in group]) for group in groups])
    return parts


lines = st.lists(st.text("aAbé  ", max_size=12), max_size=8)
jobs = st.builds(
    mrlab.Job,
    st.just(numbered),
    st.just(gather),
    partitioner=st.sampled_from([hadoop_hash, java_string_hash, first_field, by_value, by_length]),
    reducers=st.integers(1, 4),
    sort_key=st.sampled_from([None, str.lower]),
    group_key=st.sampled_from([None, first_letter]),
    conf=st.sampled_from([None, {"mrlab.spill.bytes": 70}]),
)


@settings(max_examples=200)
@given(jobs, lines, st.integers(1, 4))
def test_parts_equal_the_models(job, lines, mappers):
    run = job.run(lines, mappers=mappers)
    assert run.parts == model(job, run)


@given(jobs, lines, st.integers(1, 3), st.integers(0, 3))
def test_tables_counters_and_lineage_tell_one_story(job, lines, mappers, passes):
    run = job.replace(combiner=total).run(lines, mappers=mappers, combiner_passes=passes)
    for stage, counter in {
        "input": "MAP_INPUT_RECORDS",
        "map": "MAP_OUTPUT_RECORDS",
        "combine": "COMBINE_OUTPUT_RECORDS",
        "shuffle": "REDUCE_INPUT_RECORDS",
        "reduce": "REDUCE_OUTPUT_RECORDS",
    }.items():
        assert len(run.pairs(stage)) == run.counters[counter]
    mapped = 0
    for key in dict(run.output):
        lineage = run.lineage(key)
        behind = lineage.pairs("map")
        mapped += len(behind)
        assert behind.value.sum() == sum(sum(values) for _, values in lineage.outputs)
        assert behind.value.sum() == lineage.pairs("shuffle").value.sum()
        wanted = set(zip(behind.key, behind.value))
        records = run.pairs("input")[["key", "value"]].itertuples(index=False, name=None)
        assert lineage.inputs == [r for r in records if wanted & set(numbered(*r))]
    assert mapped == run.counters["MAP_OUTPUT_RECORDS"]


def without_a_trace(job, source):
    runner = Runner(job.plan())
    runner.keeps_trace = False
    return run_splits(job, job.splits(source, 2), runner)


@given(jobs, st.lists(st.sampled_from(["a", "é", "\udcc3\udca9", "b\tc"]), max_size=9))
def test_a_task_that_keeps_no_trace_gives_the_same(job, keys):
    job, pairs = job.replace(mapper=None), [(key, at) for at, key in enumerate(keys)]
    lean, whole = without_a_trace(job, pairs), job.run(pairs, mappers=2)
    assert (lean.parts, dict(lean.counters)) == (whole.parts, dict(whole.counters))


def test_a_task_that_keeps_no_trace_does_not_note_the_order_of_words():
    assert [task.emitted.order for task in without_a_trace(WORD_COUNT, PETS).map_tasks] == [[], []]


@given(st.lists(st.integers(0, 700), max_size=5), st.integers(1, 700), st.sampled_from([1, [1]]))
def test_the_limit_on_one_call_is_exact_whatever_came_before(counts, limit, value):
    conf = {"mrlab.limit.pairs": limit}
    job = mrlab.Job(lambda _, count: [("a", value)] * count, gather, conf=conf)
    records = list(enumerate(counts))
    if max(counts, default=0) <= limit:
        assert job.run(records).counters["MAP_OUTPUT_RECORDS"] == sum(counts)
    else:
        with pytest.raises(mrlab.MRLabError, match=f"more than {limit} pairs in one call"):
            job.run(records)


@given(jobs, jobs, lines)
def test_reusing_map_output_changes_nothing(first, second, lines):
    second = second.replace(conf=first.conf, combiner=total)
    earlier = first.run(lines, mappers=2)
    again, fresh = rerun(second, earlier), second.run(lines, mappers=2)
    assert again.map_tasks[0].emitted is earlier.map_tasks[0].emitted
    assert (again.parts, dict(again.counters)) == (fresh.parts, dict(fresh.counters))
    assert earlier.parts == model(first, earlier)


def smallest_twice(key, values):
    yield from [(key, min(values))] * 2


def two_keys_from_one_call(key, values):
    yield from [("a", 0), ("b", sum(values))] * (key == "b")


def listed(key, values):
    yield key, [*values]


def with_reducer_count(key, values, context):
    yield key, context.reducers


combiners = st.sampled_from(
    [total, smallest_twice, two_keys_from_one_call, listed, with_reducer_count, None]
)


@settings(max_examples=200)
@given(jobs, jobs, combiners, combiners, st.booleans(), st.integers(1, 2), lines)
def test_reusing_a_combiners_results_changes_nothing(first, second, one, other, same, passes, text):
    earlier = first.replace(combiner=one).run(text, mappers=2, combiner_passes=passes)
    second = second.replace(conf=first.conf, combiner=one if same else other)
    again = rerun(second, earlier, passes)
    fresh = second.run(text, mappers=2, combiner_passes=passes)
    assert (again.parts, dict(again.counters)) == (fresh.parts, dict(fresh.counters))
    assert again.pairs("combine").equals(fresh.pairs("combine"))
    for key in dict(fresh.output):
        assert again.lineage(key).inputs == fresh.lineage(key).inputs


def counts_its_calls(key, values, calls=[]):  # noqa: B006
    calls.append(key)
    yield key, len(calls)


reducers = st.sampled_from([total, smallest_twice, two_keys_from_one_call, counts_its_calls, None])


@settings(max_examples=200)
@given(jobs, jobs, st.sampled_from([None, total]), st.booleans(), reducers, lines)
def test_reusing_a_reducers_results_changes_nothing(first, second, combiner, same, reducer, text):
    plain = {"reducer": reducer, "sort_key": None, "conf": None}
    earlier = first.replace(**plain, combiner=combiner).run(text, mappers=2)
    second = second.replace(**plain, combiner=combiner if same else total)
    again, fresh = rerun(second, earlier), second.run(text, mappers=2)
    assert (again.parts, dict(again.counters)) == (fresh.parts, dict(fresh.counters))
    for key in dict(fresh.output):
        assert again.lineage(key).inputs == fresh.lineage(key).inputs


def test_other_partitions_do_not_call_a_plain_combiner_again(capsys):
    def loud(key, values):
        print(key)
        yield key, sum(values)

    job = WORD_COUNT.replace(combiner=loud)
    again = rerun(job.replace(reducers=2), job.run(PETS))
    assert again.parts == [[("Bird", 1)], [("Cat", 2), ("Dog", 1), ("Pig", 1)]]
    assert capsys.readouterr().out.split() == ["Bird", "Cat", "Dog", "Pig"]


@pytest.mark.parametrize("combiner", [None, total])
@pytest.mark.parametrize("mappers", [1, 2])
def test_keys_that_tie_are_not_dealt_out_as_one(combiner, mappers):
    pairs = [("é", 1), ("\udcc3\udca9", 2)]  # the same bytes, but not the same text
    job = mrlab.Job(None, total, combiner=combiner, partitioner=ranges(["b"]))
    spread, earlier = job.replace(reducers=2), job.run(pairs, mappers=mappers)
    again, fresh = rerun(spread, earlier), spread.run(pairs, mappers=mappers)
    assert (again.parts, dict(again.counters)) == (fresh.parts, dict(fresh.counters))
    assert again.pairs("map").equals(fresh.pairs("map"))


def test_a_combiner_call_that_emits_for_another_key_is_made_again():
    job = WORD_COUNT.replace(combiner=two_keys_from_one_call)
    spread = job.replace(reducers=2)
    assert rerun(spread, job.run(["a b"])).parts == spread.run(["a b"]).parts


def test_a_mapper_that_read_the_reducer_count_maps_afresh():
    def mapper(offset, line, context):
        yield context.reducers, 1

    job = mrlab.Job(mapper, total)
    assert rerun(job.replace(reducers=2), job.run(["x"])).output == [(2, 1)]


def test_counters_worked_by_hand():
    run = WORD_COUNT.replace(combiner=total, reducers=2).run(["Cat Cat Dog", "Bird"], mappers=2)
    assert dict(run.counters) == {
        "MAP_INPUT_RECORDS": 2,
        "MAP_OUTPUT_RECORDS": 4,
        "MAP_OUTPUT_BYTES": 3 * 12 + 13,
        "MAP_OUTPUT_MATERIALIZED_BYTES": 14 + 14 + 15 + 4 * 6,
        "COMBINE_INPUT_RECORDS": 4,
        "COMBINE_OUTPUT_RECORDS": 3,
        "SPILLED_RECORDS": 6,
        "REDUCE_SHUFFLE_BYTES": 67,
        "REDUCE_INPUT_GROUPS": 3,
        "REDUCE_INPUT_RECORDS": 3,
        "REDUCE_OUTPUT_RECORDS": 3,
        "SHUFFLED_MAPS": 4,
        "MERGED_MAP_OUTPUTS": 4,
    }
    assert run.counters.bytes_are_exact


def test_a_map_only_job_keeps_emit_order_and_has_no_shuffle():
    run = mrlab.Job(words, combiner=total, reducers=0).run(["b a b", "a"], mappers=2)
    assert run.parts == [[("b", 1), ("a", 1), ("b", 1)], [("a", 1)]]
    assert list(run.counters) == ["MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "SPILLED_RECORDS"]
    assert run.lineage("a").inputs == [(0, "b a b"), (6, "a")]
    assert "combiner does not run" in repr(run)
    with pytest.raises(KeyError, match="map-only"):
        run.counters["REDUCE_INPUT_RECORDS"]


@pytest.mark.parametrize("reducers", [1, 2])
def test_values_of_keys_that_tie_keep_their_emit_order(reducers):
    job = mrlab.Job(None, gather, sort_key=str.lower, partitioner=by_length, reducers=reducers)
    assert job.run([("a", 1), ("A", 2), ("a", 3)]).output == [("a", [1, 2, 3])]


def test_segments_that_a_combiner_left_out_of_order_are_merged_by_their_heads():
    def rename(key, values):
        yield {"a": "z", "b": "m", "c": "m", "d": "y"}[key], sum(values)

    run = WORD_COUNT.replace(combiner=rename).run(["a b", "c d"], mappers=2)
    assert run.output == [("m", 1), ("y", 1), ("z", 1), ("m", 1)]  # a full sort would join the m's


class OnlyLess:
    def __init__(self, key):
        self.key = key

    def __lt__(self, other):
        return self.key < other.key


@pytest.mark.parametrize("role", ["sort_key", "group_key"])
@pytest.mark.parametrize("rank", [lambda k: -k, lambda k: (0, -k), OnlyLess])
def test_ranks_that_would_scatter_a_key_are_refused(role, rank):
    pairs = [(key, 1) for key in [2.0, float("nan"), 1.0] * 2]
    with pytest.raises(mrlab.MRLabError, match="neither equal nor in order"):
        mrlab.Job(None, total, **{role: rank}).run(pairs, mappers=2)


@pytest.mark.parametrize("group_key", [lambda k: k.lower, lambda k: (c for c in k)])
def test_a_group_key_that_gives_code_or_an_iterator_is_refused(group_key):
    with pytest.raises(mrlab.MRLabError, match="says nothing about the key"):
        mrlab.Job(None, total, group_key=group_key).run([("a", 1), ("A", 1)])


@pytest.mark.parametrize("wrong", ["ab", {"a": 0, "b": 0}])
def test_a_thing_of_two_is_no_pair_even_after_real_ones(wrong):
    with pytest.raises(mrlab.MRLabError, match=r"not a \(key, value\) pair"):
        mrlab.Job(lambda offset, line: [("a", "b"), ("a", "b"), wrong]).run(["x"])


@pytest.mark.parametrize("key", [1, ["a"], ("a",), None])
def test_another_kind_of_key_is_refused_after_text_keys(key):
    with pytest.raises(mrlab.MRLabError, match=r"of one type|has no Writable"):
        mrlab.Job(lambda offset, line: [("a", 1), ("a", 1), (key, 1)]).run(["x"])


def test_a_partitioner_is_not_called_with_one_reducer():
    job = WORD_COUNT.replace(partitioner=lambda key, value, reducers: 1 / 0)
    assert len(job.run(PETS).output) == 4


def test_a_partitioner_sees_every_pair_in_emit_order():
    class InTurn:
        def setup(self, context):
            self.turn = context.conf.get_int("first")

        def partition(self, key, value, reducers):
            self.turn += 1
            return (self.turn - 1) % reducers

    job = WORD_COUNT.replace(partitioner=InTurn, reducers=2, conf={"first": "1"})
    assert job.run(["a b a b a"]).parts == [[("b", 2)], [("a", 3)]]


def test_the_combiner_runs_inside_each_partition():
    job = mrlab.Job(None, gather, combiner=total, partitioner=by_value, reducers=2)
    assert job.run([("k", n) for n in (1, 2, 3, 4)]).parts == [[("k", [6])], [("k", [4])]]


def test_a_combiners_output_is_neither_sorted_nor_partitioned_again():
    def rename(key, values):
        yield {"a": "z", "b": "y", "c": "z"}[key], sum(values)

    run = WORD_COUNT.replace(combiner=rename).run(["a b c"])
    assert run.output == [("z", 1), ("y", 1), ("z", 1)]
    assert run.lineage("y").pairs("map").key.tolist() == ["b"]


@pytest.mark.parametrize(("pairs", "spills"), [(34952, 1), (34953, 2)])
def test_the_first_spill_is_where_hadoops_is(pairs, spills):
    def mapper(key, count):
        return [(mrlab.writables.Int(0), mrlab.writables.Int(0))] * count

    run = mrlab.Job(mapper, total, conf={"mapreduce.task.io.sort.mb": 1}).run([(0, pairs)])
    assert len(run.map_tasks[0].spills) == spills


@pytest.mark.parametrize(
    ("count", "spill_column", "spilled"),
    [(4, [0, 1], 2 + 2 + 2), (6, [0, 1, 2, "merge"], 3 + 1 + 1)],
)
def test_the_combiner_runs_again_when_three_spills_merge(count, spill_column, spilled):
    job = WORD_COUNT.replace(combiner=total, conf={"mrlab.spill.bytes": 60})
    run = job.run(["a " * count])
    assert run.pairs("combine").spill.tolist() == spill_column
    assert (run.output, run.counters["SPILLED_RECORDS"]) == ([("a", count)], spilled)


@pytest.mark.parametrize(("spills", "again"), [(10, 0), (11, 2), (19, 10), (20, 2 + 10)])
def test_past_ten_spills_hadoop_writes_some_pairs_once_more(spills, again):
    run = WORD_COUNT.replace(conf={"mrlab.spill.bytes": 1}).run(["a " * spills])
    assert run.counters["SPILLED_RECORDS"] == 3 * spills + again


def test_secondary_sort_shows_each_values_full_key():
    def reducer(key, values):
        yield key, [(full[1], value) for full, value in values.with_keys()]

    job = mrlab.Job(
        None,
        reducer,
        partitioner=first_field,
        reducers=2,
        sort_key=lambda key: (key[0], mrlab.descending(key[1])),
        group_key=lambda key: key[0],
    )
    pairs = [((0, "a"), 1), ((1, "b"), 2), ((0, "c"), 3), ((0, "a"), 4)]
    assert job.run(pairs, mappers=2).parts == [
        [((0, "c"), [("c", 3), ("a", 1), ("a", 4)])],
        [((1, "b"), [("b", 2)])],
    ]
    assert job.replace(reducer=None).run(pairs).parts[0] == [pairs[2], pairs[0], pairs[3]]


@given(st.lists(st.integers(-9, 9)), st.integers(1, 5))
def test_ranges_sort_the_whole_output(keys, reducers):
    job = mrlab.Job(partitioner=even_ranges(keys[::2]), reducers=reducers, sort_key=lambda k: -k)
    assert [k for k, _ in job.run([(k, None) for k in keys]).output] == sorted(keys, reverse=True)


def test_a_key_equal_to_a_cut_goes_higher():
    job = WORD_COUNT.replace(partitioner=ranges(["Cat"]), reducers=2)
    assert job.run(PETS).parts[0] == [("Bird", 1)]


def test_a_pair_is_what_it_was_when_emitted():
    def mapper(offset, line):
        seen = []
        for word in line.split():
            seen.append(word)
            yield "k", (seen, {"n": seen})

    def spoil(key, values):
        for seen, more in values:
            yield key, seen
            seen.clear()
            more["n"].clear()

    def meddle(key, value, reducers):
        value[0].clear()
        return 0

    run = mrlab.Job(mapper, spoil, partitioner=meddle, reducers=2).run(["a b"])
    assert run.output == [("k", ["a"]), ("k", ["a", "b"])]
    expected = [(["a"], {"n": ["a"]}), (["a", "b"], {"n": ["a", "b"]})]
    assert run.pairs("map").value.tolist() == run.pairs("shuffle").value.tolist() == expected
    assert "(estimate)" in repr(run.counters)


def test_a_mapper_cannot_change_its_input():
    def mapper(key, items):
        yield key, items.pop()

    source = [("k", [1, 2])]
    run = mrlab.Job(mapper).run(source)
    assert source == run.lineage("k").inputs == [("k", [1, 2])]


def test_numpy_scalars_are_their_python_twins():
    def mapper(position, row):
        yield np.int64(row["n"]), np.float64(0.5)
        yield row["n"], 1

    output = mrlab.Job(mapper, total).run(pd.DataFrame({"n": [7]})).output
    assert repr(output) == "[(7, 1.5)]"


def test_a_finished_run_is_freed_without_the_cycle_collector():
    gc.disable()
    try:
        run = WORD_COUNT.replace(combiner=total).run(PETS)
        assert run.counters["MAP_OUTPUT_BYTES"] and run.lineage("Cat").sources
        tasks = [weakref.ref(task) for task in run.trace.tasks]
        del run
        assert [task() for task in tasks] == [None, None]
    finally:
        gc.enable()
