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
        self._address, self._code = TextBox(260), TextBox(20)
        #: While it is open: the component, and what presses its actions.
        self._open: tuple[Lobby, Press] | None = None
        self._is_joining = False
        #: The row of the joining page to put the focus on.
        self._start = 0
        #: The one that it has made, until its match begins.
        self._session: Session | None = None
        self._own_address = ""
        self._notice: object = ""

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
        if session.ended:
            self._cancel()
            self._notice = session.ended
        elif session.has_begun and self._notice is not _BEGUN:
            self._notice = _BEGUN
            self._open[1]("started")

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
        return Page(
            say("Join a game"), rows, ("join", self._start), back, notice, start=self._start
        )

    def _waiting_page(self, session: Session) -> Page:
        say, words, rows = self._words.say, self._words, []
        if code := session.code:
            address = f"{self._own_address}:{session.port}"
            rows = [
                Row(say("Copy both"), partial(self._copy, f"{address} {code}")),
                Row(say("Address"), partial(self._copy, address), value=address),
                Row(say("Code"), partial(self._copy, code), value=code),
            ]
        absent = session.waiting_for
        for player in range(1, session.players + 1) if session.player else ():
            whether = say("Not here yet") if player in absent else say("Here")
            value = say("You") if player == session.player else whether
            rows.append(Row(say("Player {number}", number=player), None, value=value))
        rows.append(Row(say("Cancel"), self._cancel))
        notice = translated(self._notice or session.refused or "", words)
        if not (notice or code):
            notice = (
                waiting_for(absent, words) if session.player and absent else say("Calling the host")
            )
        notice = notice or say("Pass the address and the code on to the other players.")
        title = say("Host a game") if code else say("Join a game")
        return Page(title, rows, (session, len(rows)), self._cancel, notice)

    def _turn_to(self, is_joining: bool) -> None:
        self._is_joining, self._start, self._notice = is_joining, 0, ""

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
            self._start = 1

    def _join(self) -> None:
        address = self._address.text
        try:
            self._start = 0
            read_address(address)
            self._start = 1
            code = read_code(self._code.text)
        except MienError as error:
            self._notice = error.args[0]
        else:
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
        self._notice = _COPIED


_BEGUN, _COPIED = translatable("All are here."), translatable("Copied.")
