"""The rows of a menu, and how the world judges the press of one."""

import re
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from inspect import isroutine
from types import NoneType
from typing import Any, NamedTuple

from mien.chart.events import Done
from mien.codec import Checksum, explaining
from mien.codec.hints import signature_of
from mien.entity import Entity
from mien.errors import MienError, brief
from mien.scene.checks import check_field, check_kind, check_shows
from mien.scene.labels import Text, read_field
from mien.scene.owners import shown_by
from mien.scene.words import Translate
from mien.world import MOST_TYPED, Choice, Choosable, World, internals

#: Every action that some button presses, so that a view does not warn that no key is bound to it.
BUTTON_ACTIONS = {"back", "saved", "loaded", "started"}
#: A game that makes up actions as it goes must not fill the memory with them.
MOST_ACTIONS = 10_000
#: In a `Choice`, the row that stands for a menu's `back`.
BACK = -1
_NO_EVENTS = NoneType, bool, int, float, str, list, tuple, dict, set, Done
#: Control codes, breaks of lines and surrogates. `isprintable` varies with Python's version.
UNTYPABLE = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u2028\\u2029\\ud800-\\udfff]")


@dataclass(slots=True)
class Button:
    """A row of a `Menu` or a `Say`, for the player to press.

    If `action` is a name, such as "play", the button presses that action for one tick. No key need
    be bound to it. Any other object is an event, which is sent to the menu's entity.

    >>> world = World(resources=[Menu(Button("Fire!", "fire")), Input()])
    >>> choose(world, "Fire!")  # as a click does
    >>> world.step()
    >>> "fire" in world.resource(Input).pressed
    True
    """

    __files__ = ("icon",)

    label: str
    action: object
    _: KW_ONLY
    #: An image's file, or a name in the view's art.
    icon: str | None = None
    #: With `shows`, this may be the name of a field: `enabled="can_build"`.
    enabled: bool | str = True
    #: A component's class, whose fields fill in the label's braces. With None, the menu's is used.
    shows: type | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.label, str):
            raise MienError(
                'A Button takes a label and an action, as in Button("Quit", "quit"), '
                f"not {brief((self.label, self.action), 60)}."
            )
        check_action(self, "action")
        check_kind(self, "icon", str | None, "an image's file, or a name in the view's art")
        check_kind(self, "enabled", int | str, "True, False or the name of a field")
        check_shows(self)

    __post_load__ = __post_init__


@dataclass(slots=True)
class Field:
    """A row to type or paste into. Enter sends the event `kind(text)` to the menu's entity."""

    label: str
    kind: type
    #: The most letters that it takes, up to 100.
    most: int = 20

    def __post_init__(self) -> None:
        check_kind(self, "label", str, "text")
        if not (isinstance(self.kind, type) and _takes_text(self.kind)):
            raise MienError(
                f"Field.kind is the class of an event that takes the text, not {brief(self.kind)}."
            )
        if type(self.most) is not int or not 1 <= self.most <= MOST_TYPED:
            raise MienError(f"Field.most is from 1 to {MOST_TYPED}, not {brief(self.most)}.")

    __post_load__ = __post_init__

    def takes(self, text: str) -> bool:
        return len(text) <= self.most and not UNTYPABLE.search(text)


class Row(NamedTuple):
    """A Button or a Field, in its menu."""

    control: Button | Field
    menu_shows: type | None
    #: Whether it came from a field. Its label may then hold a player's words, braces and all.
    is_data: bool

    @property
    def shows(self) -> type | None:
        return getattr(self.control, "shows", None) or self.menu_shows

    @property
    def _label_shows(self) -> type | None:
        return getattr(self.control, "shows", None) if self.is_data else self.shows

    def check(self) -> None:
        if shows := self._label_shows:
            text_of(self.control.label, shows)
        if isinstance(name := getattr(self.control, "enabled", True), str):
            if not self.shows:
                raise MienError(f"To go by {name!r}, a Button needs shows=ItsClass.")
            check_field(self.control, self.shows, name)

    def label(self, world: World, entity: Entity, translate: Translate = str) -> str:
        control = self.control
        return filled_in(world, entity, control, control.label, self._label_shows, translate)

    def is_enabled(self, world: World, entity: Entity) -> bool:
        enabled = getattr(self.control, "enabled", True)
        if not (isinstance(enabled, str) and self.shows):
            return bool(enabled)
        shown = shown_by(world, entity, self.control, self.shows)
        return shown is not None and bool(read_field(self.control, shown, enabled))


