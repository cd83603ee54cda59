"""Match the submissions to a class list, and find who handed in nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mrlab.classroom.marking.class_list import Student
from mrlab.classroom.marking.naming import letters
from mrlab.classroom.marking.submissions import Download, Submission


def with_absent(download: Download, students: Sequence[Student]) -> list[Submission]:
    """Give each submission its name from the class list, and add the students who have none."""
    named: list[Submission] = []
    present: set[Student] = set()
    has_strangers = False
    spellings = {student: _spellings(student) for student in students}
    for submission in download.submissions:
        spelt = letters(submission.name)
        by_name = [each for each in students if spelt in spellings[each]]
        by_id = [each for each in students if submission.id and each.id == submission.id]
        fitting = by_id or by_name
        if len(fitting) == 1 and fitting[0] not in present:
            present.add(fitting[0])
            number = submission.id or fitting[0].id
            named.append(replace(submission, name=fitting[0].name, id=number))
            if fitting[0] not in by_name:  # Canvas files a group's work under one member's ID
                has_strangers = True
        else:
            note = "; ".join(filter(None, [submission.note, "not on the class list"]))
            named.append(replace(submission, note=note))
            has_strangers = True
    doubt = ""
    passed_over = {letters(path.stem) for path in download.strays}
    if any(passed_over & spellings[each] for each in students if each not in present):
        doubt = "No submission has this name, but a file that was passed over has a student's."
    if has_strangers:
        doubt = "No submission has this name, but some have names that are not on the class list."
    absent = [
        Submission(each.name, each.id, doubt=doubt) for each in students if each not in present
    ]
    return named + absent


def _spellings(student: Student) -> set[str]:
    """Return what a submission of "Lee, Ann" may be called: leeann, annlee, or her ID."""
    words = [letters(word) for word in re.split(r"[\s,]+", student.name)]
    turned = {"".join(words[at:] + words[:at]) for at in range(len(words))}
    return {*turned, letters(student.id)} - {""}
