import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

import mrlab
from mrlab.classroom import worksheets
from mrlab.classroom.marking.class_list import read_class
from mrlab.classroom.paper.ready_made import add, lines, mapper
from mrlab.cli import main
from mrlab.errors import JobError, OutputError
from tests.browser.lab import browser_page

JOB = mrlab.Job(mapper, add, combiner=add, reducers=2)
PETS = mrlab.dataset("pets.txt")


def inputs(sheets):
    return {
        name: tuple(line for task in run.map_tasks for _, line in task.records)
        for name, run in sheets.runs.items()
    }


def texts(sheets, folder):
    return [path.read_text(encoding="utf-8") for path in sheets.save(folder)]


def test_everyone_gets_another_input_and_the_same_one_again():
    drawn = inputs(worksheets(JOB, lines, 15))
    assert len(set(drawn.values())) == 15
    assert drawn == inputs(worksheets(JOB, lines, 15)) != inputs(worksheets(JOB, lines, 15, seed=1))


@pytest.mark.parametrize("reducers", [2, 4])
def test_every_sheet_is_as_hard_as_the_others_and_no_step_is_idle(reducers):
    runs = worksheets(JOB.replace(reducers=reducers), lines, 40).runs.values()
    counted = "MAP_OUTPUT_RECORDS", "COMBINE_OUTPUT_RECORDS", "REDUCE_INPUT_GROUPS"
    [(mapped, combined, keys)] = {tuple(run.counters[name] for name in counted) for run in runs}
    assert mapped > combined > keys
    assert all(part for run in runs for part in run.parts)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_source_gives_a_large_class_equal_sheets_in_other_orders(seed):
    job = mrlab.Job(mrlab.library.token_count, mrlab.library.total, reducers=2)
    with pytest.warns(UserWarning, match="for 40 students, so .* in another order"):
        runs = worksheets(job, PETS, 40, records=4, mappers=2, seed=seed).runs.values()
    assert len({(run.counters["MAP_OUTPUT_RECORDS"], len(run.output)) for run in runs}) == 1
    dealt = [[task.split.contents() for task in run.map_tasks] for run in runs]
    assert len({str([line for split in each for _, line in split]) for each in dealt}) == 40


def test_sheets_are_repeated_when_no_other_order_is_left():
    with pytest.warns(UserWarning, match="only 2 equally hard inputs .* the same order"):
        sheets = worksheets(JOB, ["a a", "b b"], 5, records=1, mappers=1)
    first, second, third, *_ = [run.output for run in sheets.runs.values()]
    assert first == third != second


def test_a_late_student_changes_nobody_elses_sheet():
    before = inputs(worksheets(JOB, lines, ["Ann", "Cy"]))
    assert before.items() < inputs(worksheets(JOB, lines, ["Ann", "Bob", "Cy"])).items()


def test_only_the_key_has_the_answers(tmp_path):
    sheets = worksheets(JOB, lambda rng: ["Cat Dog", "Cat Pig Bird"], ["<b>Ann</b>"])
    blank, key = texts(sheets, tmp_path)
    for given in "&lt;b&gt;Ann", "yield word, sum(counts)", "Cat: 97301", "Cat Pig Bird":
        assert given in blank and given in key
    for answer in "Cat → [1, 1]", "(Cat, 2)", "(Bird, 1)", "97301 % 2 = 1":
        assert answer in key and answer not in blank


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (mrlab.Job(mapper, reducers=0), "0 reducers"),
        (JOB.replace(partitioner=mrlab.partitioners.ranges(["d"])), "dog: 1"),
        (JOB.replace(partitioner=lambda word, _, n: len(word) % n), "len(word) % n"),
    ],
)
def test_a_sheet_says_all_that_is_needed_to_place_a_key(job, words, tmp_path):
    assert words in texts(worksheets(job, PETS, 2), tmp_path)[0]


def test_an_earlier_key_is_never_overwritten(tmp_path):
    (tmp_path / "answers.html").write_text("last week's", encoding="utf-8")
    with pytest.raises(OutputError, match="already exists"):
        worksheets(JOB, PETS, 1).save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["answers.html"]


@pytest.mark.parametrize(
    ("source", "students", "options", "words"),
    [
        (["a " * 30], 1, {"records": 1}, "shorter"),
        (PETS, ["Ann", "Ann"], {}, "Two students"),
        (PETS, "Ann", {}, "list of names"),
        (PETS, 1, {"records": 7}, "from 1 to 6"),
        (lines, 1, {"records": 2}, "leave out"),
    ],
)
def test_bad_requests(source, students, options, words):
    with pytest.raises(JobError, match=words):
        worksheets(JOB, source, students, **options)


