"""The jobs that a query becomes, and what a student sees of each step."""

import sqlite3
from collections import Counter
from contextlib import closing
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell

import mrlab
from mrlab.hive import HiveError, Warehouse

VIEWS = "SELECT page, age, count(*) AS n FROM visits GROUP BY page, age"
JOINED = "SELECT {} name, title FROM staff s JOIN depts d ON s.dept = d.dept"


def read(result):
    return [run.counters["MAP_INPUT_RECORDS"] for run in result.runs]


def test_a_group_by_is_one_ordinary_job(shared):
    (run,) = shared.sql(VIEWS).runs
    assert isinstance(run.job, mrlab.Job)
    assert run.output[-1] == (("shop", 32), ("shop", 32, 3))
    assert [line for _, line in run.lineage(("shop", 32)).inputs] == ["shop,32,2"] * 3


def test_each_shuffle_is_a_job_and_the_rest_ride_along(shared):
    queries = {
        "SELECT upper(name) FROM staff WHERE remote LIMIT 2": [0],
        "SELECT id FROM staff UNION ALL SELECT dept FROM depts": [0],
        f"SELECT n + 1 FROM ({VIEWS} HAVING n > 1) t": [1],
        f"{VIEWS} ORDER BY n LIMIT 2": [1, 1],
        JOINED.format("") + " GROUP BY name, title ORDER BY name": [1, 1, 1],
        JOINED.format("/*+ MAPJOIN(d) */"): [0],
    }
    assert {q: [run.job.reducers for run in shared.sql(q).runs] for q in queries} == queries


@pytest.mark.parametrize(
    ("query", "records"),
    [
        ("SELECT * FROM visits", [11]),
        ("SELECT * FROM visits WHERE day = 'mon' AND age > 30", [4]),
        ("SELECT * FROM visits WHERE day = 'mon' OR age > 30", [11]),
        ("SELECT * FROM visits WHERE shard BETWEEN 2 AND 10", [4]),
        ("SELECT * FROM visits WHERE day = 'sun'", [0]),
        ("SELECT * FROM (SELECT upper(day) AS d FROM visits) t WHERE d = 'TUE'", [7]),
        ("SELECT * FROM visits v LEFT JOIN staff s ON v.id = s.id WHERE day = 'mon'", [14]),
        ("SELECT * FROM visits v LEFT JOIN staff s ON v.id = s.id AND day = 'mon'", [21]),
    ],
)
def test_partitions_that_cannot_match_are_never_read(shared, query, records):
    assert read(shared.sql(query)) == records


def test_a_multi_table_insert_scans_once(warehouse):
    result = warehouse.sql("""
        FROM visits
        INSERT OVERWRITE TABLE tags SELECT id, page WHERE day = 'mon'
        INSERT OVERWRITE TABLE nobody SELECT age, page, 0 WHERE shard = 10 AND age > 30""")
    assert read(result) == [8]
    assert "Branch 2: nobody" in result.job_plan.text and "Shared rows" in result.logical_plan.text


def test_map_side_aggregation_is_a_switch_that_changes_only_the_cost(warehouse):
    on, off = warehouse.sql(VIEWS), warehouse.sql(f"SET hive.map.aggr = false; {VIEWS}")
    assert on.rows == off.rows
    assert "shuffled 9 pairs (11 without map-side aggregation)" in repr(on)
    assert "shuffled 11 pairs." in repr(off)


def test_set_chooses_the_numbers_of_tasks(warehouse):
    warehouse.sql("SET mapred.reduce.tasks = 3; SET mapreduce.job.maps = 2")
    runs = warehouse.sql("SELECT DISTINCT dept FROM staff ORDER BY dept").runs
    assert [(len(run.map_tasks), len(run.reduce_tasks)) for run in runs] == [(2, 3), (2, 1)]


def test_every_job_opens_in_the_explorer_and_survives_its_controls(shared):
    result = shared.sql(JOINED.format("") + " GROUP BY name, title ORDER BY name DESC")
    for number, run in enumerate(result.runs, 1):
        view = result.explore(number)
        assert view.run.output == run.output
        view.controls["reducers"].value = 3
        view.controls["mappers"].value = 3
        assert view.error is None and Counter(view.run.output) == Counter(run.output)
    with pytest.raises(mrlab.MRLabError, match="job"):
        result.explore(4)


@pytest.mark.parametrize("key", ["dept", "1"])
def test_the_jobs_pass_diagnose(shared, key):
    totals = "count(*), avg(pay), count(DISTINCT name), min(age)"
    result = shared.sql(f"SELECT {totals} FROM staff GROUP BY {key}")
    assert mrlab.diagnose(result.runs[0].job, shared.folder / "staff").ok


def test_a_map_join_from_a_grouped_subquery_and_orders_that_old_hive_refuses(shared):
    heads = "(SELECT dept, count(*) AS n FROM staff GROUP BY dept)"
    query = f"SELECT /*+ MAPJOIN(t) */ title FROM depts d JOIN {heads} t ON d.dept = t.dept"
    assert shared.sql(f"{query} ORDER BY n, title").rows == [("Labs",), ("Research",), ("Sales",)]
    busiest = "SELECT nullif(dept, 20) FROM staff GROUP BY dept ORDER BY count(*) DESC, dept DESC"
    assert shared.sql(f"{busiest} LIMIT 2").rows == [(10,), (None,)]


