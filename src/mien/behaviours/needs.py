"""The system that refuses a behaviour that lacks a component, and so would do nothing."""

from typing import Annotated, TypeAlias, TypeVar

from mien import MienError, Query, Without, required_by
from mien.behaviours.common import missing
from mien.behaviours.controls import Climb, Jump, Steer
from mien.behaviours.crowds import KeepApart
from mien.behaviours.goals import Chase, Flee, MoveTo, Patrol, Wander
from mien.physics import Body, Gravity, Solid
from mien.scene import Position

T = TypeVar("T")
Unplaced: TypeAlias = Annotated[Query[T], Without(Position)]
Bodiless: TypeAlias = Annotated[Query[T], Without(Body)]


@required_by(MoveTo, Patrol, Chase, Flee, Wander, KeepApart, Steer, Climb, Jump)
def refuse_incomplete(
    unplaced_movers: Unplaced[MoveTo],
    unplaced_patrols: Unplaced[Patrol],
    unplaced_chasers: Unplaced[Chase],
    unplaced_fleers: Unplaced[Flee],
    unplaced_wanderers: Unplaced[Wander],
    unplaced_crowd: Unplaced[KeepApart],
    unplaced_climbers: Unplaced[Climb],
    unplaced_jumpers: Unplaced[Jump],
    bodiless_movers: Bodiless[MoveTo],
    bodiless_patrols: Bodiless[Patrol],
    bodiless_chasers: Bodiless[Chase],
    bodiless_fleers: Bodiless[Flee],
    bodiless_wanderers: Bodiless[Wander],
    bodiless_crowd: Bodiless[KeepApart],
    bodiless_climbers: Bodiless[Climb],
    bodiless_jumpers: Bodiless[Jump],
    bodiless_steerers: Bodiless[Steer],
    weightless: Annotated[Query[Climb, Solid], Without(Gravity)],
) -> None:
    """In a world with no mistake, every query is empty."""
    for entity, behaviour in (
        *unplaced_movers,
        *unplaced_patrols,
        *unplaced_chasers,
        *unplaced_fleers,
        *unplaced_wanderers,
        *unplaced_crowd,
        *unplaced_climbers,
        *unplaced_jumpers,
    ):
        raise missing(entity, behaviour, Position, "x, y")
    for entity, behaviour in (
        *bodiless_movers,
        *bodiless_patrols,
        *bodiless_chasers,
        *bodiless_fleers,
        *bodiless_wanderers,
        *bodiless_crowd,
        *bodiless_climbers,
        *bodiless_jumpers,
        *bodiless_steerers,
    ):
        raise missing(entity, behaviour, Body, "width, height")
    for entity, _, _ in weightless:
        raise MienError(
            f"Entity {entity} is a Solid with no Gravity, so no floor would end its Climb. "
            "Put Gravity(0) beside the Climb."
        )