class HasRows(Choosable):
    """The base of each kind of menu."""

    __slots__ = ()

    @property
    def heading(self) -> str:
        return ""

    @property
    def way_back(self) -> object:
        """What leaving it sends or presses, or None if it cannot be left."""
        back = getattr(self, "back", None)
        return None if back == "" else back

    def rows(self, world: World, entity: Entity) -> list[Row]:
        raise NotImplementedError

    def choice(
        self,
        world: World,
        entity: Entity,
        number: int,
        row: Row | None,
        player: int,
        text: str = "",
    ) -> Choice:
        """The press of one of `rows`, or with `BACK` and None, of its `back`."""
        return Choice(player, entity, number, self._digest(world, entity, row), text)

    def action_for(self, world: World, choice: Choice) -> object:
        entity, number = choice.entity, choice.row
        if number == BACK:
            is_same = choice.digest == self._digest(world, entity, None)
            return self.way_back if is_same else None
        rows = self.rows(world, entity)
        if not 0 <= number < len(rows) or choice.digest != self._digest(
            world, entity, rows[number]
        ):
            return None
        if isinstance(control := rows[number].control, Field):
            return control.kind(choice.text) if control.takes(choice.text) else None
        return control.action if rows[number].is_enabled(world, entity) else None

    def _digest(self, world: World, entity: Entity, row: Row | None) -> int:
        """It has the state too, so that a double press does not skip a second line that is alike.

        Words are taken before they are filled in, since a label may count down as it is pressed.
        """
        state, slots = internals(world).states.declarer(entity, type(self)) or (None, [])
        paths = [slot.nodes[0].path for slot in slots if state and state.is_live(slot)]
        does: object = getattr(self, "back", None)
        if row and isinstance(row.control, Button):
            does = row.control.label, row.control.action
        elif row:
            does = row.control
        with explaining("press", f" in entity {entity}'s {type(self).__name__}"):
            whole = type(self).__name__, paths, self.heading, does
            return Checksum(world.random).of(whole) % 2**32


def check_action(holder: object, name: str) -> None:
    action: Any = getattr(holder, name)
    if isinstance(action, str) and action:
        if len(BUTTON_ACTIONS) < MOST_ACTIONS:
            BUTTON_ACTIONS.add(action)
    elif type(action) in _NO_EVENTS or isinstance(action, type) or isroutine(action):
        hint = f" Write {action.__name__}()." if isinstance(action, type) else ""
        raise MienError(
            f"{type(holder).__name__}.{name} is the name of an action, or an event, "
            f"not {brief(action, 60)}.{hint}"
        )


@lru_cache(1024)
def _takes_text(kind: Any) -> bool:
    try:
        signature_of(kind).bind("")
    except (TypeError, ValueError):
        return False
    return kind not in _NO_EVENTS


def filled_in(
    world: World, entity: Entity, user: object, words: str, shows: type | None, translate: Translate
) -> str:
    """Empty while the component that it shows is parked."""
    if shows is None:
        return translate(str(words))
    shown = shown_by(world, entity, user, shows)
    return "" if shown is None else text_of(words, shows).filled_in(shown, translate)


@lru_cache(1024)
def text_of(words: str, shows: type | None) -> Text:
    return Text(words, shows=shows)
