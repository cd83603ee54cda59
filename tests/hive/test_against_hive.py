"""mrlab gives the rows, column names and types that real Hive gave."""

import json
import math

import pytest

from mrlab.hive import HiveError
from mrlab.writables import Float, to_text
from tests.hive import corpus

RECORDED = corpus.recorded()
BY_LIBRARY = ("exp(", "ln(", "pow(", "log(")  # Java's and C's may differ in the last digit


def value_of(text, type_):
    """Read a field as Hive prints it."""
    if text == "NULL":
        return None
    if type_.startswith(("array", "boolean")) or type_.endswith("int"):
        return json.loads(text)
    if type_ == "float":  # before Java 19, a float may be printed with a digit more than it needs
        return float(to_text(Float(float(text))))
    return text if type_ == "string" else float(text)


def comparable(rows, statement):
    def plain(value):
        if isinstance(value, float) and math.isfinite(value):
            return float(f"{value:.14g}") if any(map(statement.count, BY_LIBRARY)) else value + 0.0
        return None if value == "NULL" else value  # Hive prints that string and a NULL alike

    shown = [repr([plain(value) for value in row]) for row in rows]
    return shown if corpus.is_ordered(statement) else sorted(shown)


def check(result, answer):
    statement = answer["sql"]
    names, types = zip(*(column.split(" ") for column in answer["columns"]))
    rows = [list(map(value_of, row.split("\t"), types)) for row in answer["rows"]]
    if statement.startswith("DESC"):
        rows = [[field.strip() for field in row] for row in rows]
    assert comparable(result.rows, statement) == comparable(rows, statement), statement
    assert result.types == list(types), statement
    for ours, theirs in zip(result.columns, names, strict=True):
        assert ours == theirs or ours.startswith("_c")  # Hive names CAST(x AS INT) x, at times


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case[0]["sql"][:70])
def test_the_answer_is_real_hives(case, shared, monkeypatch):
    monkeypatch.chdir(corpus.HERE)
    for answer in case:
        if answer.get("refused"):
            with pytest.raises(HiveError) as caught:
                shared.sql(answer["sql"])
            assert caught.value.line is not None
            continue
        result = shared.sql(answer["sql"])
        if "rows" in answer:
            check(result, answer)


def test_every_case_is_recorded_and_hive_refused_only_the_mistakes():
    assert [[answer["sql"] for answer in case] for case in RECORDED] == corpus.CASES
    answers = [answer for case in RECORDED for answer in case]
    assert [[a["sql"]] for a in answers if a.get("refused")] == corpus.cases("mistakes")
    assert sum("rows" in answer for answer in answers) > 150


@pytest.mark.java
@pytest.mark.pyspark
def test_real_hive_still_gives_a_sample_of_the_recorded_answers():
    assert corpus.ask(corpus.CASES[::25]) == RECORDED[::25]
