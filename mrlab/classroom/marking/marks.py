"""One mark, and the rule that settles it when a submission can be read in more than one way.

A 0 means that mrlab found the student's answer, ran it and saw it fail, or that nothing was handed
in. Whatever is in doubt is "Not marked", with the reason.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mrlab.classroom.exercises.verdicts import (
    CORRECT,
    NOT_ATTEMPTED,
    NOT_MARKED,
    NOT_YET,
    Verdict,
)

_REASON_START, _REASON_END = 300, 450  # the characters that are kept of a long reason


@dataclass(frozen=True)
class Mark:
    """A verdict as plain data. The score is None if the answer is not marked."""

    status: str
    score: float | None
    headline: str
    mistake: str = ""
    hint: str = ""
    costs: dict[str, int] = field(default_factory=dict)
    html: str = ""
    answer: str = ""  # what was marked, such as "`job` in src/wc.py"

    @classmethod
    def of(cls, verdict: Verdict) -> "Mark":
        """Keep what the reports need."""
        if verdict.obstacle:
            details = dict(verdict.view.paragraphs).get("error", "")
            return not_marked(f"{verdict.obstacle} {details.removeprefix(verdict.obstacle)}")
        return cls(
            verdict.status,
            verdict.score,
            verdict.headline,
            str(verdict.mistake),
            verdict.hint,
            dict(verdict.costs),
            verdict.html(),
        )

    @property
    def is_correct(self) -> bool:
        """Whether it earns all the points."""
        return self.status == CORRECT

    @property
    def is_blank(self) -> bool:
        """Whether there is no work in it."""
        return self.status == NOT_ATTEMPTED


def not_marked(reason: str) -> Mark:
    """Return the mark of an answer that a person must look at."""
    words = [word for word in reason.split() if word.strip("^~")]  # less a traceback's underlining
    text = " ".join(words)
    if len(text) > _REASON_START + _REASON_END:  # an error's cause and its remedy come last
        text = f"{text[:_REASON_START]} … {text[-_REASON_END:]}"
    return Mark(NOT_MARKED, None, text)


def failed(headline: str, mistake: str, *paragraphs: tuple[str, str]) -> Mark:
    """Return the 0 of an answer that was seen to fail."""
    return Mark.of(Verdict.of(NOT_YET, headline, *paragraphs, mistake=mistake))


def not_attempted(headline: str) -> Mark:
    """Return the 0 of a blank, or of a student who handed in nothing."""
    return Mark.of(Verdict.of(NOT_ATTEMPTED, headline, mistake="not attempted"))


@dataclass(frozen=True)
class Reading:
    """One thing in a submission that may be the answer to an exercise, and the mark it earns."""

    mark: Mark
    is_named: bool = False  # whether the student named it for this exercise
    doubt: str = ""  # why it may not be the answer as the student meant it
    has_rivals: bool = False  # whether its file has more jobs than there are exercises for them
    is_answer: bool = True  # false if, once loaded, it proved to be none
    needs_rerun: bool = False  # whether an answer that ran beside it may have caused its mark


def settle(readings: Sequence[Reading], problems: Sequence[str] = ()) -> Mark:
    """Return an exercise's mark. `problems` say which parts of the submission could not be read."""
    answers = [each for each in readings if each.is_answer]
    if not answers:
        return not_marked(" ".join([*problems, readings[0].mark.headline]))
    if right := [each for each in answers if each.mark.is_correct]:
        # Handing in several attempts, without saying which counts, must not earn the best of them.
        is_contested = all(each.has_rivals for each in right)
        answers = [each for each in answers if _counts_beside_a_right_answer(each, is_contested)]
    meant = [each for each in answers if each.is_named] or answers
    mark = meant[0].mark
    if all(each.mark.is_correct for each in meant):
        return mark
    doubts = [*problems, *(each.doubt for each in meant if each.doubt)]
    if _disagree(meant, answers):
        results = "; ".join(f"{each.mark.answer} {_outcome(each.mark)}" for each in answers)
        unclear = not_marked(f"It is not clear which is the answer: {results}.")
        return replace(unclear, answer=" or ".join(each.mark.answer for each in answers))
    if doubts and mark.score is not None:
        reason = f"{doubts[0]} As it was read, {mark.answer} {_outcome(mark)}: {mark.headline}"
        return replace(not_marked(reason), answer=mark.answer)
    return mark


def _counts_beside_a_right_answer(reading: Reading, is_contested: bool) -> bool:
    """A wrong guess, a blank, or a file that could not be run does not put it in doubt."""
    mark = reading.mark
    if mark.is_correct:
        return True
    if mark.is_blank or mark.score is None:
        return False
    return is_contested or not reading.doubt


def _disagree(meant: Sequence[Reading], answers: Sequence[Reading]) -> bool:
    score = meant[0].mark.score
    if any(each.mark.score != score for each in meant):
        return True
    if score is None:
        return False
    if any(_may_beat(each, score) for each in answers):
        return True
    # Jobs that each fail in their own way may be the steps of one right answer.
    return score == 0 and len({each.mark.html for each in meant}) > 1


def _may_beat(reading: Reading, score: float) -> bool:
    if reading.mark.score is None:
        return not reading.doubt
    return reading.mark.score > score


def _outcome(mark: Mark) -> str:
    if mark.score is None:
        return f"is not marked ({mark.headline.rstrip('.')})"
    return f"would earn {mark.score:.0%}"
