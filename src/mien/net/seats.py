"""The host's side of the link: who has which seat, and passing guests' packets on to each other."""

import hashlib
import secrets
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from mien.net.facts import Facts
from mien.net.sockets import Address, Ask, Bye, Carried, Cookie, Differs, Seat, Socket

#: A guest who has not asked again for this many steps is absent, and another may take the seat.
PATIENCE = 120


@dataclass
class _Guest:
    token: bytes
    address: Address
    asked_at: int
    #: Whether its session has spoken. The seat is then its own for good.
    is_playing: bool = False


class HostLink:
    """It carries nothing until every seat is taken, so guests can come and go until then."""

    def __init__(self, opened: Socket, players: int, delay: int) -> None:
        self.socket, self._players, self._delay = opened, players, delay
        #: The session sets it.
        self.facts: Facts
        #: What differs in the game of each guest who has been turned away, until that is reported.
        self.refusals: list[str] = []
        self._refused = deque[bytes](maxlen=100)
        self._guests: dict[int, _Guest] = {}
        self._secret, self._steps = secrets.token_bytes(16), 0

    @property
    def absent(self) -> list[int]:
        since = self._steps - PATIENCE
        here = {n for n, it in self._guests.items() if it.is_playing or it.asked_at >= since}
        return [player for player in range(2, self._players + 1) if player not in here]

    def send(self, player: int, data: bytes) -> None:
        if (guest := self._guests.get(player)) and (guest.is_playing or not self.absent):
            self.socket.send(Carried(1, player, data), guest.address)

    def receive(self) -> Iterator[tuple[int, bytes]]:
        self._steps += 1
        for message, address in self.socket.receive():
            if isinstance(message, Ask):
                self._answer(message, address)
            elif isinstance(message, Bye):
                self._free(message.token, address)
            elif isinstance(message, Carried):
                sender = self._guests.get(message.sender)
                if sender is None or sender.address != address:
                    continue
                sender.is_playing = True
                if message.to == 1:
                    yield message.sender, message.data
                elif other := self._guests.get(message.to):
                    self.socket.send(message, other.address)

    def say_bye(self) -> None:
        for guest in self._guests.values():
            if not guest.is_playing:
                self.socket.send(Bye(guest.token), guest.address)

    def _answer(self, ask: Ask, address: Address) -> None:
        player = next((n for n, it in self._guests.items() if it.token == ask.token), None)
        if player and self._guests[player].address != address:
            return  # it is a copy
        cookie = hashlib.blake2b(repr(address).encode(), key=self._secret, digest_size=8).digest()
        if ask.cookie != cookie:
            return self.socket.send(Cookie(ask.token, cookie), address)
        if ask.game != self.facts.checksum:
            return self._refuse(ask, address)
        if player:
            self._guests[player].asked_at = self._steps
        elif self.absent:
            self._guests[player := self.absent[0]] = _Guest(ask.token, address, self._steps)
        elif not all(guest.is_playing for guest in self._guests.values()):
            return  # it is not yet full for certain, and they will ask again
        seat = Seat(ask.token, player or 0, self._players, self._delay, self.absent)
        self.socket.send(seat, address)

    def _refuse(self, ask: Ask, address: Address) -> None:
        digests = self.facts.narrowed(ask.digests) if ask.digests else self.facts.first_digests()
        self.socket.send(Differs(ask.token, digests), address)
        if digests.size == 1 and ask.token not in self._refused:
            self._refused.append(ask.token)
            self.refusals.append(self.facts.name(digests))

    def _free(self, token: bytes, address: Address) -> None:
        for player, guest in list(self._guests.items()):
            if (guest.token, guest.address) == (token, address) and not guest.is_playing:
                del self._guests[player]
