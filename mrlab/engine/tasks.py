"""All that MapReduce does with your functions. It mirrors Hadoop's MapTask and ReduceTask.

    split -> map -> partition -> sort -> combine -> shuffle -> merge -> group -> reduce
             '------- a map task for each split -------'     '-- a reduce task for each part --'

Words to know:

    plan      the job: your functions, the number of reducers and the settings in `conf`
    runner    decides where the tasks run: in this process, on several cores, or on Spark
    attempt   one run of one task. It has the task's own copy of the plan, and its `with` blocks
              turn an error into a message that names the record or key.
    stage     a mapper, combiner or reducer
    spill     one bufferful of a mapper's pairs. Most tasks have just one.
    segment   the pairs that one map task has for one reducer

Hadoop turns pairs into bytes and writes them to disk. mrlab keeps them in the tasks, as the trace.

A key's values are gathered in two steps. Within a map task, the buffer adds each value to a list
for its key, so that the later steps can move whole lists. In a reduce task, `group` then joins the
lists that different map tasks made for the same key.
"""

from collections.abc import Sequence

from mrlab.engine.attempt import Attempt
from mrlab.engine.runner import Runner
from mrlab.engine.stages import PythonStage, Stage
from mrlab.inputs.base import Input, Records
from mrlab.partitioners import KeyPartitioner
from mrlab.settings import Conf
from mrlab.trace.combining import CombinePass
from mrlab.trace.pairs import Emitted, MapOutputBuffer
from mrlab.trace.quick import QuickBuffer
from mrlab.trace.segments import Segment
from mrlab.trace.spills import Spill
from mrlab.trace.trace import MapTask, ReduceTask
from mrlab.writables.order import comparables as hadoop_order


def run_job(source: Input, mappers: int | None, runner: Runner) -> None:
    """Run every map task, and then every reduce task. Each of those holds a part of the result."""
    map_tasks = runner.run(run_map_task, split(source, mappers, runner.plan.conf))
    runner.run(run_reduce_task, shuffle(map_tasks, runner.plan.reducers))


def run_map_task(task: MapTask, attempt: Attempt) -> None:
    """Turn one split of the input into a sorted segment for each reducer."""
    records = attempt.read(task)
    if attempt.plan.reducers == 0:  # then the mapper's pairs are the result
        task.emitted = task.output
        run_stage(attempt.mapper, records, task.output, attempt)
    else:
        # A task in another process keeps no trace, so it can use a quicker buffer.
        task.emitted = MapOutputBuffer() if attempt.needs_order else QuickBuffer()
        run_stage(attempt.mapper, records, task.emitted, attempt)
        task.segments = spill_and_merge(task, attempt)


def spill_and_merge(task: MapTask, attempt: Attempt) -> list[Segment]:
    """Partition, sort and combine each spill. Then merge the spills, for each reducer apart."""
    plan = attempt.plan
    # Hadoop spills while it maps. mrlab maps first, and then cuts where the buffer would be full.
    for spill in task.cut_into_spills(plan.spill_limit):
        unsorted = partition(spill, attempt)  # a segment for each reducer
        spill.keep_sorted([group(sort(segment, attempt), attempt) for segment in unsorted])
        for number in range(plan.combiner_passes):
            spill.segments = combine(spill.segments, task, attempt, spill, number)

    if len(task.spills) == 1:
        return task.spills[0].segments
    for_each_reducer = zip(*(spill.segments for spill in task.spills))
    merged = [group(merge(segments, attempt), attempt) for segments in for_each_reducer]
    if plan.combiner_passes and len(task.spills) >= plan.spills_to_combine_again:  # by default, 3
        merged = combine(merged, task, attempt)
    return merged


def run_reduce_task(task: ReduceTask, attempt: Attempt) -> None:
    """Turn this reducer's segment from each map task into one part of the result."""
    merged = merge(task.fetched, attempt)
    task.groups = group(merged, attempt, by_group_key=True)
    run_stage(attempt.plan.reducer, task.groups, task.output, attempt)


