"""Collect Hadoop's verdict on each case, and list the ways in which mrlab departs from it."""

import json
from dataclasses import dataclass

from tests.hadoop import on_hadoop, on_mrlab
from tests.hadoop.case import COUNTERS, digest, read_files, write_files

RECORD = "python -m tests.hadoop.live --record"


@dataclass(frozen=True)
class Verdict:
    """What Hadoop did with one case."""

    question: str  # a digest of all that it was given
    answers: dict  # by who wrote the files that the job read
    written: dict  # the files from its own first step


def prepare(case, folder):
    """Lay out a case's files, with those that mrlab writes first. Return a digest of it all."""
    write_files(folder, case.files)
    given = {name: digest(data) for name, data in case.files.items()}
    if case.first:
        if error := on_mrlab.run(case.first, folder, "mrlab", "mrlab").get("error"):
            raise AssertionError(f"mrlab could not write the files of {folder.name}: {error}")
        if not case.bytes_vary:
            given |= {name: digest(data) for name, data in read_files(folder / "mrlab").items()}
    return digest(json.dumps([given, _hadoop_jobs(case, ".")], sort_keys=True).encode())


def _hadoop_jobs(case, folder):
    first = [on_hadoop.settings(case.first, folder, "hadoop", "hadoop")] if case.first else []
    return first + [on_hadoop.settings(case.job, folder, w, f"hadoop-{w}") for w in case.writers]


def ask_hadoop(cases, home):
    """Run named cases, each in a folder under `home`. Return Hadoop's version and its verdicts."""
    questions = {name: prepare(case, home / name) for name, case in cases.items()}
    jobs = [job for name, case in cases.items() for job in _hadoop_jobs(case, home / name)]
    version, answers = on_hadoop.run_all(jobs, home)
    answers, verdicts = iter(answers), {}
    for name, case in cases.items():
        if case.first and (error := next(answers).get("error")):
            raise AssertionError(f"Hadoop could not write the files of {name}: {error}")
        written = read_files(home / name / "hadoop") if case.first else {}
        verdicts[name] = Verdict(questions[name], dict(zip(case.writers, answers)), written)
    return version, verdicts


def replay(case, verdict, folder):
    """Compare mrlab with a recorded verdict, in an empty folder."""
    if prepare(case, folder) != verdict.question:
        raise AssertionError(f"Hadoop was asked about other files or settings. Run: {RECORD}")
    write_files(folder / "hadoop", verdict.written)
    return differences(case, verdict, folder, live=False)


def differences(case, verdict, folder, live=True):
    """Run mrlab in a prepared folder, and return a sentence for each disagreement."""
    found = []
    for writer, theirs in verdict.answers.items():
        ours = on_mrlab.run(case.job, folder, writer, f"mrlab-{writer}")
        if case.fails or "error" in ours or "error" in theirs:
            found += _failures(case, {"Hadoop": theirs, "mrlab": ours})
            continue
        if writer == "mrlab" and case.bytes_vary and not live:
            ours = theirs | {"files": ours["files"]}  # today's files may split at other places
        prefix = f"On files from {writer}: " if case.first else ""
        found += [prefix + sentence for sentence in _contrast(_facts(theirs), _facts(ours))]
    if case.first and not found:
        found += _writers_contrast(verdict, read_files(folder / "mrlab"))
    return found


def _failures(case, answers):
    for engine, answer in answers.items():
        if case.fails != ("error" in answer):
            yield f"{engine} should have failed" if case.fails else f"{engine}: {answer['error']}"


def _facts(answer):
    splits = {"map tasks": len(answer["splits"]), "split lengths": answer["splits"]}
    return splits | dict(zip(COUNTERS, answer["counters"])) | answer["own"] | answer["files"]


def _contrast(theirs, ours):
    for name in theirs | ours:
        if theirs.get(name) != ours.get(name):
            yield f"{name}: Hadoop has {theirs.get(name)}, mrlab {ours.get(name)}"


def _writers_contrast(verdict, ours):
    """Two readers that agree prove little unless the two writers stored the same pairs."""
    if sorted(verdict.written) != sorted(ours):
        yield f"Hadoop wrote {sorted(verdict.written)}, mrlab {sorted(ours)}"
    if verdict.answers["hadoop"].get("files") != verdict.answers["mrlab"].get("files"):
        yield "Hadoop gets one result from its own files, and another from mrlab's"
