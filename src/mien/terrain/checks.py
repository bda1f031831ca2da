"""The numbers that walls and bodies can have."""

from numbers import Real
from typing import Any, cast

from mien.errors import MienError, brief

#: The limits of a size, and of any other number, which leaves room for a fall that never ends.
SMALLEST, LARGEST, HUGE = 0.001, 1e9, 1e100
CHEAPEST, DEAREST = 0.1, 100


def is_number(value: Any) -> bool:
    return isinstance(value, (float, int, Real)) and -HUGE < cast(float, value) < HUGE


def is_size(value: Any) -> bool:
    return is_number(value) and SMALLEST <= value <= LARGEST


def check_cost(value: Any, what: str) -> float:
    if isinstance(value, bool) or not (is_number(value) and CHEAPEST <= value <= DEAREST):
        raise MienError(
            f"{what} is {brief(value)}, and must be a number from {CHEAPEST} to {DEAREST}."
        )
    return float(value)


def is_point(value: Any) -> bool:
    try:
        x, y = value
    except (TypeError, ValueError):
        return False
    return is_number(x) and is_number(y)
