import random
import sys
from collections import Counter
from dataclasses import dataclass
from operator import not_

import psutil
import pytest

import mrlab
from mrlab import Chain, Job, Loop
from mrlab.classroom import Budget, Exercise, Question, seal
from mrlab.classroom.exercises.verdicts import AnswerError
from mrlab.errors import JobError
from mrlab.library import inverse
from tests.diagnosis import parts as p
from tests.diagnosis import wrong_jobs as w

LINES = ["the cat sat", "the dog", "a cat"]
COUNT = Job(p.words, p.add)


def counts(lines):
    return Counter(" ".join(lines).split())


def means(lines):
    rows = [line.split() for line in lines]
    names = Counter(name for name, _ in rows)
    return {name: sum(float(m) for n, m in rows if n == name) / k for name, k in names.items()}


def words(**options):
    return Exercise("Words", [LINES], counts, **options)


def said(exercise, answer):
    return " ".join(str(exercise.judge(answer)).split())


@pytest.mark.parametrize(
    "job",
    [
        COUNT,
        COUNT.replace(combiner=p.add, reducers=3),
        Job(p.WordTotals, p.add),
        Job(p.words, lambda word, ones: [(word, float(sum(ones)))]),
        COUNT.replace(partitioner=lambda word, _, n: {2: len(word) % 2}[n], reducers=2),
        Chain(COUNT.replace(reducers=2), Job(None, p.add)),
    ],
)
def test_every_valid_answer_is_accepted(job):
    assert words().judge(job), said(words(), job)


def test_the_smallest_failing_case_is_shown_beside_the_run_that_was_right():
    verdict = Exercise("Mean", [p.MARKS], means).judge(Job(w.LocalMeans, p.mean))
    assert str(verdict).startswith(
        "Not yet: Right with 1 map task, but not with 2 map tasks. "
        "Key 'ann': expected ≈41.6667, got 42.5."
    )
    assert len(verdict.view.records) == 3
    assert "ann -> [40.0, 45.0]" in str(verdict)


@pytest.mark.parametrize(
    ("job", "sentence"),
    [
        (Job(p.words), "expected 1 pair, got 2"),
        (Job(p.words, w.shouting), "is missing from your result. It has"),
        (Job(lambda k, v: [*p.words(k, v), ("", 1)], p.add), "should not be in the result"),
        (Job(p.words, lambda k, v: None), "emits nothing"),
        (Job(p.words, lambda k, v: [(k, str(sum(v)))]), "expected 1, got '1'"),
        (Job(p.marks), "Your mapper fails on this input"),
        (Job(p.words, p.count, combiner=p.add), "Right without the combiner, but not when"),
        (Job(w.new_words, p.add), "Key"),
        (COUNT.replace(partitioner=w.round_robin, reducers=2), "Right with 1 reducer"),
        (COUNT.replace(partitioner=lambda k, v, n: 2, reducers=2), "illegal partition"),
        (COUNT.replace(partitioner=lambda k, v, n: hash(k) % n, reducers=2), "hash()"),
        (Chain(COUNT, Job(inverse)), "is missing"),
        (p.words, "takes a job"),
        (None, "takes a job"),
    ],
)
def test_wrong_answers(job, sentence):
    assert said(words(), job).startswith("Not yet") and sentence in said(words(), job)


def test_an_answer_that_counts_on_the_order_of_values():
    lowest = Exercise("Lowest", [[("a", 1), ("a", 2)]], lambda pairs: [min(pairs)])
    assert "not with the values in another order" in said(lowest, Job(None, w.first))


def unwritten(offset, line):
    raise NotImplementedError


@pytest.mark.parametrize("answer", [..., (p.words, ...), Job(unwritten)])
def test_a_blank_is_not_attempted(answer):
    assert words().judge(answer).status == "Not attempted"


def test_the_first_hint_that_fits_is_given_and_one_that_fails_is_passed_over():
    hints = {"Crashes.": lambda case: 1 / 0, "Fits.": lambda case: case.got, "Also.": bool}
    assert said(words(hints=hints, hint="Else."), Job(p.words)).endswith("hint Fits.")
    assert said(words(hint="Else."), Job(p.words)).endswith("hint Else.")


