"""Downloads from Canvas, Moodle and Blackboard, their gradebooks, and the archives in them."""

import tarfile
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrlab.classroom.marking import archives
from mrlab.classroom.marking.archives import Allowance
from mrlab.classroom.marking.attendance import with_absent
from mrlab.classroom.marking.class_list import Student, read_class
from mrlab.classroom.marking.submissions import Download, Submission, read_download
from mrlab.errors import InputError
from tests.marking.submissions import EXERCISE, JOB, mark, tarred, total, write, zipped

RECEIPT = """Name: Ann Lee (a_lee)
Assignment: Week_1
Submission Field:
There is no student submission text data for this assignment.

Files:
\tOriginal filename: word count.py
\tFilename: Week_1_a_lee_attempt_2026-10-06-09-00-00_word20count.py
"""
DOWNLOADS = {
    "Canvas": (
        {
            "lee_104_5004_mapper.py": "",
            "lee_104_5005_reducer-1.py": "",
            "lee_LATE_101_5001_word_count.py": "",
            "o_day_7_text.html": "",
            "by email.py": "",
            "brief.pdf": "",
        },
        {
            "lee (104)": ["mapper.py", "reducer.py"],
            "lee (101)": ["word_count.py"],
            "o_day (7)": ["text.html"],
            "by email": ["by email.py"],
        },
    ),
    "Moodle": (
        {
            "Ann Lee_31_assignsubmission_file/wc.zip": zipped({"src\\wc.py": ""}),
            "Ann Lee_31_assignsubmission_onlinetext/onlinetext.html": "",
            "Zoë Day_32_assignsubmission_file_/wc.py": "",
            "Cy Fox_33_assignsubmission_file_word_count.py": "",
            "index.html": "",
        },
        {
            "Ann Lee (31)": ["onlinetext.html", "wc/src/wc.py", "wc.zip"],
            "Zoë Day (32)": ["wc.py"],
            "Cy Fox (33)": ["word_count.py"],
        },
    ),
    "Blackboard": (
        {
            "Week_1_a_lee_attempt_2026-10-05-14-30-00.txt": RECEIPT,
            "Week_1_a_lee_attempt_2026-10-05-14-30-00_first.py": "",
            "Week_1_a_lee_attempt_2026-10-06-09-00-00.txt": RECEIPT,
            "Week_1_a_lee_attempt_2026-10-06-09-00-00_word20count.py": "",
            "Week_1_b_day_attempt_2026-10-05-14-31-00_wc.py": "",
        },
        {"Ann Lee (a_lee)": ["word count.py"], "b_day": ["wc.py"]},
    ),
    "": (
        {
            "hw_1_2_ann.py": "",
            "hw_1_2_bob.py": "",
            "Cy.zip": zipped({}),
            "cy.py": "",
            "receipt.txt": "",
        },
        {
            "hw_1_2_ann": ["hw_1_2_ann.py"],
            "hw_1_2_bob": ["hw_1_2_bob.py"],
            "Cy.zip": ["Cy.zip"],
            "cy.py": ["cy.py"],
        },
    ),
}


@pytest.mark.parametrize("form", ["folder", "zip", "zipped folder", "zip in a folder"])
@pytest.mark.parametrize("source", DOWNLOADS)
def test_a_download_is_sorted_by_student(tmp_path, source, form):
    files, students = DOWNLOADS[source]
    prefix = "submissions/" if form == "zipped folder" else ""
    write(tmp_path, {"in": {"all.zip": zipped({prefix + n: text for n, text in files.items()})}})
    path = tmp_path / "in" / "all.zip"
    if form == "folder":
        archives.unpack(path, path := tmp_path / "unzipped", Allowance(1, 100))
    elif form == "zip in a folder":
        path = path.parent
        students = students if source else {"all": ["all/Cy.zip"]}  # one student, for all we know
    download = read_download(path, tmp_path)
    assert download.source == source
    assert {each.label for each in download.submissions} == students.keys()
    for each in download.submissions:
        folder = tmp_path / "work" / each.label
        assert each.unpack(folder) == []
        found = [file.relative_to(folder).as_posix() for file in archives.files_in(folder)]
        assert found == students[each.label] or each.label == "all"


GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,4.00,(read only)
"Lee, Ann",104,s1,alee,Big Data,,0
"Lee, Ann",101,s2,alee2,Big Data,,0
"Day, Bob",007,s3,bday,Big Data,,0
"Student, Test",999,,ab12,Big Data,,0
"""


@pytest.mark.parametrize(
    ("text", "students"),
    [
        (GRADEBOOK, [("Lee, Ann", "104"), ("Lee, Ann", "101"), ("Day, Bob", "007")]),
        ("Identifier,Full name,Status\nParticipant 31,Ann Lee,Submitted\n", [("Ann Lee", "31")]),
        ("Last Name,First Name,Username,Student ID\nLee,Ann,a_lee,5\n", [("Ann Lee", "a_lee")]),
    ],
)
def test_a_gradebook_is_a_class_list(tmp_path, text, students):
    write(tmp_path, {"grades.csv": text})
    assert read_class(tmp_path / "grades.csv") == [Student(*each) for each in students]


def test_grades_keep_the_id_and_those_who_handed_in_nothing_get_0(tmp_path):
    write(tmp_path, {"grades.csv": GRADEBOOK.replace('"Lee, Ann",101', '"Fox, Cy",101')})
    files = {"leeann_104_5004_wc.py": JOB, "foxcy_LATE_101_5001_wc.py": JOB}
    done, rows = mark(tmp_path, files, EXERCISE, "--class-list", "grades.csv")
    assert {name: (row["id"], total(row), row["note"]) for name, row in rows.items()} == {
        "Lee, Ann": ("104", 4, ""),
        "Fox, Cy": ("101", 4, "late"),
        "Day, Bob": ("007", 0, ""),
    }
    assert done.returncode == 0 and "2 students in a download from Canvas" in done.stdout


@pytest.mark.parametrize("stranger", [Submission("bobby"), Submission("team3", "104")])
def test_nobody_is_absent_for_sure_while_a_submission_fits_no_name(stranger):
    students = [Student("Lee, Ann", "104"), Student("Day, Bob", "7")]
    *_, bob = with_absent(Download("", [stranger], []), students)
    assert bob.name == "Day, Bob" and "not on the class list" in bob.doubt


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"a": "0" * 2**21}), "more than 1 MB"),
        (tarred({"a": "0" * 2**21}), "more than 1 MB"),
        (zipped(dict.fromkeys("abcd", "")), "more than 3 files"),
        (tarred({"a": "text" * 999})[:-40], "damaged"),
        (tarred({".git/a": "0" * 2**25}), "more than 10 MB"),
        (zipped({"a/" * 60 + "b": ""}), "50 folders deep"),
        (b"Rar!", "neither a zip file nor a tar file"),
    ],
    ids=["zip size", "tar size", "files", "cut short", "clutter", "deep", "rar"],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, data, words):
    write(tmp_path, {"a.zip": data})
    with pytest.raises(InputError, match=words):
        archives.unpack(tmp_path / "a.zip", tmp_path / "a", Allowance(1, 3))


def test_archives_are_opened_only_three_deep(tmp_path):
    data = zipped({"wc.py": ""})
    for _ in range(3):
        data = zipped({"a.zip": data})
    write(tmp_path, {"a.zip": data})
    [problem] = archives.unpack_all(tmp_path, Allowance(1, 10))
    assert "inside 3 other archives" in problem


def test_a_link_in_an_archive_is_left_out(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("link/wc.py"))
    archives.unpack(tmp_path / "a.tar", tmp_path / "a", Allowance(1, 10))
    assert (tmp_path / "a" / "link" / "wc.py").exists() and not (tmp_path / "wc.py").exists()


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", "a", " "]), min_size=1, max_size=6))
def test_no_path_in_an_archive_leads_out_of_its_folder(pieces):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        inner = root / "1" / "2" / "3" / "inner"
        write(root, {"a.zip": zipped({"".join(pieces): "text"})})
        try:
            archives.unpack(root / "a.zip", inner, Allowance(1, 10))
        except InputError as error:
            assert "leads out" in str(error)
        written = [path for path in root.rglob("*") if path.is_file() and path.name != "a.zip"]
        assert all(path.is_relative_to(inner) for path in written)


def test_an_archive_that_the_lecturer_opened_is_no_second_student(tmp_path):
    files = {"lee_104_5004_wc.zip": zipped({"wc.py": ""}), "lee_104_5004_wc": {"wc.py": ""}}
    write(tmp_path / "class", files)
    download = read_download(tmp_path / "class", tmp_path)
    assert [student.label for student in download.submissions] == ["lee (104)"]
    assert [path.name for path in download.strays] == ["lee_104_5004_wc"]
