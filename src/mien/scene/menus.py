"""Menus and dialogue boxes, as data. Their layout and focus belong to the view."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mien.entity import Entity
from mien.errors import MienError, brief, translatable
from mien.scene.checks import check_choice, check_field, check_kind, check_shows
from mien.scene.labels import PLACES, read_field
from mien.scene.owners import shown_by
from mien.scene.rows import Button, Field, HasRows, Row, check_action, text_of
from mien.world import World

EDGES = "top", "bottom", "left", "right"


@dataclass(frozen=True, slots=True)
class Next:
    """The event that a player has gone on from a `Say` with no buttons. Any button can send it."""


class _Listed(HasRows):
    """What a Menu and a Say share: rows that are listed, or are named and come from data."""

    __slots__ = ()
    buttons: list[Button | Field | str]
    shows: type | None

    def rows(self, world: World, entity: Entity) -> list[Row]:
        self.check()  # a game may set its fields at any time
        rows = []
        for each in self.buttons:
            if isinstance(each, str):
                rows += self._rows_from(each, world, entity)
            else:
                rows.append(Row(each, self.shows, is_data=False))
        return rows

    def check(self) -> None:
        check_shows(self)
        name = type(self).__name__
        for each in self.buttons:
            if isinstance(each, str) and self.shows:
                check_field(self, self.shows, each)
            elif isinstance(each, str):
                raise MienError(
                    f"A {name} takes Buttons, not {each!r:.60}. "
                    "For the rows in a field of that name, it needs shows=ItsClass."
                )
            elif isinstance(each, Button | Field):
                Row(each, self.shows, is_data=False).check()
            else:
                raise MienError(f"A {name} takes Buttons, one by one, not {each!r:.60}.")

    def _rows_from(self, name: str, world: World, entity: Entity) -> list[Row]:
        assert self.shows
        shown = shown_by(world, entity, self, self.shows)
        found = [] if shown is None else read_field(self, shown, name)
        is_ordered = isinstance(found, Iterable) and not isinstance(found, str | set | frozenset)
        listed: list[Any] = list(found) if is_ordered else [None]
        if not all(isinstance(each, Button | Field) for each in listed):
            raise MienError(
                f"{self.shows.__name__}.{name} has the rows of a {type(self).__name__}, so it is a "
                f"list of Buttons, not {brief(listed if is_ordered else found, 60)}."
                + (" Put @property above it." if callable(found) else "")
            )
        rows = [Row(each, self.shows, is_data=True) for each in listed]
        for row in rows:
            row.check()
        return rows


def _joined(listed: Sequence[Any], more: Iterable[Any] | str) -> list[Button | Field | str]:
    return [*listed, *([more] if isinstance(more, str) else more)]


@dataclass(slots=True, init=False)
class Menu(_Listed):
    """A column of buttons. The player uses the mouse, the arrows and Enter, or a gamepad.

    >>> title = State("title", Menu(Button("Play", "play"), title="Gem Hunt"))
    >>> playing = State("playing")
    >>> start = title.to(playing).when(pressed("play"))
    >>> screens = Machine("screens", states=[title, playing], transitions=[start])
    >>> world = World(resources=[screens, Input()])
    >>> choose(world, "Play")  # as a click does
    >>> world.step()
    >>> world.states(world.resources)
    ['playing']
    """

    #: The rows. A string among them names a field or property of the `shows` component, which holds
    #: more rows.
    buttons: list[Button | Field | str]
    title: str = ""
    #: Its place in the window, such as "top left", "bottom" or "center".
    window: str = "center"
    #: An edge of the window, such as "bottom". The buttons then lie along it, and the arrow keys go
    #: to the game.
    toolbar: str | None = None
    #: A component's class, whose fields fill in the braces of the title and of the buttons' labels.
    shows: type | None = None
    #: The action that Escape and the gamepad's B press, or the event that they send.
    back: object = None

    def __init__(
        self,
        *listed: Button | Field | str,
        title: str = "",
        window: str = "center",
        toolbar: str | None = None,
        shows: type | None = None,
        back: object = None,
        buttons: Iterable[Button | Field | str] | str = (),
    ) -> None:
        self.buttons, self.title, self.window = _joined(listed, buttons), title, window
        self.toolbar, self.shows, self.back = toolbar, shows, back
        self.check()

    @property
    def heading(self) -> str:
        return self.title

    def check(self) -> None:
        check_choice(self, "window", *PLACES)
        check_choice(self, "toolbar", *EDGES, None)
        check_kind(self, "title", str, "text")
        if self.back not in (None, ""):
            check_action(self, "back")
        _Listed.check(self)
        text_of(self.title, self.shows)


@dataclass(slots=True, init=False)
class Say(_Listed):
    """A dialogue box at the bottom of the window, with its answers.

    With no buttons, going on sends `Next()`. A long text goes on to more pages.

    >>> hello, quiet = State("hello", Say("Fine day!", speaker="Miller")), State("quiet")
    >>> talk = Machine("talk", states=[hello, quiet], transitions=[hello.to(quiet).on(Next)])
    >>> world = World(machines=[talk])
    >>> miller = world.spawn(talk)
    >>> choose(world)  # as Enter does
    >>> world.step()
    >>> world.states(miller)
    ['quiet']
    """

    __files__ = ("portrait",)

    text: str
    #: The answers. A string among them names a field or property of the `shows` component, which
    #: holds more answers.
    buttons: list[Button | Field | str]
    speaker: str = ""
    #: An image's file, or a name in the view's art.
    portrait: str | None = None
    #: A component's class, whose fields fill in the text, the speaker and the answers.
    shows: type | None = None

    def __init__(
        self,
        text: str,
        *listed: Button | Field | str,
        speaker: str = "",
        portrait: str | None = None,
        shows: type | None = None,
        buttons: Iterable[Button | Field | str] | str = (),
    ) -> None:
        self.text, self.buttons = text, _joined(listed, buttons)
        self.speaker, self.portrait, self.shows = speaker, portrait, shows
        self.check()

    @property
    def heading(self) -> str:
        return self.text

    def rows(self, world: World, entity: Entity) -> list[Row]:
        """With no answers, it has one that is not drawn."""
        return _Listed.rows(self, world, entity) or [GO_ON]

    def check(self) -> None:
        check_kind(self, "text", str, "text")
        check_kind(self, "speaker", str, "text")
        check_kind(self, "portrait", str | None, "an image's file, or a name in the view's art")
        _Listed.check(self)
        text_of(self.text, self.shows)
        text_of(self.speaker, self.shows)


GO_ON = Row(Button("", Next()), None, is_data=False)


class _ReadyMade(HasRows):
    """The view works its other rows, so the world knows only of the last."""

    __slots__ = ()

    def rows(self, world: World, entity: Entity) -> list[Row]:
        return [Row(Button("Back", "back"), None, is_data=False)]


@dataclass(frozen=True, slots=True)
class Options(_ReadyMade):
    """A ready-made menu of volumes, full screen, language and keys. Leaving it presses "back"."""

    title: str = translatable("Options")

    def __post_init__(self) -> None:
        check_kind(self, "title", str, "text")


@dataclass(frozen=True, slots=True)
class SaveSlots(_ReadyMade):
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
        text_of(self.note, self.shows)
        if type(self.count) is not int or not 1 <= self.count <= 1000:
            raise MienError(f"SaveSlots.count is from 1 to 1,000, not {brief(self.count)}.")


@dataclass(frozen=True, slots=True)
class Lobby(_ReadyMade):
    """A ready-made menu, to host a match of the view's world or to join one.

    It sets the view's `session`, and presses "started" once all have come. Leaving presses "back".
    """

    players: int = 2
    #: The network port to host on. If it is in use, another is taken.
    port: int = 7770
    bind: str = "0.0.0.0"

    def __post_init__(self) -> None:
        check_kind(self, "bind", str, "an address of this computer")
        if type(self.players) is not int or not 2 <= self.players <= 4:
            raise MienError(f"Lobby.players is from 2 to 4, not {brief(self.players)}.")
        if type(self.port) is not int or not 0 <= self.port < 2**16:
            raise MienError(f"Lobby.port is from 0 to 65,535, not {brief(self.port)}.")


@dataclass(frozen=True, slots=True)
class Playing:
    """For a view's `screens`: the view steps the level while this is live."""