def test_a_budget_covers_a_whole_chain_and_fails_one_key_for_everything():
    book = mrlab.corpus(400)
    one_key = Job(lambda k, line: [(0, line)], lambda k, lines: counts(lines).items())
    spread = words(budget=Budget(book, load=30, reducers=4), rules={"Never.": bool})
    assert "too many pairs at the busiest reducer" in said(spread, one_key)
    cheap = words(budget=Budget(book, shuffled=400, mapped=400, shuffled_bytes=9000))
    assert cheap.judge(COUNT)
    assert "too many pairs mapped" in said(cheap, Chain(COUNT, Job()))


def test_the_cost_of_a_chain_names_the_reducers_of_its_first_shuffle():
    chain = Chain(Job(p.words, reducers=0), Job(reducer=p.add, reducers=3))
    assert "and 3 reducers" in said(words(budget=Budget(["a b"] * 4, shuffled=8)), chain)


def test_order_can_count():
    ranked = Exercise("Sort", [[(2, "b"), (1, "a"), (4, "c")]], sorted, ordered=True)
    assert ranked.judge(Job(partitioner=mrlab.partitioners.ranges([3]), reducers=2))
    assert "comes where" in said(ranked, Job(reducers=2))


def test_lists_pass_for_files_and_shrinking_keeps_an_input_valid():
    def by_file(offset, line, context):
        yield from (p.tag_name if context.input_file.stem == "names" else p.tag_order)(0, line)

    def joined(data):
        names = dict(line.split(",") for line in data.files["names.csv"])
        return [(names[line[0]], line[2:]) for line in data.files["orders.csv"]]

    join = Exercise("Join", [{"names.csv": p.NAMES, "orders.csv": p.ORDERS}], joined)
    assert join.judge(Job(by_file, p.join))
    assert len(Job(by_file, p.join).run(join.example).output) == 5
    records = join.judge(Job(by_file, p.join_name_first)).view.records
    assert [record.file.name for record in records] == ["names.csv", "orders.csv"]


def test_a_loop_that_never_settles():
    def halve(name, n, context):
        context.count("loop", "large", int(n > 3))
        yield name, n // 2

    ones = Exercise("Halve", [[("n", 20)]], lambda pairs: {"n": 1})
    assert ones.judge(Loop(Job(halve), until=("loop", "large")))
    assert "had not finished" in said(ones, Loop(Job(halve), until=lambda run: False))


def test_an_answer_that_the_exercise_runs_in_its_own_way():
    rows = Exercise(
        "Rows", [LINES], lambda lines: [(x, len(x), 0) for x in lines], run=lambda f, x: map(f, x)
    )
    assert rows.judge(lambda line: (line, len(line), 0))
    assert "Expected (the cat sat, 11, 0), got" in said(rows, lambda line: (line, 0, 0))
    made = Exercise("Made", [LINES], counts, run=lambda function, lines: function(lines))
    for exercise in made, rows:
        text = said(exercise, lambda _: 1 / 0)  # which quotes this line, so it has no assert
        assert "error Your answer raised ZeroDivisionError" in text


def spin(offset, line):
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


@pytest.mark.parametrize("mapper", [spin, [sys.executable, "-c", "while True: pass"]])
def test_an_answer_that_never_ends_is_stopped(mapper):
    before = psutil.Process().children()
    job = Job(mrlab.Script(mapper) if isinstance(mapper, list) else mapper)
    assert "stopped after 0.3 seconds" in said(words(seconds=0.3), job)
    assert psutil.Process().children() == before
    assert words().judge(COUNT)


def test_check_raises_only_under_nbgrader_and_require_always(monkeypatch, capsys):
    words().check(Job())
    assert capsys.readouterr().out.startswith("Not yet")
    with pytest.raises(AnswerError):
        words().on(["b b"]).require(Job(p.words))
    words().on(["b"]).require(Job(p.words))
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    for answer in Job(), ...:
        with pytest.raises(AnswerError):
            words().check(answer)


