"""The pages of a `Menu` or a `Say`, whose rows the world lists."""

import weakref
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from mien.arcade.menus.page import Page, Row, Speech
from mien.arcade.menus.presses import PressQueue, player_at
from mien.arcade.menus.text_box import TextBox
from mien.chart.events import Change
from mien.entity import Entity
from mien.scene import Field, Menu, Say, rows
from mien.scene.menus import GO_ON
from mien.scene.rows import BACK, filled_in
from mien.scene.words import Words
from mien.world import World, internals

#: A menu of more rows than this reads them only after a press, and every so many seconds.
MANY_ROWS, READ_SECONDS = 100, 0.25


class _Rows(Sequence[Row]):
    """Each is made when it is first asked for, since few of a long list are in view."""

    def __init__(self, count: int, make: Callable[[int], Row]) -> None:
        self._numbers, self._make = range(count), cache(make)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, number: Any) -> Any:
        return self._make(self._numbers[number])


class Listed:
    """Follows one entity's Menu or Say, and tells when another has taken its place."""

    def __init__(self, world: World, entity: Entity, kind: type, presses: PressQueue) -> None:
        self._world, self._entity, self._presses = world, entity, presses
        self._identity = object()
        #: At the last frame: the component, and the states that declared it.
        self._menu: Menu | Say | None = None
        self._states: tuple[str, ...] = ()
        self._heading = ""
        #: A rollback, a rewind or a load replaces this, along with every component.
        self._rooms: object = None
        self._rows: list[rows.Row] = []
        self._names: list[str] = []
        #: The view's time when those were read, and how many presses had been handed over.
        self._read_at = 0.0, 0
        self._text_boxes: dict[tuple[str, type, int], TextBox] = {}
        #: A Say's untranslated words at the moment when the player went on from it.
        self._passed: str | None = None
        #: The paths of the states that a Say's machines have entered since the last frame.
        self._entered: set[str] = set()
        if kind is Say and (declarer := internals(world).states.declarer(entity, kind)):
            note = partial(_note_entries, world, declarer[0].entity, self._entered)
            weakref.finalize(self, world.observe(note))

    def page(self, menu: Menu | Say, seconds: float) -> Page:
        """`seconds` is the view's time."""
        self._follow(menu, seconds)
        listed, translate = self._rows, Words.of(self._world).translate
        fill = partial(self._filled_in, menu, translate=translate)
        goes_on = bool(listed) and listed[0] is GO_ON
        page = Page(
            "",
            _Rows(0 if goes_on else len(listed), lambda n: self._row(menu, n, listed[n])),
            self._identity,
            name=(menu.heading, self._states),
            row_names=self._names,
        )
        if isinstance(menu, Say):
            go_on = partial(self._go_on, menu) if goes_on else None
            speech = Speech(fill(menu.text).strip(), fill(menu.speaker), menu.portrait, go_on)
            return page._replace(speech=speech)
        has_back = menu.way_back is not None
        return page._replace(
            title=fill(menu.title),
            back=partial(self._press, menu, BACK, None, menu.back) if has_back else None,
            window=menu.toolbar or menu.window,
            is_toolbar=bool(menu.toolbar),
        )

    def _follow(self, menu: Menu | Say, seconds: float) -> None:
        old_names, states = self._names, self._states_of(menu)
        then, count = self._read_at
        is_fresh = seconds - then < READ_SECONDS and count == self._presses.count
        if not (is_fresh and menu is self._menu and len(self._rows) > MANY_ROWS):
            self._rows = menu.rows(self._world, self._entity)
            self._names = list(map(_name_of, self._rows))
            self._read_at = seconds, self._presses.count
        if isinstance(menu, Say):
            is_same = self._is_same_line(menu, states)
        else:
            is_same = menu is self._menu or self._is_same_menu(menu, states, old_names)
        if not is_same:
            self._identity, self._text_boxes, self._passed = object(), {}, None
        self._menu, self._heading, self._states = menu, menu.heading, states
        self._rooms = internals(self._world).rooms
        self._entered.clear()

    def _is_same_menu(self, menu: Menu, states: tuple[str, ...], old_names: list[str]) -> bool:
        """A game may rebuild a menu with a row more or fewer, or have it in two states."""
        is_rebuilt = states == self._states and not set(old_names).isdisjoint(self._names)
        return menu.title == self._heading and (is_rebuilt or old_names == self._names)

    def _is_same_line(self, say: Say, states: tuple[str, ...]) -> bool:
        if (say.text, states) != (self._heading, self._states) or self._entered & {*states}:
            return False
        if self._passed is None:
            return True
        # With no change of state, a game may go on by replacing the Say, or what that shows.
        is_replaced = say is not self._menu and internals(self._world).rooms is self._rooms
        return not is_replaced and self._passed == self._filled_in(say, say.text)

    def _states_of(self, menu: Menu | Say) -> tuple[str, ...]:
        declarer = internals(self._world).states.declarer(self._entity, type(menu))
        if declarer is None:
            return ()
        state, slots = declarer
        nodes = (node for slot in slots if state.is_live(slot) for node in slot.nodes)
        return tuple(node.path for node in nodes if node in state.configuration.members)

    def _filled_in(
        self, menu: Menu | Say, words: str, translate: Callable[[str], str] = str
    ) -> str:
        return filled_in(self._world, self._entity, menu, words, menu.shows, translate)

    def _row(self, menu: Menu | Say, number: int, row: rows.Row) -> Row:
        world, entity, control = self._world, self._entity, row.control
        label = row.label(world, entity, Words.of(world).translate)
        if isinstance(control, Field):
            key = control.label, control.kind, control.most
            box = self._text_boxes.setdefault(key, TextBox(control.most))
            return Row(label, partial(self._send, menu, number, row, box), text_box=box)
        press = partial(self._press, menu, number, row, control.action)
        return Row(label, press if row.is_enabled(world, entity) else None, control.icon)

    def _go_on(self, say: Say) -> None:
        self._passed = self._filled_in(say, say.text)
        self._press(say, 0, GO_ON)

    def _send(self, menu: Menu | Say, number: int, row: rows.Row, box: TextBox) -> None:
        box.is_selected = True
        self._press(menu, number, row, text=box.text)

    def _press(
        self,
        menu: Menu | Say,
        number: int,
        row: rows.Row | None,
        action: object = None,
        text: str = "",
    ) -> None:
        world, entity = self._world, self._entity
        if player := player_at(world, entity):
            self._presses.add(world, menu.choice(world, entity, number, row, player, text), action)


def _note_entries(world: World, holder: Entity, entered: set[str], change: Change) -> None:
    """A state that is entered again keeps its Say, so nothing else tells of that."""
    inner = internals(world)
    if change.entity != holder or (inner.match and inner.match.is_resimulating):
        return
    if state := inner.states.get(holder):
        entered.update(it.path for it in state.configuration.active if it.state in change.states)


def _name_of(row: rows.Row) -> str:
    action = getattr(row.control, "action", None)
    return action if isinstance(action, str) else row.control.label
