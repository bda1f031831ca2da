"""The numbers that walls and bodies can have."""

from numbers import Real
from typing import Any, cast

#: The limits of a size, and of any other number, which leaves room for a fall that never ends.
SMALLEST, LARGEST, HUGE = 0.001, 1e9, 1e100


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and -HUGE < cast(float, value) < HUGE


def is_size(value: Any) -> bool:
    return is_number(value) and SMALLEST <= value <= LARGEST


def is_point(value: Any) -> bool:
    try:
        x, y = value
    except (TypeError, ValueError):
        return False
    return is_number(x) and is_number(y)