def test_a_question_holds_no_readable_answer():
    question = Question("Maps", seal(3072), hints={"Gigabytes.": lambda n: n == 3}, hint="Divide.")
    assert question.judge(3072.0) and not question.judge("3072")
    assert said(question, 3).endswith("Gigabytes.") and said(question, [3]).endswith("Divide.")
    assert Question("Few", lambda n: n < 5).judge(4) and not Question("Few", abs).judge("x")
    assert seal({"A ", "b"}) == seal({"b", "a"}) != seal(["a", "b"])


@pytest.mark.parametrize(
    ("make", "sentence"),
    [
        (lambda: Question("Maps", 3072), "do not write the answer"),
        (lambda: Exercise("Words", LINES[0], counts), "list of sources"),
        (lambda: Exercise("Words", [[]], counts), "no records"),
        (lambda: Exercise("Words", [LINES, LINES], {"the": 2}), "one input only"),
        (lambda: words(hints=["Look."]), "hints is a dict"),
        (lambda: words(run=print, reducers=[2]), "leave out"),
        (lambda: Budget(LINES), "at least one"),
        (lambda: words(budget=20), "budget is a Budget"),
        (lambda: Exercise("Words", [LINES], lambda lines: None).judge(COUNT), "pairs, not None"),
        (lambda: Exercise("Lines", [LINES], len).judge(COUNT), "pairs, not 3"),
    ],
)
def test_a_lecturers_slips(make, sentence):
    with pytest.raises(JobError, match=sentence):
        make()


def test_a_misspelt_name_in_a_rule_or_a_question_is_not_blamed_on_the_answer():
    for slip in (lambda case: case.values_hold), (lambda case: eval("misspelt")):
        with pytest.raises((AttributeError, NameError)):
            words(rules={"Rule.": slip}).judge(COUNT)
        assert said(words(hints={"Hint.": slip}, hint="Else."), Job(p.words)).endswith("Else.")
    with pytest.raises(NameError):
        Question("Maps", slip).judge(3)
    assert words(rules={"A chain.": lambda case: case.answer.misses}).judge(COUNT).score == 0.5


def test_a_package_that_a_rule_lacks_is_not_blamed_on_the_answer():
    def needs_package(case):
        return __import__("not_installed")

    with pytest.raises(ImportError):
        words(rules={"Rule.": needs_package}).judge(COUNT)
    assert said(words(hints={"Hint.": needs_package}, hint="Else."), Job(p.words)).endswith("Else.")


def test_an_answer_that_is_too_slow_for_the_budgets_input_loses_only_the_budget():
    slow = Job(lambda k, line: spin(k, line) if k > 100 else p.words(k, line), p.add)
    verdict = words(budget=Budget(["a"] * 100, shuffled=100), seconds=1).judge(slow)
    assert (verdict.score, verdict.mistake, verdict.costs) == (0.5, "budget", {})
    assert "on the budget's 100 records" in verdict.headline


def test_a_statement_may_be_written_with_pandas():
    import pandas as pd

    def series(lines):
        return pd.Series(" ".join(lines).split()).value_counts()

    for statement in series, lambda lines: series(lines).reset_index():
        exercise = Exercise("Words", [LINES], statement)
        assert exercise.judge(COUNT)
        assert not exercise.judge(Job(p.words))


def test_the_smallest_case_keeps_a_header_that_the_statement_skips():
    exercise = Exercise("Words", [["header", *LINES]], lambda lines: counts(lines[1:]))
    doubled = Job(lambda offset, line: [(word, 2) for word in line.split() if offset], p.add)
    verdict = said(exercise, doubled)
    assert "expected 1, got 2" in verdict
    assert "#1 header" in verdict
    assert "#3" not in verdict


def test_one_number_of_reducers_needs_no_list():
    assert words(reducers=3, result=lambda run: run.output * (len(run.parts) == 3)).judge(COUNT)


def some_lines(rng, size):
    return [" ".join(rng.choices("abcdefgh", k=4)) for _ in range(size)]


