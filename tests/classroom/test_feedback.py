"""Hidden inputs, tolerances, the built-in hints, and what is not the answer's fault."""

import re
import sys
import traceback
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab
from mrlab import Chain, Job
from mrlab.classroom import Budget, Exercise
from mrlab.classroom.exercises.comparison import Comparison
from mrlab.classroom.exercises.grader import Grader
from mrlab.errors import JobError, UnavailableError
from mrlab.trials import trial
from tests.classroom.test_exercise import COUNT, LINES, counts, means, said, some_lines, words
from tests.diagnosis import parts as p

SECRET = ["zebra quagga", "Zebra 4711 zebra"]


def everything_in(verdict):
    shown = verdict._repr_mimebundle_()["text/plain"], verdict.html(), verdict.picture().svg
    return " ".join([*shown, repr(vars(verdict))]).lower()


def lower_case(offset, line):
    return p.words(offset, line.lower())


def fails_on_digits(offset, line):
    if re.search(r"\d", line):
        raise ValueError(line)
    return p.words(offset, line)


def digits_as_text(word, ones):
    yield word, str(sum(ones) * 4711) if word.isdigit() else sum(ones)


def imports_for_digits(offset, line):
    if re.search(r"\d", line):
        raise UnavailableError(line)
    return p.words(offset, line)


def imports_its_words(offset, line):
    if re.search(r"\d", line):
        __import__(line.split()[0])
    return p.words(offset, line)


@pytest.mark.parametrize(
    "job",
    [
        Job(lower_case, p.add),
        Job(imports_its_words, p.add),
        Job(fails_on_digits, p.add),
        Job(p.words, digits_as_text),
        Job(imports_for_digits, p.add),
    ],
)
@pytest.mark.parametrize(
    "options", [{}, {"budget": Budget(SECRET, mapped=9)}, {"conf": lambda x: {"first": x[0]}}]
)
def test_a_hidden_input_counts_and_is_never_shown(job, options):
    assert words().judge(job)
    verdict = words(hidden=[{"okapi.txt": SECRET}, SECRET], **options).judge(job)
    assert not verdict and verdict.score == 0 and "hidden input" in str(verdict)
    assert not re.search("zebra|quagga|4711|okapi", everything_in(verdict))


def test_hidden_inputs_have_weights_and_no_costs():
    exercise = words(hidden=[SECRET, ["a"] * 50], weights={"inputs": 1, "hidden": [2, 1]})
    assert exercise.judge(Job(lower_case, p.add)).score == 0.5
    verdict = exercise.judge(COUNT)
    assert "on 3 inputs" in verdict.headline and verdict.costs["pairs mapped"] == 7
    assert exercise.on(LINES).judge(Job(lower_case, p.add))


def test_an_input_that_can_be_shown_comes_before_a_hidden_one():
    verdict = words(hidden=[SECRET], weights={"hidden": 1}).judge(Job(p.words))
    assert verdict.view.records and "hidden" not in str(verdict)


@pytest.mark.parametrize(
    ("options", "sentence"),
    [({"hidden": "a b"}, "list of sources"), ({"tolerance": -1}, "at least 0")],
)
def test_options_that_make_no_sense(options, sentence):
    with pytest.raises(JobError, match=sentence):
        words(**options)


def mean_to(digits, write=float):
    def reducer(name, marks):
        marks = list(marks)
        yield name, write(round(sum(marks) / len(marks), digits))

    return Job(p.marks, reducer)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_tolerance_forgives_rounding_and_no_more(ordered):
    exact = Exercise("Mean", [p.MARKS], lambda x: sorted(means(x).items()), ordered=ordered)
    close = exact.replace(tolerance=0.01)
    assert not exact.judge(mean_to(2)) and close.judge(mean_to(2))
    assert not close.judge(mean_to(1))
    assert close.judge(mean_to(2, str)).mistake == "number as text"


def test_a_tolerance_reaches_every_number_but_the_whole_ones_in_keys():
    close = Comparison(tolerance=1).are_equal
    assert close([(1.5, {"a": [10, "x 2.5"]})], [(2.0, {"a": [11, "x 3.25"]})])
    assert not close([(2000, 5), (2001, 9)], [(2000, 9), (2001, 5)])
    assert not close([("a", 1)], [("b", 1)]) and not close([("a", 1)], [("a", 1), ("a", 1)])
    assert not close([("a", 1.0)], [("a", float("nan"))])
    assert Comparison(tolerance=0.01).are_equal([1.0], [1.01])


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=4))
def test_numbers_are_paired_off_whenever_they_can_be(both):
    expected, got = ([("k", two[side]) for two in both] for side in (0, 1))
    can_be = any(
        all(abs(one - other) <= 1 for (_, one), (_, other) in zip(expected, order))
        for order in permutations(got)
    )
    assert Comparison(tolerance=1).are_equal(expected, got) == can_be


