import pytest

import mrlab
from tests.diagnosis.right_jobs import RIGHT
from tests.diagnosis.wrong_jobs import WRONG


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_job_is_left_alone(name):
    report = mrlab.diagnose(*RIGHT[name])
    assert report.ok, report


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_job_gets_its_own_cause_on_a_few_records(name):
    job, source, kinds, words = WRONG[name]
    report = mrlab.diagnose(job, source)
    mistakes = [finding for finding in report.findings if not finding.is_advice]
    assert not report.ok
    assert [finding.kind for finding in mistakes] == kinds.split(), report
    assert words in " ".join(str(report).split()), report
    assert all(1 <= len(finding.inputs) <= 4 for finding in mistakes), report


def test_a_flag_for_the_header_gets_advice_on_headers():
    seen = []

    def mapper(offset, line):
        if seen:
            yield line, 1
        seen.append(line)

    [finding] = mrlab.diagnose(mrlab.Job(mapper), ["name", "a", "b", "c"]).findings
    assert "To skip a header" in finding.fix
