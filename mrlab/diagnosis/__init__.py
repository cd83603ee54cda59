"""Find out why a job's answer is wrong, by running it as a real cluster might.

A job is right only if its answer is the same whatever the cluster chooses: where the splits begin,
how often the combiner runs, the order of a key's values, the number of reducers. Each experiment
changes one of these and holds the others still, so a difference has one cause.
"""

from collections.abc import Iterator
from typing import Any

from mrlab.arguments import check_whole
from mrlab.diagnosis import advice, chance, combining, ordering, placing, scripts, tasks
from mrlab.diagnosis.bench import PLAIN, Bench
from mrlab.diagnosis.findings import Finding, Report
from mrlab.errors import InputError, JobError, MRLabError, brief, plural
from mrlab.inputs import as_input
from mrlab.job import Job

__all__ = ["Finding", "Report", "diagnose"]


def diagnose(job: Job, source: Any, *, sample: int | None = 2500, seed: int = 0) -> Report:
    """Rerun a job on at most `sample` records of its input, and report what changes its answer.

    >>> def mean(name, marks):
    ...     marks = list(marks)
    ...     yield name, sum(marks) / len(marks)
    >>> marks = [("ann", 10.0), ("ann", 20.0), ("ann", 60.0)]
    >>> report = diagnose(Job(None, mean, combiner=mean), marks)
    >>> report.ok, [finding.kind for finding in report.findings]
    (False, ['combiner'])
    """
    if not isinstance(job, Job):
        raise JobError(
            f"diagnose takes a Job, not {brief(job)}. For a chain, diagnose each job in turn, "
            "with the run before it as the source."
        )
    check_whole("seed", seed, 0)
    if sample is not None:
        check_whole("sample", sample)
    try:
        bench = Bench(job, as_input(source), sample, seed)
        if not bench.records:
            raise InputError("The input has no records, so it can show nothing about the job.")
        findings = _mistakes(bench)
        if (not findings or bench.run(bench.given).rejected) and (error := bench.failure):
            raise error
        findings += _advice(bench, findings)
    except MRLabError as error:
        raise error.with_traceback(None) from error.__cause__
    return Report(findings, not bench.is_whole, list(_notes(bench)))


def _mistakes(bench: Bench) -> list[Finding]:
    own = bench.job.reducers
    counts = [own, 3 if own == 2 else 2, own + 1][: 2 if bench.frugal else 3] if own > 1 else []
    counts = list(dict.fromkeys(min(count, max(own, 64)) for count in counts))
    if flaky := chance.find(bench):  # then any two runs may differ, and their answers say nothing
        return [flaky]
    torn, lost = placing.find(bench, counts), scripts.find(bench)

    split = tasks.find_shared_global(bench) or tasks.find_splits(bench)
    combiner = combining.find(bench)
    # A mapper that combines, or a combiner, leaves values to reorder only if there are many tasks.
    many = PLAIN.but(cuts=bench.legal(bench.cuts[-1] if bench.cuts else ()))
    bases = [PLAIN] + [many] * (not split) + [many.but(passes=1)] * (not split and not combiner)
    order = ordering.find(bench, bases[:1] if bench.frugal else bases)
    reducers = None if torn or lost else tasks.find_reducers(bench, counts)

    compared = [finding for finding in (combiner, order, split, reducers) if finding]
    for finding in compared:
        if flaky := chance.unsteady(bench, (finding.outcomes[0], finding.outcomes[1])):
            compared = [flaky]
            break
    return [finding for finding in (torn, lost) if finding] + compared


def _advice(bench: Bench, mistakes: list[Finding]) -> list[Finding]:
    if {"nondeterministic", "partitioner"} & {finding.kind for finding in mistakes}:
        return []
    usual = bench.run(bench.given)
    found = advice.find_skew(bench, usual), advice.find_text_order(bench, bench.run(PLAIN))
    return [finding for finding in found if finding]


def _notes(bench: Bench) -> Iterator[str]:
    job, records = bench.job, plural(len(bench.records), "record")
    varied = ["other splits"] if any(map(bench.legal, bench.cuts)) else []
    varied += ["other orders of values"] * (job.reducers > 0)
    varied += ["the combiner on and off"] * (job.reducers > 0 and job.combiner is not None)
    varied += ["other numbers of reducers"] * (job.reducers > 1)
    ways = ", ".join(["Repeated runs", *varied])
    if bench.is_whole:
        yield f"{ways}. All on the whole input: {records}."
    else:
        yield (
            f"{ways}. The input is large, so all on a sample of {records}. A mistake that only "
            "other records bring out is not seen: to use them all, pass sample=None."
        )
    run = bench.run(PLAIN).run
    yield from (note for note in run.trace.notes if "own copy" not in note) if run else ()