def test_a_script_meets_every_generated_input(tmp_path):
    """The mistake shows only on the first of them, which has three lines."""

    def generate(rng, size):
        return ["Cat" if size == 3 else "cat"] * min(size, 3)

    script = tmp_path / "mapper.py"
    script.write_text(
        "import sys\nfor w in sys.stdin.read().lower().split(): print(w, 1, sep='\\t')"
    )
    exercise = Exercise("Words", [["cat"]], counts, generate=generate)
    for mapper in lower_case, mrlab.Script([sys.executable, str(script)]):
        assert exercise.judge(Job(mapper, p.count)).score == 0


def printing_mapper(offset, line):
    for word in line.split():
        print(word, 1)


def printing_reducer(word, ones):
    print(f"{word}\t{sum(ones)}")


class PrintingCleanup:
    def map(self, offset, line):
        self.line = line

    def cleanup(self):
        print(self.line)


def no_yield(word, ones):
    return_value = word, sum(ones)  # noqa: F841


def is_word(text):
    text.isalpha()


def asks_helper(offset, line):
    for word in filter(is_word, line.split()):
        yield word, 1


def place(word, count, reducers):
    len(word) % reducers


def count_words(lines):
    print(Counter(" ".join(lines).split()))


def running_total(word, ones):
    total = 0
    for one in ones:
        total += one
        yield word, total


def text_ones(offset, line):
    for word in line.split():
        yield word, "1"


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (Job(printing_mapper, p.add), "Your mapper uses `print`"),
        (Job(PrintingCleanup, p.add), "Your mapper uses `print`"),
        (Job(p.words, printing_reducer), "Your reducer uses `print`"),
        (Job(p.words, p.add, combiner=printing_reducer), "Your combiner uses `print`"),
        (Chain(Job(p.words, printing_reducer), Job()), "Your reducer uses `print`"),
        (Job(p.words, no_yield), "Your reducer has no `yield`"),
        (Job(p.words, running_total), "`yield` inside the loop"),
        (Job(p.words, lambda word, ones: [(word, one) for one in ones]), "General."),
        (Job(asks_helper, p.add), "`is_word` has no `return`"),
        (COUNT.replace(partitioner=place, reducers=2), "`place` has no `return`"),
        (Job(p.words, lambda k, v: [(k, str(sum(v)))]), "'1' in place of 1"),
        (Job(text_ones, p.add), "Your mapper yields text, such as '1'"),
        (Job(text_ones, lambda k, v: [(k, len("".join(v)) + 1)]), "General."),
        (Job(lambda k, line: [(word, "one") for word in line.split()], p.add), ""),
    ],
)
def test_first_mistakes_get_their_hint_ahead_of_the_general_one(answer, hint):
    verdict = words(hint="General.").judge(answer)
    assert not verdict and hint in verdict.hint and bool(verdict.hint) == bool(hint)


def test_a_slip_is_told_after_any_hint_of_the_exercises_that_fits():
    exercise = words(hints={"Nothing comes out.": lambda case: not case.got})
    verdict = exercise.judge(Job(printing_mapper, p.add))
    assert verdict.hint == "Nothing comes out." and "uses `print`" in str(verdict)


def test_text_is_not_blamed_where_other_text_for_that_number_is_wanted():
    exercise = Exercise("Length", [["abc"]], lambda lines: {"abc": "3"}, hint="General.")
    verdict = exercise.judge(Job(lambda offset, line: [(line, "3.0")]))
    assert verdict.hint == "General."


def test_a_plain_function_that_lacks_its_return():
    exercise = words(run=lambda function, lines: function(lines), hint="General.")
    assert exercise.judge(count_words).hint.startswith("`count_words` has no `return`")


def log(text):
    print(text)


def prints_and_yields(offset, line):
    log(line)
    print(line)
    if line == "never":
        yield line, 1


def nothing_for_short_words(word):
    if len(word) > 3:
        return word
    return None


@pytest.mark.parametrize(
    "job",
    [
        Job(prints_and_yields, p.add),
        Job(lambda k, line: [(nothing_for_short_words(w) or "", 1) for w in line.split()], p.add),
        Job(p.words, lambda word, ones: [(word, "7")]),
        Job(p.words, lambda word, ones: print(word) or []),
    ],
)
def test_a_built_in_hint_is_not_given_for_what_only_looks_like_its_mistake(job):
    assert words(hint="General.").judge(job).hint == "General."


def test_a_hint_can_ask_how_the_answer_acts_on_other_inputs():
    hints = {
        "Always 1.": lambda case: case.acts_like(lambda lines: dict.fromkeys(counts(lines), 1)),
        "At most 1 or 5.": lambda case: case.on(["a"] * 5).gives({"a": 5}),
    }
    exercise = words(hints=hints, generate=some_lines)
    assert exercise.judge(Job(p.words, lambda word, _: [(word, 1)])).hint == "Always 1."
    odd = Job(p.words, lambda word, ones: [(word, 5 if sum(ones) == 5 else 1)])
    assert exercise.judge(odd).hint == "At most 1 or 5."