def run_stage(stage: Stage, records: Records, output: Emitted, attempt: Attempt) -> None:
    """Call a mapper on each record, or a combiner or reducer on each key and its values."""
    with attempt.recording(stage, records, output) as collect:
        if isinstance(stage, PythonStage):
            setup, function, cleanup = stage.start(attempt.context)
            collect(setup())
            for key, value in records:
                collect(function(key, value))  # keeps each pair that the call yields
            collect(cleanup())
        else:  # a script, for one, reads its input for itself
            for pairs in attempt.closing(stage(records, attempt.context)):
                collect(pairs)


# The other steps, in order.


def split(source: Input, mappers: int | None, conf: Conf) -> list[MapTask]:
    """Cut the input into splits, and make a map task for each."""
    return [MapTask(number, piece) for number, piece in enumerate(source.splits(mappers, conf))]


def partition(spill: Spill, attempt: Attempt) -> list[Segment]:
    """Ask the partitioner which reducer gets each pair, and deal the pairs out."""
    partitioner, reducers = attempt.plan.partitioner, attempt.plan.reducers
    with attempt.partitioning(spill):
        if reducers == 1:  # then Hadoop never asks
            return spill.deal_keys([0] * len(spill.keys), reducers)
        if isinstance(partitioner, KeyPartitioner):  # it reads only the key: ask once for each
            return spill.deal_keys(partitioner.place(spill.keys, reducers), reducers)
        choose = attempt.start_partitioner(partitioner, spill)
        answers = (choose(key, value, reducers) for key, value in spill.each_pair())
        return spill.deal_pairs(answers, reducers)


def sort(pairs: Segment, attempt: Attempt) -> Segment:
    """Sort by key: in Hadoop's order, or by the job's own `sort_key`."""
    with attempt.comparing("sort_key") as sort_key:
        if sort_key:
            return pairs.sorted_by([sort_key(key) for key in pairs.every_key])
        return pairs.sorted_by(hadoop_order(pairs.every_key))


def combine(
    segments: list[Segment],
    task: MapTask,
    attempt: Attempt,
    spill: Spill | None = None,
    number: int = 0,
) -> list[Segment]:
    """Run the combiner, if there is one, on each segment, so that fewer pairs cross the network.

    Its output stays in that segment, and is not partitioned or sorted again. The trace notes which
    `spill` this is (None at the merge) and the `number` of this pass over it.
    """
    combiner = attempt.plan.combiner
    combined = list(segments)
    for reducer, segment in enumerate(segments):
        if combiner and segment:
            step = CombinePass(reducer, number, spill, group(segment, attempt))
            task.combines.append(step)
            run_stage(combiner, step.groups, step.output, attempt)
            # Most combiners yield one pair for each key, which is quick to make a segment of.
            one_for_each_key = step.groups.combined(step.output)
            step.segment = one_for_each_key or attempt.with_new_keys(step, task)
            combined[reducer] = step.segment
    return combined


def shuffle(map_tasks: Sequence[MapTask], reducers: int) -> list[ReduceTask]:
    """Make the reduce tasks. Reducer number r fetches segment number r from every map task."""
    return [ReduceTask(r, [task.segments[r] for task in map_tasks]) for r in range(reducers)]


def merge(segments: Sequence[Segment], attempt: Attempt) -> Segment:
    """Merge sorted segments into one. Pairs whose keys tie keep the order of their segments."""
    filled = [segment for segment in segments if segment]
    if len(filled) == 1:
        return filled[0]
    return sort(Segment.joined(filled), attempt)  # Python's sort merges runs that are in order


def group(pairs: Segment, attempt: Attempt, by_group_key: bool = False) -> Segment:
    """Gather the values of neighbours whose keys tie. Each group is one call of the reducer.

    A job's `group_key` says which keys belong together at the reducer. A combiner ignores it.
    """
    with attempt.comparing("sort_key"):
        groups = pairs.grouped_by_ties()
    if not (by_group_key and attempt.plan.group_key):
        return groups
    with attempt.comparing("group_key") as group_key:
        assert group_key
        return groups.grouped_by([group_key(key) for key in groups.every_key])
