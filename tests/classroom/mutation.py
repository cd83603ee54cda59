"""Test the checks by mutation: `python -m tests.classroom.mutation [NN ...]` tries every mutant.

A mutant is a solution with one small change. It is wrong if it fails, or gives another result than
the solution, on a large input that the exercise generates from a seed that no check uses. The check
must refuse every wrong mutant. Where many results are right, a wrong one is one that breaks a rule.

It also lists each hint with the changes that got it, to be read for any that it is not true of.
"""

import ast
import copy
import difflib
import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import suppress

from mrlab.classroom import Exercise
from mrlab.classroom.exercises import cells
from mrlab.classroom.exercises.cases import read_all
from mrlab.classroom.exercises.faults import Obstacle
from mrlab.classroom.exercises.grader import Grader
from mrlab.classroom.exercises.hints import holds
from mrlab.errors import MRLabError
from mrlab.trials.sample import even_cuts
from mrlab.trials.timeout import OutOfTime, TimeLimit
from mrlab.trials.trial import Conditions
from tests.classroom.student import hint_in, is_java, run
from tests.notebooks.refresh import NOTEBOOKS

LARGE, SEED, SECONDS = 1500, 20_240_229, 20
OTHER = {
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE], ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq], ast.In: [ast.NotIn],
    ast.NotIn: [ast.In], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is], ast.Add: [ast.Sub],
    ast.Sub: [ast.Add], ast.Mult: [ast.Add], ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Mod], ast.Mod: [ast.FloorDiv], ast.And: [ast.Or], ast.Or: [ast.And],
}  # fmt: skip
OPPOSITE = {"min": "max", "max": "min", "sum": "max", "set": "list", "sorted": "list", "all": "any"}


def variants(node):
    """Yield what may stand in a node's place."""

    def changed(**fields):
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    if isinstance(node, ast.Compare):
        yield from (changed(ops=[op(), *node.ops[1:]]) for op in OTHER[type(node.ops[0])])
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (changed(op=op()) for op in OTHER.get(type(node.op), ()))
    if isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield ast.Constant(not node.value)
        elif isinstance(node.value, int | float):
            yield from (ast.Constant(node.value + step) for step in (1, -1))
        elif isinstance(node.value, str):
            yield ast.Constant(node.value[:-1] or "x")
    if isinstance(node, ast.Tuple) and len(node.elts) > 1:
        yield changed(elts=[node.elts[1], node.elts[0], *node.elts[2:]])
    if isinstance(node, ast.Name) and node.id in OPPOSITE:
        yield changed(id=OPPOSITE[node.id])
    if isinstance(node, ast.Call):
        for at in range(len(node.keywords)):
            yield changed(keywords=node.keywords[:at] + node.keywords[at + 1 :])
    if isinstance(node, ast.If | ast.IfExp):
        yield changed(test=ast.Constant(True))
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return | ast.If | ast.For):
        yield ast.Pass()


def parsed(source):
    """Return a cell's heading and its code, without the last line if that only shows a run."""
    heading = "".join(re.findall(r"(?m)^(?:%%|# Your answer to ).*\n", source))
    tree = ast.parse(re.sub(r"^%%.*", "", source))
    if isinstance(tree.body[-1], ast.Expr) and not source.startswith("%%"):
        tree.body.pop()
    return heading, tree


def change_in(mutant, source):
    """Return the lines that a mutant has in place of its solution's, or else those it lacks."""
    heading, tree = parsed(source)
    lines = list(difflib.ndiff((heading + ast.unparse(tree)).split("\n"), mutant.split("\n")))
    new = [line for line in lines if line[0] == "+" and line[1:].strip() != "pass"]
    return " ".join(" ".join(new or [line for line in lines if line[0] == "-"][:1]).split())


def slips_of(source):
    """Yield a solution with `print` for `yield`, or no `return`, and the words that it must get.

    The slip is made throughout one function or class at a time.
    """
    if source.startswith("%%"):
        return
    heading, tree = parsed(source)
    parts = [ast.unparse(statement) for statement in tree.body]
    for at, part in enumerate(parts):
        if re.search(r"\byield\b", part):
            slip, words = re.sub(r"yield (?:from )?(.*)", r"print(\1)", part), "`print`"
        elif re.search(r"\breturn\b", part):
            slip, words = re.sub(r"\breturn ", "", part), "`return`"
        else:
            continue
        yield heading + "\n".join([*parts[:at], slip, *parts[at + 1 :]]), words


