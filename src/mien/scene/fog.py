"""Fog of war."""

from collections.abc import Set
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

from mien.checks import AMOUNT, CLASS, check_alone
from mien.terrain.cell_sets import CellSet


@dataclass(slots=True)
class Fog:
    """A resource that hides the cells of the Grid that nobody has seen.

    Entities with a `seen_by` component see as far as `reach`. Cells that they saw earlier are dim,
    and show no sprites.
    """

    __rules__: ClassVar = {"reach": AMOUNT, "seen_by": CLASS}

    reach: float
    seen_by: type
    _: KW_ONLY
    #: The cells that are in sight now, each as (column, row).
    visible: Set[tuple[int, int]] = field(default_factory=CellSet)
    #: The cells that have ever been in sight.
    seen: Set[tuple[int, int]] = field(default_factory=CellSet)

    def __post_init__(self) -> None:
        check_alone(self)
