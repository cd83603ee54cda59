"""All the code that a run's tasks need, in the one object that each of them gets a copy of."""

from collections.abc import Sequence
from typing import Any

from mrlab.engine.plan import Plan
from mrlab.engine.stages import Stage
from mrlab.inputs.base import Split
from mrlab.isolation import pack
from mrlab.student_code import is_student_class


class JobCode:
    """The plan, each map task's mapper, and the student's classes that the input is made of."""

    holds_code = True

    def __init__(self, plan: Plan, splits: Sequence[Split]) -> None:
        self.plan = plan
        self.own_mappers: dict[int, Stage] = {}  # by map task, for inputs that name their own
        self.input_classes: dict[int, list[type]] = {}  # by map task, for those that have any
        stages: dict[int, Stage] = {}  # splits that have the same mapper have the same stage
        for number, split in enumerate(splits):
            if split.mapper is not None:
                if id(split.mapper) not in stages:
                    stages[id(split.mapper)] = plan.mapper_for(split)
                self.own_mappers[number] = stages[id(split.mapper)]
            contents = split.contents()
            classes = _classes_in(contents) if contents else []
            if classes:
                self.input_classes[number] = classes

        parts: list[Any] = [plan.mapper, *stages.values()]
        parts += (plan.combiner, plan.partitioner, plan.reducer)
        for part in parts:  # a stage may wrap another, which joins the list and is searched in turn
            attributes = getattr(part, "__dict__", {}).values()
            parts += (inner for inner in attributes if isinstance(inner, Stage))
        self.parts = [part for part in parts if part is not None]
        # What the student gave, which may be objects with state of their own.
        self.given = [getattr(part, "code", None) for part in parts]
        self.given += (plan.sort_key, plan.group_key)


def _classes_in(data: object) -> list[type]:
    found = pack(data).kept
    kinds = (thing if isinstance(thing, type) else type(thing) for thing in found)
    return list(filter(is_student_class, kinds))
