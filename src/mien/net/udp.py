"""Sessions over UDP. The others reach each other through the host."""

import secrets
from collections.abc import Iterator

from mien.errors import MienError
from mien.net import endings
from mien.net.endings import Ending, NetError, Refused
from mien.net.facts import Facts
from mien.net.packets import Digests, check_range
from mien.net.seats import HostLink
from mien.net.session import LAST_PACKET_COPIES, TIMEOUT, Session
from mien.net.sockets import (
    PORT,
    Address,
    Ask,
    Bye,
    Carried,
    Cookie,
    Differs,
    Seat,
    Socket,
    look_up,
    new_code,
    read_address,
    read_code,
)
from mien.world import World


def host(
    world: World,
    players: int = 2,
    port: int = PORT,
    bind: str = "0.0.0.0",
    delay: int = 2,
    timeout: float = TIMEOUT,
    code: str | None = None,
) -> Session:
    """A `Session` for player 1, with its `port` and its `code`, which is random unless it is given.

    Port 0 is any that is free.
    """
    check_range("port", port, 0, 65535)
    code = new_code() if code is None else read_code(code)
    try:
        link = HostLink(Socket(code, (bind, port)), players, delay)
    except (OSError, TypeError) as error:
        raise MienError(
            f"Cannot host at {bind}:{port}: {error}. If the port is in use, pass another as port=."
        ) from None
    session = _Host(world, link, players, delay, timeout)
    session.port, session.code = link.socket.port, code
    return session


def join(world: World, address: str, code: str, timeout: float = TIMEOUT) -> Session:
    """A `Session` for the next free player, at "address:port". `player` is 0 until it is seated."""
    return _Guest(world, _GuestLink(read_address(address), read_code(code)), timeout)


class _GuestLink:
    def __init__(self, typed: Address, code: str) -> None:
        self.typed, self._code, self._number = typed, code, look_up(typed[0])
        #: It is opened once the host's name has been looked up.
        self.socket: Socket | None = None
        self._there = typed
        self._token, self._cookie = secrets.token_bytes(8), b""
        self.seat: Seat | None = None
        #: The narrowest that the host has sent, if its game is another.
        self.digests: Digests | None = None
        #: Whether the host's session has spoken, which it does once every seat is taken.
        self.has_begun = self.has_host_left = False
        #: For how many steps the host has not answered.
        self.silence = 0

    def ask(self, facts: Facts) -> None:
        self.silence += 1
        if self.socket is None and self._number.done():
            self._open()
        digests = self.digests and facts.narrowed(self.digests)
        self._send(Ask(self._token, self._cookie, facts.checksum, digests))

    def send(self, player: int, data: bytes) -> None:
        if self.seat and self.has_begun:
            self._send(Carried(self.seat.player, player, data))

    def receive(self) -> Iterator[tuple[int, bytes]]:
        for message, _ in self.socket.receive() if self.socket else ():
            if not isinstance(message, Carried):
                if message.token == self._token and not self.has_begun:
                    self._hear(message)
            elif self.seat and message.to == self.seat.player:
                self.has_begun = True
                yield message.sender, message.data

    def say_bye(self) -> None:
        self._send(Bye(self._token))

    def _open(self) -> None:
        name, port = self.typed
        if error := self._number.exception():
            raise NetError(Ending(endings.NO_COMPUTER, address=f"{name!r:.60}", error=error))
        self._there = self._number.result(), port
        self.socket = Socket(self._code, ("127.0.0.1" * self._there[0].startswith("127."), 0))

    def _send(self, message: Ask | Bye | Carried) -> None:
        if self.socket:
            self.socket.send(message, self._there)

    def _hear(self, message: object) -> None:
        match message:
            case Cookie(cookie=cookie):
                self._cookie = cookie
            case Seat():
                self.seat, self.silence = message, 0
            case Differs(digests=digests) if not self.digests or digests.size < self.digests.size:
                self.digests, self.silence = digests, 0
            case Bye():
                self.has_host_left = True


class _UdpSession(Session):
    """Its link has seen to it that every player has the same game and settings."""

    _link: HostLink | _GuestLink

    def __init__(
        self, world: World, link: HostLink | _GuestLink, players: int, delay: int, timeout: float
    ) -> None:
        try:
            super().__init__(world, link, 1, players, delay, timeout=timeout)
        except BaseException:
            if link.socket:
                link.socket.close()
            raise

    def _settings(self) -> dict[str, int]:
        return {}

    def _explained(self, silence: Ending) -> Ending:
        if not (failure := self._link.socket and self._link.socket.failure):
            return silence
        return Ending(endings.CANNOT_SEND, address="{}:{}".format(*failure[0]), error=failure[1])

    def _end(self, reason: Ending, left: int | None = None, blame: int = 0) -> None:
        if self.ended:
            return
        try:
            super()._end(reason, left, blame)
        finally:
            if self._link.socket:
                for _ in range(LAST_PACKET_COPIES):
                    self._link.say_bye()
                self._link.socket.close()


class _Host(_UdpSession):
    _link: HostLink

    def __init__(
        self, world: World, link: HostLink, players: int, delay: int, timeout: float
    ) -> None:
        super().__init__(world, link, players, delay, timeout)
        link.facts = self._facts

    @property
    def waiting_for(self) -> list[int]:
        return self._link.absent or super().waiting_for

    def _after_step(self) -> None:
        super()._after_step()
        if refusals := self._link.refusals:
            number = (self._link.absent or [self.players])[0]
            self.refused = Ending(endings.DIFFERENT, number=number, what=refusals.pop(0))
            raise Refused(self.refused)


class _Guest(_UdpSession):
    _link: _GuestLink

    def __init__(self, world: World, link: _GuestLink, timeout: float) -> None:
        super().__init__(world, link, 2, 0, timeout)  # until the host's `Seat` says
        self.player = self._rollback.match.player = 0

    @property
    def waiting_for(self) -> list[int]:
        link = self._link
        if link.has_begun:
            return super().waiting_for
        is_in_touch = link.seat and link.silence * self.world.dt < 1
        return (link.seat.absent if link.seat and is_in_touch else []) or [1]

    def _receive(self) -> None:
        link = self._link
        if link.has_begun:
            return super()._receive()
        messages = list(link.receive())
        if (seat := link.seat) and seat.player not in (0, self.player):
            self._seat(seat.player, seat.players, seat.delay)
        if link.has_begun:
            return self._take_all(messages)
        link.ask(self._facts)
        if link.has_host_left:
            self.left = 1
        elif refusal := self._refusal():
            self._end(refusal, left=1)
            raise NetError(refusal)

    def _refusal(self) -> Ending | None:
        link, address = self._link, "{}:{}".format(*self._link.typed)
        if link.digests and link.digests.size == 1:
            return Ending(endings.DIFFERENT, number=1, what=self._facts.name(link.digests))
        if link.seat and not link.seat.player:
            return Ending(endings.FULL, address=address)
        if link.silence * self.world.dt < self._timeout:
            return None
        seconds = f"{self._timeout:g}"
        if link.seat:
            return self._explained(Ending(endings.SILENT, number=1, seconds=seconds))
        return self._explained(Ending(endings.NO_ANSWER, address=address, seconds=seconds))

    def _send(self, left: int = 0) -> None:
        if self._link.has_begun:
            super()._send(left)
