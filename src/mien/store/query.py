"""What a system asks for, and the rows that it is given."""

import typing
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Annotated, Any, Generic, NamedTuple, TypeVarTuple

from mien.codec.hints import options_of, unalias
from mien.entity import Entity
from mien.errors import MienError

Ts = TypeVarTuple("Ts")


class Query(Generic[*Ts]):
    """A system's rows of `(entity, *components)`, in ascending entity id.

    `Query[Position, Walk | None]` also has entities with no `Walk`, which is then None.
    `Annotated[Query[Position], Without(Stunned)]` leaves out those that have `Stunned`.

    >>> def blow(leaves: Query[Position]) -> None:
    ...     for _, at in leaves:
    ...         at.x += 2
    >>> world = World(systems=[blow])
    >>> leaf = world.spawn(Position(0, 0))
    >>> world.step(10)
    >>> world.get(leaf, Position).x
    20
    """

    __slots__ = ("_chunks",)

    def __init__(self, chunks: list[list[Any]]) -> None:
        self._chunks = chunks

    def __iter__(self) -> Iterator[tuple[Entity, *Ts]]:
        return chain.from_iterable(self._chunks)

    def __len__(self) -> int:
        return sum(map(len, self._chunks))


class Without:
    """Component types that keep an entity out of a `Query`."""

    def __init__(self, *types: type) -> None:
        self.types = types


class QuerySignature(NamedTuple):
    """The types in a query's rows, those that an entity must have, and those it must not."""

    columns: tuple[type, ...]
    required: frozenset[type]
    excluded: frozenset[type]

    @classmethod
    def of(cls, wanted: Iterable[Any], without: Iterable[type] = ()) -> "QuerySignature":
        wanted, without = tuple(wanted), tuple(without)
        try:
            return _parse(wanted, without)
        except TypeError:  # something is not hashable, so it is no class, and this will say so
            return _parse.__wrapped__(wanted, without)

    @classmethod
    def from_annotation(cls, annotation: Any) -> "QuerySignature":
        notes: list[Any] = []
        if typing.get_origin(annotation) is Annotated:
            annotation, *notes = typing.get_args(annotation)
        without = [kind for note in notes if isinstance(note, Without) for kind in note.types]
        return cls.of(typing.get_args(unalias(annotation)), without)


@lru_cache(1024)  # a game calls `world.query` many times a tick
def _parse(wanted: tuple[Any, ...], excluded: tuple[type, ...]) -> QuerySignature:
    columns, required = [], set()
    for want in wanted:
        options = options_of(want)
        present = [typing.get_origin(o) or o for o in options if o is not type(None)]
        if len(present) != 1 or not isinstance(present[0], type):
            hint = " Every row starts with the entity anyway." if want is Entity else ""
            raise MienError(f"A query takes component classes, or T | None, not {want!r}.{hint}")
        if present[0] is Without:
            raise MienError("To exclude a type, write Annotated[Query[...], Without(T)].")
        columns += present
        if len(options) == 1:
            required.update(present)
    if not all(isinstance(kind, type) for kind in excluded):
        raise MienError(f"A query excludes component classes, not {excluded!r}.")
    if not columns:
        raise MienError("A query needs at least one component class, as in Query[Position].")
    return QuerySignature(tuple(columns), frozenset(required), frozenset(excluded))
