"""Checks on the numbers that users pass in, worded the same way everywhere."""

import math
from numbers import Integral, Real

from mrlab.errors import JobError, brief


def check_whole(name: str, value: object, least: int = 1, most: float = math.inf) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise JobError(f"{name} must be a whole number {span}, not {brief(value)}.")


def check_number(name: str, value: object, *, zero: bool = False) -> None:
    """Refuse anything but a finite number above 0, or from 0 if `zero` is allowed."""
    number = math.nan if isinstance(value, bool) or not isinstance(value, Real) else float(value)
    if not (0 < number < math.inf or (zero and number == 0)):
        span = "of at least 0" if zero else "above 0"
        raise JobError(f"{name} must be a number {span}, not {brief(value)}.")
