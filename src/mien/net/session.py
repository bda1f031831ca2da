"""A match between computers: what each tells the others, and when it runs a tick."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, Self

from mien.errors import MienError, brief
from mien.net import packets
from mien.net.desync import NetError, checksum_of_game, desync, refuse_sets_of_text
from mien.net.inputs import InputQueue
from mien.net.packets import CHECKSUMS, MAX_PLAYERS, Packet
from mien.net.rollback import Rollback
from mien.world import PlayerInput, World, internals

Point = tuple[float, float]
#: The seconds of silence after which a player has left.
TIMEOUT = 5
MAX_DELAY, MAX_WINDOW = 30, 120
#: The most true ticks that are kept for want of the others' checksums.
MAX_UNCHECKED = 600
#: In steps: how long a lead is averaged over, and the least between two that are given up.
AVERAGED, GENTLY = 30, 6
#: Looking for sets takes a while, so it is done at one true tick in this many.
SETS_EVERY = 10


class Link(Protocol):
    """A way to reach the other players. It may lose, repeat and reorder what it carries."""

    def send(self, player: int, data: bytes) -> object: ...

    def receive(self) -> Iterable[tuple[int, bytes]]:
        """Each player and message that has come since the last call. It must not wait."""


@dataclass(frozen=True, slots=True)
class Left:
    """The event that a player has left, which ends the match. The world's resources are sent it."""

    player: int


@dataclass
class _Peer:
    #: The newest packet from them, and this session's step when it came.
    last: Packet | None = None
    heard_at: int = 0
    #: How many ticks this session is ahead of them, and the steps of a round trip. Both averaged.
    lead: float = 0.0
    ping: float = 0.0
    #: Their checksums that have yet to be compared, and the last tick that matched.
    checksums: dict[int, int] = field(default_factory=dict)
    matched: int = 0
    #: How many of this session's inputs they have.
    ack: int = 0


