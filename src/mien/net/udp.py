"""Sessions over UDP. The others reach each other through the host.

Each datagram starts with a MAC, whose key comes from the match's code. One without is ignored.
"""

import hashlib
import hmac
import secrets
import socket
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from mien.errors import MienError
from mien.net.desync import NetError
from mien.net.packets import MAX_BYTES, Player, check_range
from mien.net.session import TIMEOUT, Session
from mien.world import World

#: For a match's code. No two of the letters look alike, and twelve of them make 60 bits.
LETTERS, LENGTH = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789", 12
MAC_BYTES = 16
#: The most datagrams to read in one step, so that a flood cannot stop the game.
MOST_READ = 1000
#: The steps for which a seat is kept for a guest who has asked for it, and said no more.
RESERVED_STEPS = 120
Address = tuple[str, int]


class Ask(msgspec.Struct, array_like=True, tag=0):
    """A guest asks for a seat. The random token tells a repeated request from another guest's."""

    token: bytes


class Seat(msgspec.Struct, array_like=True, tag=1):
    token: bytes
    #: 0 if the game is full.
    player: Player
    players: Player
    delay: int


class Carried(msgspec.Struct, array_like=True, tag=2):
    sender: Player
    to: Player
    data: bytes


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Ask | Seat | Carried).decode


def host(
    world: World, players: int = 2, port: int = 7770, bind: str = "0.0.0.0", delay: int = 2
) -> Session:
    """A `Session` for player 1, with its `port` and a random `code`. Port 0 is any that is free."""
    check_range("port", port, 0, 65535)
    code = "".join(secrets.choice(LETTERS) for _ in range(LENGTH))
    try:
        link = _HostLink(_Socket(code, (bind, port)), players, delay)
    except (OSError, TypeError) as error:
        raise MienError(
            f"Cannot host at {bind}:{port}: {error}. If the port is in use, pass another as port=."
        ) from None
    session = _UdpSession(world, link, players, delay)
    session.port, session.code = link.socket.port, "-".join((code[:4], code[4:8], code[8:]))
    return session


def join(world: World, address: str, code: str) -> Session:
    """A `Session` for the next free player, at "address:port". `player` is 0 until it is seated."""
    text = str(address).strip()
    name, colon, port = text.rpartition(":")
    if not colon:
        name, port = text, "7770"
    if not (name and port.isdecimal() and 0 < int(port[:6]) < 65536):
        raise MienError(f'The address to join is like "192.168.1.5:7770", not {address!r:.60}.')
    letters = "".join(filter(str.isalnum, str(code).upper()))
    if len(letters) != LENGTH or not set(letters) <= set(LETTERS):
        raise MienError(
            f"The host's code is like ABCD-EFGH-2345, with no I, O, 0 or 1, not {code!r:.40}."
        )
    try:
        there = socket.gethostbyname(name), int(port)
    except (OSError, UnicodeError) as error:
        raise MienError(f"There is no computer at the address {name!r:.60}: {error}.") from None
    own = "127.0.0.1" if there[0].startswith("127.") else ""
    return _Guest(world, _GuestLink(_Socket(letters, (own, 0)), there))