def test_an_answer_that_is_fitted_to_the_inputs_fails_on_generated_ones():
    fitted = Job(p.words, lambda word, ones: [(word, counts(LINES)[word])])
    assert words().judge(fitted)
    assert not words(generate=some_lines).judge(fitted)
    first, again, other = (said(words(generate=some_lines, seed=n), fitted) for n in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("expected", [counts(LINES), lambda lines: counts(LINES)])
def test_a_fixed_result_is_set_against_the_whole_input(expected):
    exercise = Exercise("Words", [LINES], expected)
    assert exercise.judge(COUNT)
    verdict = exercise.judge(Job(p.words, lambda word, ones: [(word, 1)]))
    assert len(verdict.view.records) == len(LINES) and "expected 2, got 1" in verdict.headline


def test_a_result_that_is_shown_in_part_says_so():
    exercise = Exercise("Words", [LINES], counts(LINES))
    text = said(exercise, Job(lambda k, v: [*p.words(k, v), ("?", 1)], p.add))
    assert "5 with other keys" in text and "nothing" not in text


def test_a_hint_about_the_result_is_not_given_for_a_crash_or_a_right_result():
    hints = {"Use yield.": lambda case: not case.got, "Any.": lambda case: case.got}
    assert "hint" not in said(words(hints=hints, hint="General."), Job(p.marks))
    assert "hint" not in said(words(hints=hints, hint="General.", rules={"No.": not_}), COUNT)


def test_scores():
    book = mrlab.corpus(400)
    options = {"budget": Budget(book, shuffled=390), "rules": {"Two.": lambda c: c.answer.reducers}}
    cheap, wrong = COUNT.replace(combiner=p.add), Job(p.words, lambda word, _: [(word, 1)])
    verdicts = [words(**options).judge(job) for job in (cheap, COUNT, wrong, ...)]
    assert [verdict.score for verdict in verdicts] == [1, pytest.approx(2 / 3), 0, 0]
    assert [v.mistake for v in verdicts] == ["", "budget", "wrong result", "not attempted"]
    assert verdicts[0].costs["pairs shuffled"] < verdicts[1].costs["pairs shuffled"] == 400
    assert "67% of the points" in str(verdicts[1])

    weights = {"inputs": [1, 2], "generated": 3, "rules": [4, 10], "budget": 20}
    options["rules"]["Never."] = not_
    weighted = Exercise(
        "Words", [LINES, ["a b"]], counts, generate=some_lines, weights=weights, **options
    )
    assert [weighted.judge(job).score for job in (cheap, COUNT, wrong)] == [0.75, 0.25, 0.05]


@pytest.mark.parametrize(
    "weights", [{"input": 1}, {"inputs": [1, 2]}, {"inputs": -1}, {"inputs": 0}, {"rules": "1"}, 3]
)
def test_weights_that_make_no_sense(weights):
    with pytest.raises(JobError, match="weight"):
        words(weights=weights)


@pytest.mark.parametrize("limit", ["mapped", "shuffled", "load"])
def test_packing_the_input_into_one_key_beats_no_budget_in_pairs(limit):
    class Pack:
        def setup(self):
            self.lines = []

        def map(self, offset, line):
            self.lines.append(line)

        def cleanup(self):
            yield 0, " ".join(self.lines)

    packed = Job(Pack, lambda key, texts: counts(texts).items())
    book = some_lines(random.Random(0), 500)
    assert words(budget=Budget(book, **{limit: 40})).judge(Job(p.WordTotals, p.add))
    for answer in packed, Chain(packed, Job(reducers=0)):
        assert "one call uses nearly all" in said(words(budget=Budget(book, **{limit: 40})), answer)
    assert words(budget=Budget(book, one_key=True, **{limit: 40})).judge(packed)


def test_a_hot_key_and_a_single_total_are_not_taken_for_one_key():
    hot = ["a a a a"] * 500 + ["b"]
    assert words(budget=Budget(hot, shuffled=3000)).judge(COUNT)
    total = Exercise("Total", [hot], lambda lines: {0: len(lines)}, budget=Budget(hot, load=600))
    assert total.judge(Job(lambda offset, line: [(0, 1)], p.add))


@dataclass(frozen=True, order=True)
class Boxed:
    number: int


@pytest.mark.parametrize("kind", [int, float, str, Boxed, lambda n: (n, n), lambda n: [n]])
def test_rules_see_a_reducer_keep_or_sort_values_of_any_type(kind):
    pairs = [(("a", n), kind(n)) for n in range(1, 10)]
    rules = {
        "Sorts.": lambda case: not case.ignores_sort_order,
        "Keeps.": lambda case: case.values_held <= 3,
    }
    first = Exercise("First", [pairs], {"a": kind(1)}, rules=rules)

    def mistake(choose):
        job = Job(None, lambda key, values: [("a", choose(values))], group_key=lambda key: key[0])
        return first.judge(job).mistake

    assert mistake(next) == ""
    assert mistake(min) == "Sorts."
    assert mistake(lambda values: list(values)[::-1][-1]) == "Keeps."


def test_each_input_may_have_its_own_conf():
    exercise = Exercise(
        "Scale", [["a"], ["a", "b"]], lambda x: {0: len(x) ** 2}, conf=lambda x: {"by": len(x)}
    )
    assert exercise.judge(Job(lambda k, v, context: [(0, context.conf["by"])], p.add))
    assert "conf by = 2" in said(exercise, Job(lambda k, v: [(0, 1)], p.add))


def test_a_scripts_text_equals_the_numbers_that_it_spells():
    def echo(count):
        code = f"import sys\nfor line in sys.stdin: print(line.strip(), {count!r}, sep='\\t')"
        return Job(mrlab.Script([sys.executable, "-c", code]), reducers=0)

    twos = Exercise("Twos", [["7", "x"]], lambda lines: dict.fromkeys(lines, 2))
    assert twos.judge(echo("2")) and not twos.judge(echo("3"))


def test_what_an_answer_prints_does_not_bury_its_verdict(capsys):
    words().check(Job(p.words, lambda word, ones: print(word) or [(word, sum(ones))]))
    assert capsys.readouterr().out.startswith("Correct")


def test_one_answer_cannot_spoil_the_inputs_of_the_next():
    rows = [(0, {"n": 1}), (1, {"n": 2})]
    exercise = Exercise("Sum", [rows], lambda rows: {0: sum(row["n"] for _, row in rows)})
    assert exercise.judge(Job(lambda k, row: [(0, row.pop("n"))], p.add))
    assert exercise.judge(Job(lambda k, row: [(0, row["n"])], p.add))


def test_a_fixed_result_is_not_moved_to_another_input():
    fixed = Exercise("Words", [LINES], counts(LINES), budget=Budget(list(LINES), mapped=9))
    for changes in {"inputs": [["a"]]}, {"generate": some_lines}, {"budget": Budget(["a"], load=1)}:
        with pytest.raises(JobError, match="one input only"):
            fixed.replace(**changes)


def test_an_error_between_the_rounds_of_a_loop_gets_a_verdict():
    text = said(words(), Loop(COUNT, until=lambda run: dict(run.output)["missing"]))
    assert text.startswith("Not yet") and "KeyError" in text


def test_a_right_number_in_quotes_is_told_about_the_quotes():
    maps = Question("Maps", seal(32), hint="Count again.")
    assert "Leave the quotes out" in said(maps, "32")
    assert "Count again" in said(maps, "33")


def test_a_right_number_with_commas_is_told_about_the_commas():
    rows = Question("Rows", seal(1_200_000), hint="Count again.")
    assert "commas make a tuple" in said(rows, (1, 200, 0))
    assert "Count again" in said(rows, (1, 200))


def test_a_job_that_is_given_more_reducers_than_it_asked_for_is_told_so():
    in_order = Exercise(
        "In order", [LINES], lambda lines: sorted(counts(lines).items()), ordered=True, reducers=4
    )
    assert "Right with 1 reducer, but not with 4 reducers" in said(in_order, COUNT)


def test_only_nbgraders_own_error_is_a_blank():
    class NoKeyboard(NotImplementedError):
        pass

    for error, status in (NotImplementedError, "Not attempted"), (NoKeyboard, "Not yet"):

        def stage(*_, error=error):
            raise error

        assert words().judge(Job(lambda offset, line: stage())).status == status
        assert words(run=lambda answer, lines: answer()).judge(stage).status == status