def test_a_hint_about_the_result_may_be_any_callable():
    def is_empty(case):
        return not case.got

    hints = {"Empty.": lambda case: is_empty(case), "Key.": lambda case: case.raised(ValueError)}
    assert words(hints=hints).judge(Job(p.marks)).hint == "Key."


def needs_package(offset, line):
    yield __import__("not_installed"), 1


def needs_newer_python(offset, line):
    from itertools import not_there_yet

    yield from not_there_yet(line)


def needs_file(offset, line):
    yield mrlab.dataset("pets.txt").with_name("not-there.txt").read_text(), 1


@pytest.mark.parametrize(
    ("exercise", "answer", "reason"),
    [
        (words(), Job(needs_package), "imports `not_installed`"),
        (words(run=lambda f, lines: list(f(0, ""))), needs_package, "imports `not_installed`"),
        (words(), Job(needs_newer_python), "imports something"),
        (words(), Job(needs_file), "needs a file"),
        (words(), p.words, "takes a job"),
        (Exercise("Words", [LINES], lambda lines: {}[0]), COUNT, "its `expected` raised KeyError"),
        (words(generate=lambda rng, size: 1 / 0), COUNT, "its `generate` raised"),
        (words(conf=lambda lines: 1 / 0), COUNT, "its `conf` raised"),
    ],
)
def test_what_need_not_be_the_answers_fault_is_not_marked(exercise, answer, reason):
    verdict = exercise.judge(answer)
    assert not verdict and not verdict.is_marked and reason in verdict.obstacle


def test_a_failure_of_mrlab_itself_is_not_marked(monkeypatch):
    monkeypatch.setattr(trial, "Cut", None)
    verdict = words().judge(COUNT)
    assert verdict.status == "Not marked" and "mrlab itself failed" in verdict.obstacle


@pytest.mark.parametrize("answer", [Job(p.marks), Job(p.words), ...])
def test_an_answer_that_failed_is_marked(answer):
    assert words().judge(answer).is_marked


def test_a_missing_file_that_the_exercise_foresees_is_marked():
    hints = {"Ask for its path.": lambda case: case.raised(FileNotFoundError)}
    assert words(hints=hints).judge(Job(needs_file)).is_marked


def test_an_error_shows_the_answers_lines_and_not_the_checkers():
    def call_it(function, lines):
        return dict(function(lines))

    def answer(lines):
        return lines[99]

    text = said(words(run=call_it), answer)
    assert "In `answer`" in text and "call_it" not in text
    text = said(words(run=call_it), len)
    assert "could not use your answer" in text and "call_it" not in text


def test_a_slip_in_a_rule_shows_none_of_mrlabs_frames():
    with pytest.raises(AttributeError) as caught:
        words(rules={"Rule.": lambda case: case.values_hold}).judge(COUNT)
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}


def test_a_verdict_as_html_keeps_text_as_text():
    exercise = Exercise("<i>Tags", [["<script> <script>"]], counts, hint="Use `<b>`.")
    for job in COUNT, Job(p.words), Job(p.marks):
        assert not re.search("<(script|i>Tags|img|svg)", exercise.judge(job).html())
    assert "(&lt;script&gt;, 2)" in exercise.judge(Job(p.words)).html()


def test_an_answer_that_ran_away_is_neither_run_again_nor_traced(monkeypatch):
    runs = []
    attempt = Grader.attempt

    def counted(grader, *arguments):
        runs.append(arguments)
        return attempt(grader, *arguments)

    def endless(offset, line):
        while True:
            yield "word", 1

    monkeypatch.setattr(Grader, "attempt", counted)
    exercise = words(hints={"It was run again.": lambda case: case.on(["a"]).error})
    verdict = exercise.judge(Job(endless, conf={"mrlab.limit.pairs": 1000}))
    assert (verdict.status, verdict.hint, len(runs)) == ("Not yet", "", 1)
    assert "mapper emits" not in repr(verdict)


@pytest.mark.parametrize(
    ("mapper", "fits"),
    [
        (lambda offset, line: [], True),
        (lambda offset, line: [(a, b) for a, b in [line]], True),
        (lambda offset, line: [(line, 1 / 0)], False),
    ],
)
def test_a_hint_about_the_result_or_the_error_fits_only_the_error_that_it_names(mapper, fits):
    hints = {"Lost.": lambda case: len(case.got) < len(case.expected) or "unpack" in case.error}
    verdict = Exercise("Words", [["a cat"]], counts, hints=hints).judge(Job(mapper))
    assert (verdict.hint == "Lost.") == fits
