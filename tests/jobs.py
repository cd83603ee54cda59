"""Small jobs that many tests share."""

import mrlab


def words(offset, line):
    for word in line.split():
        yield word, 1


def total(key, numbers):
    yield key, sum(numbers)


def gather(key, values):
    yield key, list(values)


WORD_COUNT = mrlab.Job(words, total)
PETS = ["Cat Dog", "Cat Pig Bird"]


def failure(job, source=PETS, **options):
    """Return the error that a run must raise."""
    try:
        job.run(source, **options)
    except mrlab.MRLabError as error:
        return error
    raise AssertionError("The job ran without an error.")
