"""The menu from which a player hosts a match, or joins one."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

import arcade

from mien.arcade.menus.page import Page, Press, Row
from mien.arcade.menus.text_box import TextBox
from mien.arcade.netplay import translated, waiting_for
from mien.errors import MienError, translatable
from mien.net import Session, host, join
from mien.net.sockets import new_code, own_address, read_address, read_code, seed_of
from mien.scene import Lobby
from mien.scene.words import Words
from mien.world import World

#: An address and then a code, as the host copies them.
_BOTH = re.compile(r"\s*(\S+)\s+(\w{4}-\w{4}-\w{4})\s*")
#: Either box has room for both.
_MOST_TYPED = 280


class View(Protocol):
    """What a lobby needs of its `WorldView`."""

    world: World
    window: arcade.Window
    session: Session | None

    def before_match(self, seed: int) -> None: ...


class LobbyMenu:
    """It lasts as long as its view, so a guest need not type the address twice."""

    def __init__(self, view: View) -> None:
        self._view, self._words = view, Words.of(view.world)
        self._address, self._code = TextBox(_MOST_TYPED), TextBox(_MOST_TYPED)
        #: While it is open: the component, and what presses its actions.
        self._open: tuple[Lobby, Press] | None = None
        self._is_joining = False
        #: The row of the joining page to put the focus on, and what makes that page a new one.
        self._start, self._identity = 0, object()
        #: The one that it has made, until its match begins.
        self._session: Session | None = None
        self._own_address = ""
        self._notice: object = ""
        #: The last refusal that has been made the notice.
        self._refused: str | None = None

    @property
    def is_open(self) -> bool:
        return self._open is not None

    def page(self, lobby: Lobby, press: Press) -> Page:
        self._open = lobby, press
        if self._session:
            return self._waiting_page(self._session)
        return self._joining_page() if self._is_joining else self._first_page(lobby, press)

    def update(self) -> None:
        """Call once a frame."""
        if not (self._open and (session := self._session)):
            return
        if session.has_begun:  # at every frame, since a paused clock drops presses
            self._code.text = ""  # the next match will have another
            self._open[1]("started")
        elif session.ended:
            self._cancel()
            self._notice = session.ended
        elif session.refused and session.refused is not self._refused:
            self._notice = self._refused = session.refused

    def close(self) -> None:
        """A match that has yet to begin is given up."""
        if self._session and not self._session.has_begun:
            self._cancel()
        self._open = self._session = None
        self._turn_to(is_joining=False)

    def _first_page(self, lobby: Lobby, press: Press) -> Page:
        say, back = self._words.say, partial(press, "back")
        rows = [
            Row(say("Host a game"), partial(self._host, lobby)),
            Row(say("Join a game"), partial(self._turn_to, is_joining=True)),
            Row(say("Back"), back),
        ]
        return Page(say("Online"), rows, "first", back, translated(self._notice, self._words))

    def _joining_page(self) -> Page:
        say, back = self._words.say, partial(self._turn_to, is_joining=False)
        for box in self._address, self._code:
            if both := _BOTH.fullmatch(box.text):
                self._address.text, self._code.text = both.groups()
        rows = [
            Row(say("Address"), self._next_or_join, text_box=self._address),
            Row(say("Code"), self._join, text_box=self._code),
            Row(say("Join"), self._join),
            Row(say("Back"), back),
        ]
        notice = translated(self._notice, self._words) or say("Type or paste what the host sees.")
        return Page(say("Join a game"), rows, self._identity, back, notice, start=self._start)

    def _waiting_page(self, session: Session) -> Page:
        """It has few enough rows for a small window, however many play."""
        say, words, rows = self._words.say, self._words, []
        title, hint = say("Join a game"), "" if session.player else say("Calling the host")
        if code := session.code:
            address = f"{self._own_address}:{session.port}"
            title = say("Host a game")
            hint = say("Pass the address and the code on to the other players.")
            rows = [Row(say("Copy both"), partial(self._copy, f"{address} {code}"))]
            for label, text in (say("Address"), address), (say("Code"), code):
                rows.append(Row(label, partial(self._copy, text), value=text, stresses_value=True))
        if session.player:
            absent = session.waiting_for
            others = waiting_for(absent, words) if absent else say("All are here.")
            rows.append(
                Row(say("You are player {number}", number=session.player), None, value=others)
            )
        # Once it has begun, the screens are on their way to the match.
        cancel = None if session.has_begun else self._cancel
        rows.append(Row(say("Cancel"), cancel))
        notice = translated(self._notice, words) or hint
        return Page(title, rows, (session, len(rows)), cancel, notice)

    def _turn_to(self, is_joining: bool) -> None:
        self._is_joining, self._notice = is_joining, ""
        self._focus_on(0)
        self._select_typed()

    def _focus_on(self, row: int) -> None:
        self._start, self._identity = row, object()

    def _select_typed(self) -> None:
        """So that what is typed or pasted next replaces it."""
        self._address.is_selected = self._code.is_selected = True

    def _host(self, lobby: Lobby) -> None:
        def open_port(world: World, code: str) -> Session:
            hosted = partial(host, world, lobby.players, bind=lobby.bind, code=code)
            try:
                return hosted(port=lobby.port)
            except MienError as error:
                if not isinstance(error.__context__, OSError):
                    raise
                return hosted(port=0)  # as for a second copy of the game on one computer

        self._own_address = own_address(lobby.bind)
        self._begin(new_code(), open_port)

    def _next_or_join(self) -> None:
        if self._code.text:
            self._join()
        else:
            self._focus_on(1)

    def _join(self) -> None:
        address = self._address.text
        try:
            self._focus_on(0)
            read_address(address)
            self._focus_on(1)
            code = read_code(self._code.text)
        except MienError as error:
            self._notice = error.args[0]
        else:
            self._select_typed()
            self._begin(code, lambda world, code: join(world, address, code))

    def _begin(self, code: str, connect: Callable[[World, str], Session]) -> None:
        view, self._notice = self._view, ""
        view.session = None
        view.before_match(seed_of(code))
        try:
            view.session = self._session = connect(view.world, code)
        except MienError as error:
            if not isinstance(error.__context__, OSError):  # it is the game's own fault
                raise
            self._notice = error.args[0]

    def _cancel(self) -> None:
        if self._view.session is self._session:
            self._view.session = None
        self._session, self._notice = None, ""

    def _copy(self, text: str) -> None:
        with suppress(NotImplementedError):  # a headless window has no clipboard
            self._view.window.set_clipboard_text(text)
        self._notice = translatable("Copied.")