class _Socket:
    def __init__(self, code: str, address: Address) -> None:
        self._key = hashlib.blake2b(code.encode(), person=b"mien netplay 1").digest()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(address)
        except BaseException:
            self._socket.close()
            raise
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.close = self._socket.close

    def send(self, message: Ask | Seat | Carried, to: Address) -> None:
        data = _encode(message)
        with suppress(OSError):  # which is only another way to lose a packet
            self._socket.sendto(self._mac(data) + data, to)

    def receive(self) -> Iterator[tuple[Ask | Seat | Carried, Address]]:
        for _ in range(MOST_READ):
            try:
                data, sender = self._socket.recvfrom(MAX_BYTES + 100)
                if hmac.compare_digest(data[:MAC_BYTES], self._mac(data[MAC_BYTES:])):
                    yield _decode(data[MAC_BYTES:]), sender
            except BlockingIOError:
                return
            except (OSError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                pass  # Windows raises for one that is too long, or an earlier one that failed

    def _mac(self, data: bytes) -> bytes:
        return hashlib.blake2b(data, key=self._key, digest_size=MAC_BYTES).digest()


class _HostLink:
    def __init__(self, opened: _Socket, players: int, delay: int) -> None:
        self.socket, self._players, self._delay = opened, players, delay
        #: By token, each guest's player; and by player, the one address that it is heard from.
        self._seats: dict[bytes, int] = {}
        self._addresses: dict[int, Address] = {}
        #: By player, the step at which each seat that has yet to be used can go to another.
        self._reserved: dict[int, int] = {}
        self._steps = 0

    def send(self, player: int, data: bytes) -> None:
        if player in self._addresses:
            self.socket.send(Carried(1, player, data), self._addresses[player])

    def receive(self) -> Iterator[tuple[int, bytes]]:
        self._steps += 1
        for message, address in self.socket.receive():
            if isinstance(message, Ask):
                self._answer(message.token, address)
            elif isinstance(message, Carried) and self._addresses.get(message.sender) == address:
                self._reserved.pop(message.sender, None)
                if message.to == 1:
                    yield message.sender, message.data
                elif message.to in self._addresses:
                    self.socket.send(message, self._addresses[message.to])

    def _answer(self, token: bytes, address: Address) -> None:
        if token not in self._seats:
            unused = range(len(self._seats) + 2, self._players + 1)  # the first guest is player 2
            lapsed = [player for player, until in self._reserved.items() if until <= self._steps]
            if free := unused or lapsed:
                player = free[0]
                self._seats = {key: it for key, it in self._seats.items() if it != player}
                self._seats[token], self._addresses[player] = player, address
                self._reserved[player] = self._steps + RESERVED_STEPS
            elif self._reserved:
                return  # it is not yet full for certain, and they will ask again
        player = self._seats.get(token, 0)
        if self._addresses.get(player, address) == address:
            self.socket.send(Seat(token, player, self._players, self._delay), address)


class _GuestLink:
    def __init__(self, opened: _Socket, there: Address) -> None:
        self.socket, self.there, self._token = opened, there, secrets.token_bytes(8)
        self.seat: Seat | None = None

    def ask(self) -> None:
        self.socket.send(Ask(self._token), self.there)
        for message, _ in self.socket.receive():
            if isinstance(message, Seat) and message.token == self._token:
                self.seat = message

    def send(self, player: int, data: bytes) -> None:
        if self.seat:
            self.socket.send(Carried(self.seat.player, player, data), self.there)

    def receive(self) -> Iterator[tuple[int, bytes]]:
        for message, _ in self.socket.receive():
            if isinstance(message, Carried) and self.seat and message.to == self.seat.player:
                yield message.sender, message.data


class _UdpSession(Session):
    def __init__(
        self, world: World, link: _HostLink | _GuestLink, players: int, delay: int
    ) -> None:
        self._socket = link.socket
        try:
            super().__init__(world, link, player=1, players=players, delay=delay)
        except BaseException:
            self._socket.close()
            raise

    def _end(self, reason: str, left: int | None = None, blame: int = 0) -> None:
        try:
            super()._end(reason, left, blame)
        finally:
            self._socket.close()


class _Guest(_UdpSession):
    def __init__(self, world: World, link: _GuestLink) -> None:
        super().__init__(world, link, players=2, delay=0)  # until the host's `Seat` says
        self._guest, self.player = link, 0

    @property
    def waiting_for(self) -> list[int]:
        return super().waiting_for if self.player else [1]

    def _receive(self) -> None:
        where = "{}:{}".format(*self._guest.there)
        if not self.player:
            self._guest.ask()
            if (seat := self._guest.seat) and seat.player:
                self._seat(seat.player, seat.players, seat.delay)
                self._rollback.match.player = seat.player
            elif seat:
                raise NetError(f"The game at {where} is full.")
        if self.player:
            super()._receive()
        has_heard_host = self.player and self._peers[1].last
        if not has_heard_host and self._steps * self.world.dt >= TIMEOUT:
            raise NetError(
                f"{where} has not answered in {TIMEOUT} seconds. Check the address and the code. "
                "Across the internet, the host must forward that UDP port."
            )

    def _send(self, left: int = 0) -> None:
        if self.player:
            super()._send(left)
