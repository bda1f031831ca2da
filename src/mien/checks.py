"""What a field can hold, and the error for one that holds something else.

A component lists its fields' rules in `__rules__`. A system does not test those at every tick. It
notices that something is wrong, by an exception or one cheap comparison, and then asks here what.
"""

import struct
from collections.abc import Callable, Iterable
from functools import cache
from math import fabs
from numbers import Real
from typing import Any, NamedTuple

from mien.errors import MienError, brief

#: The limit of every number. A fall that never ends needs the room, and squares stay finite.
HUGE = 1e100
#: The range of a side of a box or a cell.
SMALLEST, LARGEST = 0.001, 1e9
#: What the use of a bad value can raise. `Space` raises a MienError, which names no entity.
VALUE_ERRORS = TypeError, ValueError, OverflowError, struct.error, MienError


def is_number(value: Any) -> bool:
    if type(value) is float or type(value) is int:
        return -HUGE < value < HUGE
    try:
        # Real covers the other two, but is slow to test.
        return isinstance(value, (float, int, Real)) and fabs(value) < HUGE
    except OverflowError:
        return False


def is_size(value: Any) -> bool:
    return is_number(value) and SMALLEST <= value <= LARGEST


def is_point(value: Any) -> bool:
    try:
        x, y = value
    except (TypeError, ValueError):
        return False
    return is_number(x) and is_number(y)


class Rule(NamedTuple):
    """A test of a value, and the words for what passes it."""

    allows: Callable[[Any], bool]
    words: str


@cache
def at_least(least: float) -> Rule:
    words = f"a finite number, {least:g} or more and below {HUGE:g}"
    return Rule(lambda value: is_number(value) and value >= least, words)


def or_none(rule: Rule) -> Rule:
    return Rule(lambda value: value is None or rule.allows(value), f"{rule.words}, or None")


NUMBER = Rule(is_number, f"a finite number, within {HUGE:g} of 0")
AMOUNT = at_least(0)
SIZE = Rule(is_size, f"a number from {SMALLEST} to {LARGEST:,.0f}")
POINT = Rule(is_point, f"a pair of finite numbers, within {HUGE:g} of 0")
COUNT = Rule(lambda value: isinstance(value, int) and value >= 0, "a whole number, 0 or more")
CLASS = Rule(lambda value: isinstance(value, type), "a component's class")


def explain(entity: int, *components: object) -> MienError:
    """The error for the first field that breaks its rule. If none does, their sum is too large."""
    return _first_error(entity, components) or MienError(
        f"Entity {entity}'s Position would be {HUGE:g} or more from 0, which is too far."
    )


def check(entity: int, *components: object) -> None:
    """Raises that error only if a field does break its rule. A component can be None."""
    if error := _first_error(entity, components):
        raise error from None


def check_rows(rows: Iterable[tuple[Any, ...]], *kinds: type) -> None:
    """The same for the components of these kinds in a query's rows."""
    for entity, *components in rows:
        check(entity, *[each for each in components if isinstance(each, kinds)])


def check_alone(component: Any) -> None:
    """For a component whose entity is not known, as in its constructor."""
    for name, rule in component.__rules__.items():
        if not rule.allows(getattr(component, name)):
            check_rule(component, name, rule)


def check_rule(holder: object, name: str, rule: Rule) -> None:
    """The same for one field."""
    if not rule.allows(value := getattr(holder, name)):
        raise MienError(f"{type(holder).__name__}.{name} is {rule.words}, not {brief(value, 60)}.")


def _first_error(entity: int, components: Iterable[object]) -> MienError | None:
    for component in components:
        for name, rule in getattr(component, "__rules__", {}).items():
            if not rule.allows(value := getattr(component, name)):
                return MienError(
                    f"Entity {entity}'s {type(component).__name__}.{name} is {brief(value, 60)}, "
                    f"and must be {rule.words}."
                )
    return None
