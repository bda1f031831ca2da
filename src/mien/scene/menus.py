"""Menus, as data. Their layout and focus belong to the view, and all that they do is `Input`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache

from mien.entity import Entity
from mien.errors import MienError, brief
from mien.scene.checks import check_choice, check_field, check_kind, check_shows
from mien.scene.labels import PLACES, Text, read_field
from mien.scene.owners import shown_by, with_owners
from mien.scene.words import Translate, translatable
from mien.world import Input, World

EDGES = "top", "bottom", "left", "right"
#: Every action that some button presses, so that a view does not warn that no key is bound to it.
BUTTON_ACTIONS = {"back", "saved", "loaded"}
#: A game that makes up actions as it goes must not fill the memory with them.
MOST_ACTIONS = 10_000


@dataclass(slots=True)
class Button:
    """Pressing it presses `action` for one tick. No key needs to be bound to that."""

    __files__ = ("icon",)

    label: str
    action: str
    _: KW_ONLY
    #: An image's file, or a name in the view's art.
    icon: str | None = None
    #: With `shows`, this may be the name of a field: `enabled="can_build"`.
    enabled: bool | str = True
    #: A component's class, whose fields fill in the label as they do a `Text`. Or else the menu's.
    shows: type | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.label, str) and isinstance(self.action, str) and self.action):
            raise MienError(
                'A Button takes a label and an action, as in Button("Quit", "quit"), '
                f"not {brief((self.label, self.action), 60)}."
            )
        check_kind(self, "icon", str | None, "an image's file, or a name in the view's art")
        check_kind(self, "enabled", int | str, "True, False or the name of a field")
        check_shows(self)
        if len(BUTTON_ACTIONS) < MOST_ACTIONS:
            BUTTON_ACTIONS.add(self.action)

    __post_load__ = __post_init__


@dataclass(slots=True, init=False)
class Menu:
    """A column of buttons, which the mouse, the arrows, Enter and a gamepad work."""

    buttons: list[Button]
    title: str = ""
    #: Its place in the window, as for a `Text`.
    window: str = "center"
    #: An edge, such as "bottom", to lie along instead. It then leaves the arrows to the game.
    toolbar: str | None = None
    #: As a Button's, for the title and for every button that has none.
    shows: type | None = None
    #: An action for Escape and the gamepad's B to press.
    back: str | None = None

    def __init__(
        self,
        *listed: Button,
        title: str = "",
        window: str = "center",
        toolbar: str | None = None,
        shows: type | None = None,
        back: str | None = None,
        buttons: Iterable[Button] = (),
    ) -> None:
        self.buttons, self.title, self.window = [*listed, *buttons], title, window
        self.toolbar, self.shows, self.back = toolbar, shows, back
        self.check()

    def check(self) -> None:
        check_choice(self, "window", *PLACES)
        check_choice(self, "toolbar", *EDGES, None)
        check_kind(self, "title", str, "text")
        check_kind(self, "back", str | None, "the name of an action")
        check_shows(self)
        _text(self.title, self.shows)
        if self.back:
            BUTTON_ACTIONS.add(self.back)
        for button in self.buttons:
            if not isinstance(button, Button):
                raise MienError(f"A Menu takes Buttons, one by one, not {button!r:.60}.")
            if shows := button.shows or self.shows:
                _text(button.label, shows)
            if isinstance(button.enabled, str):
                if not shows:
                    raise MienError(f"To go by {button.enabled!r}, a Button needs shows=ItsClass.")
                check_field(button, shows, button.enabled)


@dataclass(frozen=True, slots=True)
class Options:
    """A ready-made menu of volumes, full screen, language and keys. Leaving it presses "back"."""

    title: str = translatable("Options")

    def __post_init__(self) -> None:
        check_kind(self, "title", str, "text")


@dataclass(frozen=True, slots=True)
class SaveSlots:
    """A ready-made menu that loads the view's world, or with `saving=True`, saves it.

    It then presses "loaded" or "saved". Its last button presses "back".
    """

    saving: bool = False
    #: What a slot says of its save. With `shows`, it is filled in as a `Text` is.
    note: str = ""
    shows: type | None = None
    count: int = 3

    def __post_init__(self) -> None:
        check_kind(self, "saving", bool, "True or False")
        check_kind(self, "note", str, "text")
        check_shows(self)
        _text(self.note, self.shows)
        if type(self.count) is not int or not 1 <= self.count <= 1000:
            raise MienError(f"SaveSlots.count is from 1 to 1,000, not {brief(self.count)}.")


def filled_in(
    world: World, entity: Entity, user: object, words: str, shows: type | None, translate: Translate
) -> str:
    """Empty while the component that it shows is parked."""
    if shows is None:
        return translate(str(words))
    shown = shown_by(world, entity, user, shows)
    return "" if shown is None else _text(words, shows).filled_in(shown, translate)


def is_enabled(world: World, entity: Entity, menu: Menu, button: Button) -> bool:
    if not (isinstance(button.enabled, str) and (shows := button.shows or menu.shows)):
        return bool(button.enabled)
    shown = shown_by(world, entity, button, shows)
    return shown is not None and bool(read_field(button, shown, button.enabled))


def player_of(world: World, entity: Entity) -> int:
    """A menu presses for the player whose Input its entity has, or an owner. Or else for 1."""
    own = (world.get(it, Input) for it in with_owners(world, entity) if world.has(it, Input))
    return next((keys.player for keys in own), None) or 1


def offered(world: World) -> list[tuple[int, str]]:
    """What the menus can press now: each player and action."""
    found = []
    for entity, menu in world.query(Menu):
        actions = [it.action for it in menu.buttons if is_enabled(world, entity, menu, it)]
        found += [(player_of(world, entity), it) for it in (*actions, menu.back) if it]
    for entity, _ in (*world.query(Options), *world.query(SaveSlots)):
        found.append((player_of(world, entity), "back"))
    return found


@lru_cache(1024)
def _text(words: str, shows: type | None) -> Text:
    return Text(words, shows=shows)
