"""The switches of the test suite itself: a check that cannot fail would prove nothing."""

NEEDS_JAVA = "import pytest\n@pytest.mark.java\ndef test_hadoop(): pass\n"
NEEDS_A_MODULE = "import pytest\npytest.importorskip('not_installed')\n"
MANUAL = "```python\n>>> open('litter.txt', 'x').close()\n>>> 1 + 1\n{}\n```\n"


def test_a_missing_tool_skips_with_a_reason(run_pytest):
    output = run_pytest({"test_a.py": NEEDS_JAVA})
    assert "needs java: install a JDK" in output
    assert "1 skipped" in output


def test_no_skips_fails_a_skipped_test_and_a_skipped_module(run_pytest):
    files = {"test_a.py": NEEDS_JAVA, "test_b.py": NEEDS_A_MODULE}
    output = run_pytest(files, "--no-skips", "--continue-on-collection-errors")
    assert "allows no skip. Skipped: needs java" in output
    assert "allows no skip. Skipped: could not import" in output
    assert "skipped" not in output.splitlines()[-1]


def test_markdown_examples_are_checked_in_a_scratch_folder(run_pytest, tmp_path):
    output = run_pytest({"right.md": MANUAL.format(2), "wrong.md": MANUAL.format(3)})
    assert "FAILED wrong.md" in output
    assert "1 failed, 1 passed" in output
    assert not (tmp_path / "litter.txt").exists()