class Session:
    """One player's part in a match, over any `link`. It has no thread, and never reads the clock.

    Input takes effect `delay` ticks late, which makes rollbacks shorter. The session guesses at
    most `window` ticks ahead. Until the match is over, only its own ticks can change the world.
    """

    def __init__(
        self, world: World, link: Link, player: int, players: int, delay: int = 2, window: int = 8
    ) -> None:
        if not isinstance(world, World):
            raise MienError(f"A Session takes the World first, not {world!r:.60}.")
        check_range("players", players, 2, MAX_PLAYERS)
        check_range("window", window, 0, MAX_WINDOW)
        self.world, self._link, self._window = world, link, window
        #: For one that `host` made: its port, and what the others need in order to join.
        self.port: int | None = None
        self.code: str | None = None
        #: Why the match is over, and the player who left, if that is why.
        self.ended: str | None = None
        self.left: int | None = None
        #: Whether a view sends the mouse's place even if no control is bound to the mouse.
        self.sends_pointer = False
        self._steps = self._slowed_at = self._checked = 0
        #: The presses, clicks and drags of the calls that ran no tick.
        self._unsent: dict[str, list[object]] = {"pressed": [], "clicks": [], "drags": []}
        #: This computer's player, from 1, and how many there are.
        self.player, self.players = player, players
        self._queues: list[InputQueue] = []
        self._seat(player, players, delay)
        refuse_sets_of_text(world.snapshot())
        self._rollback = Rollback(world, self._queues)

    def _seat(self, player: int, players: int, delay: int) -> None:
        check_range("player", player, 1, players)
        check_range("delay", delay, 0, MAX_DELAY)
        self.player, self.players = player, players
        self._delay, self._game = delay, checksum_of_game(self.world, players, delay)
        self._queues[:] = (InputQueue(delay) for _ in range(players))
        self._peers = {
            other: _Peer(ack=delay) for other in range(1, players + 1) if other != player
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def waiting_for(self) -> list[int]:
        """The players who have yet to come, or who have been silent for half a second."""
        since = self._steps - 0.5 / self.world.dt
        return [n for n, it in self._peers.items() if not it.last or it.heard_at < since]

    @property
    def ping(self) -> float:
        """The seconds of a round trip to the furthest player."""
        return max(peer.ping for peer in self._peers.values()) * self.world.dt

    @property
    def rollbacks(self) -> int:
        """How many there have been."""
        return self._rollback.count

    def step(
        self,
        held: Collection[str] = (),
        *,
        pressed: Collection[str] = (),
        clicks: Iterable[tuple[str, Point]] = (),
        drags: Iterable[tuple[str, Point, Point]] = (),
        pointer: Point | None = None,
    ) -> bool:
        """Call once a frame, with this computer's input, as for `feed`. True if it ran a new tick.

        Once the match has `ended`, it does nothing.
        """
        now = packets.checked(held, pointer, sorted(pressed), list(clicks), list(drags))
        if self.ended:
            return False
        self._keep_unsent(now)
        self._steps += 1
        try:
            self._receive()
            has_run = self._has_started() and self._advance(now.held, now.pointer)
            self._compare_checksums()
        except Exception as error:
            self._end(self.ended or str(error), None if self.ended else self.player)
            raise
        self._send()
        silent = (n for n, it in self._peers.items() if it.last and self._is_late(it.heard_at))
        if gone := self.left or next(silent, None):
            how = "has left" if self.left else f"has been silent for {TIMEOUT} seconds"
            self._end(f"Player {gone} {how}.", gone)
            self.world.send(self.world.resources, Left(gone))
        return has_run

    def close(self) -> None:
        """Leave the match. The world is as it was after the last true tick, and is free again."""
        self._end(self.ended or "You have left.", self.left or self.player)

    def _keep_unsent(self, now: PlayerInput) -> None:
        """A press is not lost if no tick runs, but nor is all that is done during a long wait."""
        sent = self._queues[max(self.player - 1, 0)].at(self._rollback.tick + self._delay)
        for name, unsent in self._unsent.items():
            new = [each for each in getattr(now, name) if each not in getattr(sent, name)]
            unsent[:] = [*(each for each in unsent[-3:] if each not in new), *new]

    def _is_late(self, since: int) -> bool:
        return (self._steps - since) * self.world.dt >= TIMEOUT

    def _has_started(self) -> bool:
        return all(peer.last for peer in self._peers.values())

    def _advance(self, held: dict[str, float], pointer: Point | None) -> bool:
        rollback, own = self._rollback, self._queues[self.player - 1]
        end = before = rollback.furthest
        others = min(queue.known for queue in self._queues if queue is not own)
        if rollback.tick == before and not self.left:  # or else it has only to catch up
            end += before < others + self._window and not self._slows_down()
            # With no delay and no window, nobody could start unless each sent its input first.
            if own.known == before + self._delay and (end > before or own.known <= others):
                own.add(packets.checked(held, pointer, *self._unsent.values()))
                self._unsent = {name: [] for name in self._unsent}
        rollback.run_to(end)
        figures = f"ping {self.ping * 1000:.0f} ms, {rollback.count} rollbacks"
        rollback.match.figures = f"{figures} of {rollback.undone / (rollback.count or 1):.1f} ticks"
        return rollback.furthest > before

    def _slows_down(self) -> bool:
        """The one that is ahead would have all the rollbacks, so now and then it skips a step."""
        for peer in self._peers.values():
            if peer.last:  # both leads have the link's delay in them, and that cancels out
                lead = (self._rollback.furthest - peer.last.tick - peer.last.lead) / 2
                peer.lead += (lead - peer.lead) / AVERAGED
        if self._steps < self._slowed_at + GENTLY or all(
            it.lead < 0.75 for it in self._peers.values()
        ):
            return False
        self._slowed_at = self._steps
        for peer in self._peers.values():
            peer.lead -= 1
        return True

    def _receive(self) -> None:
        for player, data in self._link.receive():
            if (peer := self._peers.get(player)) and (packet := packets.decode(data)):
                self._take(player, peer, packet)

    def _take(self, player: int, peer: _Peer, packet: Packet) -> None:
        if packet.game != self._game and not peer.last:
            self.ended = (
                f"Player {player} has a different game: its world, machines, systems, delay or "
                "number of players is not the same as this one's."
            )
            raise NetError(self.ended)
        # Nobody can be further on than this, and so a packet cannot make the session grow.
        known = self._queues[self.player - 1].known
        limit = known + MAX_WINDOW + self._delay + 1
        is_possible = packet.ack <= known and packet.true <= known and packet.tick <= limit
        if packet.game != self._game or not is_possible or packet.echo > self._steps:
            return
        peer.ack = max(peer.ack, packet.ack)
        self._queues[player - 1].extend(packet.first, packet.inputs, limit)
        for tick, checksum in enumerate(packet.checksums, packet.true - len(packet.checksums) + 1):
            if tick > peer.matched:
                peer.checksums[tick] = checksum
        if 0 < packet.left <= self.players:
            self.left = self.left or (player if packet.left == self.player else packet.left)
        if not peer.last or packet.step > peer.last.step:
            peer.last, peer.heard_at = packet, self._steps
            if packet.echo:
                trip = self._steps - packet.echo
                peer.ping += (trip - peer.ping) / (10 if peer.ping else 1)

    def _send(self, left: int | None = None) -> None:
        rollback, own = self._rollback, self._queues[self.player - 1]
        true, tick = rollback.true, rollback.furthest
        ticks = [it for it in range(true - CHECKSUMS + 1, true + 1) if it in rollback.ticks]
        checksums = [self._checksum(each) for each in ticks]
        for player, peer in self._peers.items():
            first, echo, lead = peer.ack, 0, 0
            if peer.last:
                echo, lead = peer.last.step, min(max(tick - 1 - peer.last.tick, -1000), 1000)
            head = self._game, tick, lead, self._steps, echo, self._queues[player - 1].known
            packet = Packet(*head, first, own.since(first), true, checksums, left or 0)
            self._link.send(player, packets.encode(packet))

    def _checksum(self, tick: int) -> int:
        return self._rollback.ticks[tick].after.checksum % 2**32

    def _compare_checksums(self) -> None:
        rollback = self._rollback
        if rollback.true >= self._checked + SETS_EVERY:
            self._checked = rollback.true
            refuse_sets_of_text(rollback.match.true)
        for player, peer in self._peers.items():
            for tick in sorted(it for it in peer.checksums if it <= rollback.true):
                theirs = peer.checksums.pop(tick)
                if tick in rollback.ticks and theirs != self._checksum(tick):
                    self._desync(player, peer.matched, tick)
                peer.matched = tick
        oldest = min(rollback.true - CHECKSUMS, *(it.matched for it in self._peers.values()))
        rollback.forget_before(max(oldest, rollback.true - MAX_UNCHECKED))
        for queue in self._queues:
            queue.forget_before(min(rollback.true, *(it.ack for it in self._peers.values())))

    def _desync(self, other: int, matched: int, tick: int) -> None:
        ticks = [each for at, each in self._rollback.ticks.items() if matched <= at <= tick]
        self._end(f"Player {other}'s world is no longer the same as this one.", None, tick)
        raise desync(self.world, ticks, self.player, other)

    def _end(self, reason: str, left: int | None, true: int | None = None) -> None:
        if internals(self.world).match is not self._rollback.match:
            return
        self.ended, self.left = reason, left
        self._rollback.end()
        self._rollback.true = true or self._rollback.true  # so that the others stop there too
        with suppress(OSError):
            for _ in range(5):  # nothing will answer, so it is said often enough to get through
                self._steps += 1
                self._send(left)


def check_range(name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise MienError(f"A session's {name} is from {least} to {most}, not {brief(value)}.")