def test_the_steps(shared):
    result = shared.sql("SELECT s, sum(t) FROM numbers WHERE s > 1 GROUP BY s")
    assert "Where\n    >\n      s\n      1" in result.parse_tree.text
    assert result.names.values.tolist()[0] == [
        *("WHERE", "s > 1", "CAST(numbers.s AS double) > 1.0", "boolean")
    ]
    assert [line.split()[0] for line in result.logical_plan.text.splitlines()[1:]] == [
        *("Fetch", "Select", "Group", "Filter", "Scan")
    ]
    assert "key: numbers.s\n    value: numbers.t" in result.job_plan.text


def test_explain_runs_and_changes_nothing(shared):
    result = shared.sql("EXPLAIN CREATE TABLE never AS " + VIEWS)
    assert result.runs == [] and ("    Write the rows to never",) in result.rows
    assert "<img" in result._repr_html_()
    assert ("never",) not in shared.sql("SHOW TABLES").rows
    with pytest.raises(HiveError, match="ran no job"):
        result.explore()
    with pytest.raises(HiveError, match="has a plan"):
        _ = shared.sql("SHOW TABLES").job_plan


def test_a_querys_text_stays_text(shared):
    text = '<script>{0}{x}"); import os #'
    result = shared.sql(f"SELECT concat(name, '{text}') AS `<b>` FROM staff WHERE id = 1")
    assert result.rows == [("Ann" + text,)]
    assert "<script>" not in result._repr_html_() and "<b>" not in result._repr_html_()
    for picture in (result.parse_tree, result.logical_plan, result.job_plan):
        assert "<script>{0}" in "".join(ElementTree.fromstring(picture.svg).itertext())


def test_a_frame_keeps_integers_whole_beside_nulls(shared):
    frame = shared.sql("SELECT b, d, s, y, b, split(s, 'b') FROM numbers").frame
    assert " ".join(map(str, frame.dtypes)) == "Int64 Float64 string boolean Int64 object"
    assert frame.iloc[2, 0] == 2**63 - 1 and frame.iloc[5].isna().all()
    assert list(shared.sql("SELECT * FROM nobody").frame.columns) == ["id", "name", "pay"]


def test_the_cell_magic(shared):
    shell = InteractiveShell()
    shell.run_line_magic("load_ext", "mrlab.hive")
    shell.run_cell_magic("hive", "", "CREATE TABLE own AS SELECT 1 AS a")
    assert shell.run_cell_magic("hive", "", "SHOW TABLES").rows == [("own",)]
    shell.user_ns["mine"] = shared
    assert shell.run_cell_magic("hive", "", "SELECT count(*) FROM staff").rows == [(10,)]
    shell.user_ns["other"] = Warehouse()
    assert shell.run_cell_magic("hive", "other", "SHOW TABLES").rows == []
    with pytest.raises(HiveError, match="mine, other"):
        shell.run_cell_magic("hive", "", "SHOW TABLES")


FIELD = st.none() | st.integers(-1, 2)
ROWS = st.lists(st.tuples(FIELD, FIELD), max_size=6)
TEST = st.sampled_from(
    ["1 = 1", "1 = 0", "a.v > 0", "b.v > 0", "a.v IS NULL", "b.v IS NULL", "a.v < b.v", "a.v = b.v"]
)


@given(ROWS, ROWS, st.sampled_from(["INNER", "LEFT", "RIGHT", "FULL"]), TEST, TEST, TEST)
def test_moving_conditions_never_changes_what_a_join_gives(a, b, kind, on, where, outer):
    """The expected rows come from plain loops, with SQLite to judge each condition."""
    warehouse = Warehouse()
    for name, rows in {"a": a, "b": b}.items():
        warehouse.sql(f"CREATE TABLE {name} (k INT, v INT)")
        if rows:
            warehouse.sql(f"INSERT INTO {name} VALUES {str(rows)[1:-1].replace('None', 'NULL')}")
    with closing(sqlite3.connect(":memory:")) as db:

        def holds(test, left, right):
            rows = "(SELECT ? AS k, ? AS v) a, (SELECT ? AS k, ? AS v) b"
            return db.execute(f"SELECT {test} FROM {rows}", left + right).fetchone()[0]

        pairs = [(x, y) for x in a for y in b if holds(f"a.k = b.k AND {on}", x, y)]
        lefts, rights, nulls = {x for x, _ in pairs}, {y for _, y in pairs}, (None, None)
        pairs += [(x, nulls) for x in a if x not in lefts and kind in ("LEFT", "FULL")]
        pairs += [(nulls, y) for y in b if y not in rights and kind in ("RIGHT", "FULL")]
        expected = [x + y for x, y in pairs if holds(f"{where} AND {outer}", x, y)]
    query = f"SELECT * FROM a {kind} JOIN b ON a.k = b.k AND {on} WHERE {where} AND {outer}"
    assert Counter(warehouse.sql(query).rows) == Counter(expected)


def test_both_sides_of_a_join_have_their_arrows(shared):
    arrowheads = shared.sql(JOINED.format("")).job_plan.svg.count("l-8-4.5v9z")
    assert arrowheads == 2 + 2  # into the shuffle, and into the reducer
