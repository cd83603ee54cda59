"""Make instances of an mrjob class quickly.

Every task gets a new instance, and each instance declares mrjob's 170 options afresh. That was most
of a small task's time, so here they are declared once and shared. A class still adds its own.
"""

from argparse import ArgumentParser
from functools import cache
from typing import Any


def new_instance(cls: Any, words: list[str]) -> Any:
    """Return `cls(words)`."""
    from unittest.mock import patch

    from mrjob.job import MRJob

    standard = _standard_options()

    def share_options(job: Any) -> None:
        # argparse's own way, `parents=`, checks each option for clashes, and takes as long again.
        job.arg_parser._actions.extend(standard._actions)
        job.arg_parser._option_string_actions.update(standard._option_string_actions)

    with patch.object(MRJob, "configure_args", share_options):
        return cls(words)


@cache
def _standard_options() -> ArgumentParser:
    from mrjob.job import MRJob

    parser: ArgumentParser = MRJob([]).arg_parser
    return parser