def mutants_of(source):
    """Return a cell's mutants."""
    heading, tree = parsed(source)
    found = []
    for parent in list(ast.walk(tree)):
        for field, value in list(ast.iter_fields(parent)):
            nodes = value if isinstance(value, list) else [value]
            for at, node in enumerate(nodes):
                for variant in variants(node):
                    others = [*nodes[:at], variant, *nodes[at + 1 :]]
                    setattr(parent, field, others if isinstance(value, list) else variant)
                    with suppress(ValueError):  # not all that is in an f-string can be replaced
                        found.append(heading + ast.unparse(tree))
                    setattr(parent, field, value)
            if isinstance(value, str) and field == "value" and "SELECT" in value:
                found += (heading + ast.unparse(tree).replace(*two, 1) for two in _sql(value))
    return list(dict.fromkeys(found))


def _sql(query):
    yield from ((line, "") for line in query.strip().splitlines())
    yield from (
        (number, str(int(number) + step))
        for number in re.findall(r"\d+", query)
        for step in (1, -1)
    )
    yield from [(" > ", " >= "), (" > ", " < "), (" = ", " != "), ("sum(", "max(")]


def answer_to(own):
    """Return what an exercise's check would judge now."""
    call = next(node for node in ast.walk(ast.parse(own.check)) if isinstance(node, ast.Call))
    if file := [word.value.value for word in call.keywords if word.arg == "file"]:
        return file[0]
    names = call.args[1].value.replace(",", " ").split() if call.args[1:] else ["job"]
    values = tuple(cells.notebook.answers[own.title].values[name] for name in names)
    return values if len(values) > 1 else values[0]


def generates(own, exercise, shell):
    """Say whether an exercise has generated inputs, or needs none as its answer is only data."""
    if isinstance(exercise, Exercise):
        return exercise.generate is not None
    return not (callable(answer_to(own)) or hasattr(answer_to(own), "run"))


def on_large(own, exercise, records, seconds=10 * SECONDS):
    """Run the answer cell's answer on the large input. Return None if it fails."""
    count = [0, *exercise.specification.reducers][-1]
    with suppress(KeyError, MRLabError, Obstacle, OutOfTime):
        grader = Grader(exercise.specification, answer_to(own), seconds)
        case = grader.attempt(records, Conditions(even_cuts(records, 3), count, passes=1))
        return None if case.error else case
    return None


def try_mutants(own, shell, rng, count):
    """Return how many mutants were of each kind, and the wrong ones that were accepted."""
    from mrlab.classroom.exercises.verdicts import exercises

    exercise, counts, accepted = exercises[own.title], Counter(), []
    if is_java(own.solution) or not (
        isinstance(exercise, Exercise) and exercise.generate and count
    ):
        return {"counts": {}, "accepted": [], "hints": {}}
    hints = defaultdict(list)
    records = read_all(exercise.generate(random.Random(SEED), LARGE))
    run(shell, own.solution)
    right = on_large(own, exercise, records)
    assert right and right.is_right, f"The solution of {own.name} is wrong on the large input."
    every = mutants_of(own.solution)
    for mutant in rng.sample(every, min(count, len(every))):
        with suppress(OutOfTime), TimeLimit(SECONDS):
            run(shell, mutant)
        said = run(shell, own.check)
        assert said.startswith(("Correct", "Not yet", "Not marked")), f"{said}\n{mutant}"
        hints[hint_in(said)].append(change_in(mutant, own.solution))
        is_accepted = said.startswith("Correct")
        # One that was accepted is not endless, and must not seem so on a busy machine.
        case = on_large(own, exercise, records, SECONDS * (10 if is_accepted else 1))
        if case and right.expected is None:
            rules = exercise._criteria.rules.values()
            is_wrong = not all(holds(rule, case, SECONDS) for rule in rules)
        else:
            is_wrong = not (case and case.gives(right.got))
        kind = "same" if not is_wrong else "other result" if case else "fails"
        counts[f"{kind}, {'accepted' if is_accepted else 'refused'}"] += 1
        accepted += [mutant] * (is_wrong and is_accepted)
    return {"counts": counts, "accepted": accepted, "hints": hints}


def main(starts):
    total, missed = Counter(), 0
    for path in sorted(NOTEBOOKS.glob("solutions/*.ipynb")):
        if path.name.startswith(tuple(starts) or ""):
            command = [sys.executable, "-m", "tests.classroom.student", path, "100000"]
            said = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
            for name, found in json.loads(said)["mutants"].items():
                if found["counts"]:
                    print(path.stem, name, dict(sorted(found["counts"].items())), flush=True)
                    total.update(found["counts"], exercises=1)
                for hint, changes in found["hints"].items():
                    if hint:
                        print(f"  {hint}", *changes, sep="\n      ")
                for mutant in found["accepted"]:
                    print(f"This wrong mutant was accepted:\n{mutant}\n")
                missed += len(found["accepted"])
    print(f"In all: {dict(sorted(total.items()))}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
