"""Pressing a menu's row with no window, as a test or a bot does."""

from collections.abc import Iterator
from typing import NamedTuple

from mien.entity import Entity
from mien.errors import MienError, brief, suggest
from mien.scene.menus import GO_ON, Lobby, Menu, Options, SaveSlots, Say
from mien.scene.rows import BACK, Field, HasRows, Row
from mien.world import Choice, World, feed_choice, internals

MENUS: tuple[type[HasRows], ...] = Menu, Say, Options, SaveSlots, Lobby


class Offer(NamedTuple):
    """A row of a live menu, or with no `row`, its `back`."""

    entity: Entity
    menu: HasRows
    number: int
    row: Row | None
    #: The player whose own menu it is, if anyone's.
    player: int | None

    def choice(self, world: World, player: int, text: str = "") -> Choice:
        return self.menu.choice(world, self.entity, self.number, self.row, player, text)


def offers(world: World) -> Iterator[Offer]:
    """Disabled rows too."""
    inner = internals(world)
    for kind in filter(inner.has_any, MENUS):
        for entity, menu in world.query(kind):
            player = inner.own_player(entity)
            for number, row in enumerate(menu.rows(world, entity)):
                yield Offer(entity, menu, number, row, player)
            if menu.way_back is not None:
                yield Offer(entity, menu, BACK, None, player)


def choose(
    world: World, label: str | None = None, *, text: str | None = None, player: int = 1
) -> None:
    """Press the row that has this label at the next step. With no label, go on from a `Say`.

    `text` is what to type into a `Field`. As for a player, a disabled row does nothing.
    """
    own = [it for it in offers(world) if it.row and it.player in (None, player)]
    labels = [it.row.label(world, it.entity) if it.row else "" for it in own]
    if label is None:
        found = [it for it in own if it.row is GO_ON]
    else:
        found = [it for it, its in zip(own, labels) if label == its and it.row is not GO_ON]
    if not found:
        raise _no_row(label, [it for it in labels if it], player)
    # Two rows may have one label, as two potions in a bag do.
    offer = next((it for it in found if it.row and it.row.is_enabled(world, it.entity)), found[0])
    assert offer.row
    _check_text(offer.row, text)
    feed_choice(world, offer.choice(world, player, text or ""))


def _no_row(label: object, labels: list[str], player: int) -> MienError:
    lack = "no Say to go on from" if label is None else f"no row {brief(label, 60)}"
    if not labels:
        return MienError(f"Player {player} has {lack}, and no menu.")
    rows = ", ".join(map(repr, labels[:30])) + (", ..." if len(labels) > 30 else "")
    hint = "" if label is None else suggest(str(label), labels, or_list=False)
    return MienError(f"Player {player} has {lack}.{hint} The rows are {rows}.")


def _check_text(row: Row, text: object) -> None:
    control = row.control
    if not isinstance(control, Field):
        if text is not None:
            raise MienError(f"text= is for a Field, and {control.label!r:.60} is none.")
    elif not (isinstance(text, str) and control.takes(text)):
        raise MienError(
            f"The Field {control.label!r:.60} needs text= of one line, with at most "
            f"{control.most} letters, not {brief(text, 60)}."
        )
