"""Going faster or slower for a while, as with a haste or a poison."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from mien import Entity
from mien.checks import AMOUNT, HUGE, VALUE_ERRORS, explain


@dataclass(slots=True)
class Pace:
    """Multiplies the speed at which the entity walks or climbs. By itself it moves nothing.

    At 0 the entity stands still, and a crowd does not push it aside.
    """

    __rules__: ClassVar = {"factor": AMOUNT}

    factor: float


def factors_of(rows: Iterable[tuple[Any, ...]]) -> dict[Entity, float]:
    """By entity, for a query that starts with Pace.

    As a column of each behaviour's own query, it would cost a game that has no Pace.
    """
    factors = {}
    for row in rows:
        entity, pace = row[0], row[1]
        try:
            if not 0 <= pace.factor < HUGE:
                raise explain(entity, pace)
            factors[entity] = float(pace.factor)
        except VALUE_ERRORS:
            raise explain(entity, pace) from None
    return factors
