"""The datagrams of `host` and `join`, and what players type to reach each other.

Each datagram starts with a MAC, whose key comes from the match's code. One without is ignored.
"""

import hashlib
import hmac
import re
import secrets
import socket
from collections.abc import Iterator
from concurrent.futures import Future
from ipaddress import IPv4Address
from threading import Thread
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from mien.errors import MienError, translatable
from mien.net.endings import Ending
from mien.net.packets import MAX_BYTES, MAX_PLAYERS, Count, Digests, Player

PORT = 7770
#: For a match's code. No two of the letters look alike, and twelve of them make 60 bits.
LETTERS, LENGTH = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789", 12
MAC_BYTES = 16
#: The most datagrams to read in one step, so that a flood cannot stop the game.
MOST_READ = 1000
#: Room for all that three guests send while their host is stalled, if the system allows it.
BUFFER_BYTES = 2**20
Address = tuple[str, int]
Token = Annotated[bytes, Meta(max_length=16)]


class Ask(Struct, array_like=True, tag=3):
    """A guest asks for a seat, again and again until the match begins."""

    #: Random. It tells this guest from another.
    token: Token
    #: What the host last sent to this address, which shows that the guest really is there.
    cookie: Token
    game: Count
    #: Once it knows that its game is not the host's.
    digests: Digests | None


class Cookie(Struct, array_like=True, tag=4):
    token: Token
    cookie: Token


class Seat(Struct, array_like=True, tag=5):
    token: Token
    #: 0 if the game is full.
    player: Player
    players: Player
    delay: int
    #: Those who have yet to come.
    absent: Annotated[list[Player], Meta(max_length=MAX_PLAYERS)]


class Differs(Struct, array_like=True, tag=6):
    token: Token
    digests: Digests


class Bye(Struct, array_like=True, tag=7):
    """From a guest or the host, who is leaving before the match has begun."""

    token: Token


class Carried(Struct, array_like=True, tag=2):
    sender: Player
    to: Player
    data: bytes


Message = Ask | Cookie | Seat | Differs | Bye | Carried
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Message).decode


class Socket:
    def __init__(self, code: str, address: Address) -> None:
        letters = code.replace("-", "").encode()
        self._key = hashlib.blake2b(letters, person=b"mien netplay 1").digest()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
            self._socket.bind(address)
        except BaseException:
            self._socket.close()
            raise
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.close = self._socket.close
        #: Where the last send was to, and why it failed, if it did.
        self.failure: tuple[Address, str] | None = None

    def send(self, message: Message, to: Address) -> None:
        data = _encode(message)
        try:
            self._socket.sendto(self._mac(data) + data, to)
        except OSError as error:  # one is only a lost packet, but it may explain a silence
            self.failure = to, error.strerror or str(error)
        else:
            self.failure = None

    def receive(self) -> Iterator[tuple[Message, Address]]:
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


def new_code() -> str:
    return read_code("".join(secrets.choice(LETTERS) for _ in range(LENGTH)))


def read_code(typed: object) -> str:
    """In capitals and with dashes, however it was typed."""
    letters = "".join(filter(str.isalnum, str(typed).upper()))
    if len(letters) != LENGTH or not set(letters) <= set(LETTERS):
        text = translatable(
            "The host's code is like ABCD-EFGH-2345, with no I, O, 0 or 1, not {typed}."
        )
        raise MienError(Ending(text, typed=f"{typed!r:.40}"))
    return "-".join((letters[:4], letters[4:8], letters[8:]))


def seed_of(code: str) -> int:
    """One that all who have the code share, and from which the code cannot be worked out."""
    return int.from_bytes(hashlib.blake2b(code.encode(), person=b"mien seed").digest()[:4]) >> 1


def read_address(typed: object) -> Address:
    """A name and a port. Spaces do no harm, and one may stand for the colon."""
    tidied = re.sub(r" ?([.:]) ?", r"\1", " ".join(str(typed).split()))
    found = re.fullmatch(r"([^\s:]{1,253})(?:[ :]([0-9]{1,5}))?", tidied)
    if not found or not 0 < (port := int(found[2] or PORT)) < 65536:
        text = translatable("The address to join is like 192.168.1.5:7770, not {typed}.")
        raise MienError(Ending(text, typed=f"{typed!r:.60}"))
    return found[1], port


def look_up(name: str) -> Future[str]:
    """A name's number. That can take many seconds, so a thread does it."""
    found = Future[str]()

    def ask() -> None:
        try:
            found.set_result(socket.gethostbyname(name))
        except (OSError, ValueError) as error:
            found.set_exception(error)

    try:
        found.set_result(str(IPv4Address(name)))
    except ValueError:
        Thread(target=ask, daemon=True).start()  # not an executor, which would hold up the exit
    return found


def own_address(bind: str) -> str:
    """What others on this network call this computer."""
    if bind not in ("", "0.0.0.0"):
        return bind
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:  # for UDP this only picks a route, and sends nothing
            probe.connect(("192.0.2.1", PORT))  # an address that is kept for examples
        except OSError:
            return "127.0.0.1"
        own: str = probe.getsockname()[0]
        return own
