"""What the benchmarks share: interleaved timing, the bare loop, and a table of ratios."""

import gc
import time
from collections import defaultdict
from pathlib import Path

from tests.jobs import total, words


def race(contenders, repeats=5):
    """Run each function in turn, `repeats` times over, and return its best time in seconds.

    Taking turns spreads any slow spell of the machine over all of them. A result is dropped only
    after its clock has stopped.
    """
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(repeats):
        for name, function in contenders.items():
            gc.collect()
            began = time.perf_counter()
            result = function()
            best[name] = min(best[name], time.perf_counter() - began)
            del result
    return best


def report(title, seconds, baseline=None):
    """Print each time, and its ratio to the baseline's: by default the first one's."""
    base = seconds[baseline] if baseline else next(iter(seconds.values()))
    print(f"\n{title}")
    for name, taken in seconds.items():
        print(f"  {name:<44}{taken * 1000:>10,.1f} ms{taken / base:>8.2f}x", flush=True)


def lines_of(path):
    """Yield (offset, line) from a file with LF endings, as cheaply as plain Python can."""
    offset = 0
    with Path(path).open("rb") as file:
        for raw in file:
            yield offset, raw.decode("utf-8").rstrip("\n")
            offset += len(raw)


def bare_loop(mapper, reducer, records, sort_key=None):
    """The baseline: call the same functions, group in a dict, and keep nothing else."""
    groups = defaultdict(list)
    for record_key, record in records:
        for key, value in mapper(record_key, record):
            groups[key].append(value)
    return [pair for key in sorted(groups, key=sort_key) for pair in reducer(key, groups[key])]


def bare_on_file(mapper, reducer, path):
    return bare_loop(mapper, reducer, lines_of(path))


def run_for_output(job, path, **options):
    """Return the run too, so that freeing it is not timed."""
    run = job.run(path, **options)
    return run, run.output


def postings(offset, line):
    for word in line.split():
        yield word, offset


def index_entry(word, offsets):
    yield word, sorted(set(offsets))


def documents_of(offset, line):
    document, *terms = line.split()
    for term in terms:
        yield term, document


def numbers_of(offset, line):
    document, *terms = line.split()
    number = int(document)
    for term in terms:
        yield term, number


def count_distinct(term, documents):
    yield term, len(set(documents))


def input_for(mapper, path):
    """Return a text, or a copy in which each line starts with a number, if the mapper needs it."""
    if mapper not in (documents_of, numbers_of):
        return path
    numbered = path.with_name(f"numbered-{path.name}")
    with path.open() as lines:
        numbered.write_text("".join(f"{at // 20} {line}" for at, line in enumerate(lines)))
    return numbered


JOBS = {"word count": (words, total), "inverted index": (postings, index_entry)}
ALL_JOBS = JOBS | {
    "documents for each word": (numbers_of, count_distinct),
    "documents for each word, named by text": (documents_of, count_distinct),
}
