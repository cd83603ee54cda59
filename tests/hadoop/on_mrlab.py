"""Run the same jobs on mrlab, through its public names alone."""

from mrlab import Job, MRLabError, inputs, partitioners
from tests.hadoop.case import PARTITION_FILE, answer
from tests.hadoop.keys import Day, Reading


def run(setup, folder, middle, output):
    """Run one job and return its answer. `middle` is the folder that the first step writes."""
    try:
        return _run(setup, folder, middle, folder / output)
    except MRLabError as error:
        return {"error": str(error)}


def _run(setup, folder, middle, output):
    partitioner, cuts_file = setup.partitioner, folder / middle / PARTITION_FILE
    if setup.total_order:
        key = setup.types[0]
        partitioner = partitioners.total_order(cuts_file, key if key in (Reading, Day) else None)
    job = Job(
        setup.mapper,
        setup.reducer,
        combiner=setup.combiner,
        partitioner=partitioner,
        sort_key=setup.sort_key,
        group_key=setup.group_key,
        reducers=setup.reducers,
        conf=setup.conf | {"types": [kind.__name__ for kind in setup.types]},
    )
    source = _source(setup, [folder / path.format(middle=middle) for path in setup.paths])
    if setup.sampler:
        sample = job.sample(source, setup.sampler, of="input")
        cuts = partitioners.cut_points(sample, job.reducers, job.sort_key)
        partitioners.write_partition_file(cuts, cuts_file)
        return {}
    done = job.run(source, output=output)
    counters = {n if isinstance(n, str) else ":".join(n): c for n, c in done.counters.items()}
    return answer([task.split.length for task in done.map_tasks], counters, output)


def _source(setup, paths):
    reader = getattr(inputs, setup.reader)
    if setup.mappers:
        sources = (reader(path, **setup.arguments) for path in paths)
        return inputs.multiple(*zip(sources, setup.mappers))
    return reader(*paths, **setup.arguments)
