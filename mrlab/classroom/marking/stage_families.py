"""Pair up the stages in a file that has several jobs, such as `q1_map` and `q1_reduce`."""

import re
from collections import Counter, defaultdict

from mrlab.classroom.marking.source import Source

_ROLES = {
    "mapper": re.compile(r"(?<![a-z])map(per)?(?![a-z])"),
    "combiner": re.compile(r"(?<![a-z])combiner?(?![a-z])"),
    "reducer": re.compile(r"(?<![a-z])reducer?(?![a-z])"),
}


def stage_families(source: Source) -> list[dict[str, str]]:
    """Return each job's functions by role, but for those called just `mapper` and so on.

    A family with no mapper or no reducer of its own shares the plain one. A file with no more than
    one function for each role has no families.
    """
    defining = [each for each in source.statements if each.binds & source.functions]
    helpers = {name for each in defining for name in each.mentions - each.binds}
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name in sorted(source.functions - helpers):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()  # wordMapper is word_mapper
        for role, pattern in _ROLES.items():
            if pattern.search(words):
                families[pattern.sub("", words).strip("_")][role] = name
                break
    roles = Counter(role for family in families.values() for role in family)
    if max(roles.values(), default=0) < 2:
        return []
    plain = families.pop("", {})
    shared = {role: name for role, name in plain.items() if role != "combiner"}
    completed = [shared | family for family in families.values()]
    return [family for family in completed if {"mapper", "reducer"} <= family.keys()]
