import re

import pytest
from click.testing import CliRunner

import mrlab
from mrlab.classroom import ExamQuestion, exam
from mrlab.classroom.paper.ready_made import add, exam_questions, lines, mapper
from mrlab.cli import main
from mrlab.errors import JobError
from tests.browser.lab import browser_page
from tests.marking.test_downloads import GRADEBOOK

JOB = mrlab.Job(mapper, add, combiner=add, reducers=2)
OWN = """import mrlab
from mrlab.classroom import ExamQuestion

def shout(offset, line):
    yield line.upper(), len(line)

loud = ExamQuestion("<Loud>", mrlab.Job(shout, reducers=0), "words.txt", marks={"map": 1.5})
"""


def test_each_question_has_other_inputs_with_the_same_amount_of_work():
    papers = exam(exam_questions(reducers=2), 25).runs.values()
    for runs in zip(*papers):
        inputs = {str([list(task.records) for task in run.map_tasks]) for run in runs}
        sizes = {
            (
                run.counters["REDUCE_INPUT_RECORDS"],
                run.counters["REDUCE_INPUT_GROUPS"],
                len(run.output),
            )
            for run in runs
        }
        assert (len(inputs), len(sizes)) == (25, 1)
        assert all(len(task.groups) for run in runs for task in run.reduce_tasks)


def test_the_paper_has_the_marks_and_only_the_key_has_the_working(tmp_path):
    question = ExamQuestion("Pets", JOB, lambda rng: ["Cat Dog Cat", "Cat Bird"], marks={"map": 1})
    paper, key = (path.read_text("utf-8") for path in exam([question] * 2, ["Ann"]).save(tmp_path))
    for given in "Question 2 of 2. Pets", "[1 mark]", "[3 marks]", "8 marks</b> of the paper's 16":
        assert given in paper and given in key
    text = re.sub("<.*?>", "", key)
    for working in (
        "record 0: (Cat, 1) (Dog, 1) (Cat, 1)",
        "Cat → [1, 1] gives (Cat, 2)",
        "97301 % 2 = 1: Cat → [2, 1]",
        "Cat → [2, 1] gives (Cat, 3)",
    ):
        assert working in text
    assert "gives" not in paper and "(Cat, " not in paper


def test_an_exam_is_refused_if_its_variants_cannot_be_equally_hard():
    with pytest.raises(JobError, match="equally hard inputs for 15"):
        exam([ExamQuestion("Pets", JOB, mrlab.dataset("pets.txt"))], 15)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ExamQuestion("Q", mrlab.Job(mapper), lines, marks={"combine": 1}), "marks is a"),
        (lambda: ExamQuestion("Q", JOB, lines, marks={"map": -1}), "marks"),
        (lambda: ExamQuestion(JOB, JOB, lines), "its title"),
        (lambda: exam([JOB], 3), "list of ExamQuestion"),
        (lambda: exam([], 3), "number of questions"),
    ],
)
def test_bad_questions(make, words):
    with pytest.raises(JobError, match=words):
        make()


def test_the_command_takes_a_file_of_questions(tmp_path):
    (tmp_path / "mine.py").write_text(OWN, encoding="utf-8")
    (tmp_path / "words.txt").write_text("\n".join("abcdefgh"), encoding="utf-8")
    command = ["worksheets", "3", str(tmp_path), "--questions", str(tmp_path / "mine.py")]
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 0, result.output
    paper = (tmp_path / "exam.html").read_text(encoding="utf-8")
    assert paper.count("&lt;Loud&gt;") == paper.count("[1.5 marks]") == 3
    assert "line.upper()" in paper


@pytest.mark.chromium
def test_a_canvas_gradebook_gets_papers_that_print_a_question_to_a_page(tmp_path):
    (tmp_path / "grades.csv").write_text(GRADEBOOK, encoding="utf-8")
    command = ["worksheets", str(tmp_path / "grades.csv"), str(tmp_path), "--exam"]
    result = CliRunner().invoke(main, [*command, "--column", "Student", "--column", "ID"])
    assert result.exit_code == 0, result.output
    with browser_page() as page:
        for name, pages in ("exam.html", 4), ("answers.html", 3):
            page.goto((tmp_path / name).as_uri())
            names = page.locator("header b").all_inner_texts()
            assert names[::pages] == ["Lee, Ann 104", "Lee, Ann 101", "Day, Bob 007"]
            for paper in "A4", "Letter":
                assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3 * pages