@pytest.mark.chromium
def test_the_command_prints_a_page_for_each_student(tmp_path):
    names = tmp_path / "names.txt"
    names.write_text("Zoë\r\n\r\nBob\r\nCy\r\n", encoding="utf-8-sig")
    result = CliRunner().invoke(main, ["worksheets", str(names), str(tmp_path), "--combiner"])
    assert result.exit_code == 0, result.output
    with browser_page() as page:
        for name, paper in ("worksheets.html", "Letter"), ("answers.html", "A4"):
            page.goto((tmp_path / name).as_uri())
            assert page.locator("header b").all_inner_texts() == ["Zoë", "Bob", "Cy"]
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3


@pytest.mark.chromium
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_a_key_that_runs_on_to_a_second_page_has_the_name_on_both(tmp_path):
    def long_lines(rng):
        return [" ".join(rng.choices(["ant" * 8, "bee" * 8, "cat" * 8], k=2)) for _ in range(12)]

    worksheets(JOB, long_lines, ["Ann", "Bob"], mappers=4).save(tmp_path)
    with browser_page() as page:
        page.goto((tmp_path / "answers.html").as_uri())
        page.pdf(path=tmp_path / "key.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", tmp_path / "key.pdf", "-"], encoding="utf-8")
    names = [re.findall("Ann|Bob", each) for each in text.split("\f")[:-1]]
    assert names == [["Ann"], ["Ann"], ["Bob"], ["Bob"]]


@pytest.mark.parametrize(
    ("file", "text", "encoding"),
    [
        ("a.csv", "Name,Email\r\nZoë Lee,z@x.edu\r\nBob Day,b@x.edu\r\n,\r\n", "utf-8-sig"),
        ("a.csv", "ID;Surname;First name\n007;Lee;Zoë\n008;Day;Bob\n", "cp1252"),
        ("a.txt", "Student\tMark\r\nZoë Lee\t1\r\nBob Day\t\r\n", "utf-16"),
        ("a.csv", 'Big Data 2027,\n\n"Full name",Group\nZoë Lee,1\n"Bob Day",2\n', "utf-8"),
        ("a.csv", "Name\nZoë Lee\nBob Day\n", "utf-8"),
        ("a.csv", '"Zoë Lee"\nBob Day\n', "utf-8"),
        ("a.txt", " Zoë Lee\n\nBob Day", "utf-8"),
    ],
)
def test_a_class_list_gives_the_same_names_however_it_was_saved(tmp_path, file, text, encoding):
    (tmp_path / file).write_bytes(text.encode(encoding))
    stated = "utf-8" if encoding == "utf-8-sig" else encoding
    assert [each.name for each in read_class(tmp_path / file, encoding=stated)] == [
        "Zoë Lee",
        "Bob Day",
    ]


@pytest.mark.parametrize(
    ("data", "words", "options"),
    [
        ("Name,Email\nZoë,z@x.edu\n".encode("cp1252"), "--encoding cp1252", "--encoding cp1252"),
        ("Name\nZoë\n".encode("utf-16"), "--encoding utf-16", "--encoding utf-16"),
        (b"Nom,Groupe\nAnn,1\n", "--column", "--column nom"),
        (b"Name,ID\nWei,1\nWei,2\n", "a second column", "--column Name --column ID"),
        (b"Name,ID\nWei,1\n,2\n", "line 3 has no name", "--column ID"),
    ],
)
def test_a_doubtful_class_list_is_refused_until_an_option_settles_it(
    tmp_path, data, words, options
):
    (tmp_path / "class.csv").write_bytes(data)
    command = ["worksheets", str(tmp_path / "class.csv"), str(tmp_path / "out")]
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 1 and words in refused.output
    assert "mrlab.inputs" not in refused.output and "errors=" not in refused.output
    assert CliRunner().invoke(main, command + options.split()).exit_code == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Name,Email\nAnn,a\nSmith, John,j\nCy,c\n", "put quotes around"),
        ('Name,Email\nAnn,a\n"Bob,b\nCy,c\n', "line 3 has a quote that is not closed"),
        ("Name,Name\nAnn,a\n", "two columns called 'Name'"),
        ("Name;Email,Group\nAnn;a,1\n", "save it as CSV"),
        ("Name,Email\n", "class.csv names no students"),
    ],
)
def test_a_faulty_class_list_gets_no_advice_that_needs_python(tmp_path, text, words):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    refused = CliRunner().invoke(main, ["worksheets", str(tmp_path / "class.csv"), str(tmp_path)])
    assert refused.exit_code == 1 and words in refused.output
    assert "=" not in refused.output
