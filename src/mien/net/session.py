"""A match between computers: what each tells the others, and when it runs a tick."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, Self

from mien.errors import MienError
from mien.maths import Point
from mien.net import packets
from mien.net.desync import NetError, checksum_of_game, desync, refuse_sets_of_text
from mien.net.inputs import InputQueue, Unsent
from mien.net.packets import MAX_CHECKSUMS, MAX_LEAD, MAX_PLAYERS, Packet, check_range
from mien.net.rollback import CHECKSUM_EVERY, Rollback
from mien.world import Left, World, internals

#: The seconds of silence after which a player has left.
TIMEOUT = 5
MAX_DELAY, MAX_WINDOW = 30, 120
#: The most true ticks that are kept while the other players' checksums have yet to come.
MAX_UNCHECKED = 600
#: How many steps a peer's lead, and its ping, are averaged over.
LEAD_STEPS, PING_STEPS = 30, 10
#: A session that is this many ticks ahead of another skips a step, but only so often.
LEAD_TO_SKIP, STEPS_BETWEEN_SKIPS = 0.75, 6
#: Nothing answers the last packet of a match, so it is sent this many times to get through.
LAST_PACKET_COPIES = 5
#: Looking for sets takes a while, so it is done at one true tick in this many.
SETS_EVERY = 32
#: In steps: how often old ticks are dropped, and the inspector's line is written.
CHORES_EVERY = 8


class Link(Protocol):
    """A way to reach the other players. It may lose, repeat and reorder what it carries."""

    def send(self, player: int, data: bytes) -> object:
        """Send a message to a player. It must not wait."""

    def receive(self) -> Iterable[tuple[int, bytes]]:
        """Each player and message that has come since the last call. It must not wait."""


@dataclass
class _Peer:
    #: How many of this session's inputs they have.
    ack: int
    #: The newest packet from them, and this session's step when it came.
    last: Packet | None = None
    heard_at: int = 0
    #: How many ticks this session is ahead of them, and the steps of a round trip. Both averaged.
    lead: float = 0.0
    ping: float = 0.0
    #: Their checksums that have yet to be compared, and the last tick that matched.
    checksums: dict[int, int] = field(default_factory=dict)
    matched: int = 0

    def hear(self, packet: Packet, step: int) -> None:
        self.ack = max(self.ack, packet.ack)
        if packet.confirmed >= self.matched + CHECKSUM_EVERY:
            by_tick = packet.checksums_by_tick(CHECKSUM_EVERY)
            self.checksums |= {at: it for at, it in by_tick if at > self.matched}
        if not self.last or packet.step > self.last.step:
            self.last, self.heard_at = packet, step
            if packet.echo:
                round_trip = step - packet.echo
                self.ping += (round_trip - self.ping) / (PING_STEPS if self.ping else 1)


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
        if earlier := internals(world).match:
            earlier.end_if_dropped()
        self.world, self._link, self._window = world, link, window
        #: For one that `host` made: its port.
        self.port: int | None = None
        #: What the others need in order to join.
        self.code: str | None = None
        #: Why the match is over.
        self.ended: str | None = None
        #: The player who left, if that is why.
        self.left: int | None = None
        #: Whether a view sends the mouse's place even if no control is bound to the mouse.
        self.sends_pointer = False
        self._steps = self._skipped_at = self._sets_checked_at = 0
        self._unsent, self._is_closing = Unsent(), False
        self._queues: list[InputQueue] = []
        self._seat(player, players, delay)
        refuse_sets_of_text(world.snapshot())
        self._rollback = Rollback(world, self._queues, owner=self)
        self._rollback.match.player = player

    def _seat(self, player: int, players: int, delay: int) -> None:
        check_range("player", player, 1, players)
        check_range("delay", delay, 0, MAX_DELAY)
        #: This computer's player, from 1.
        self.player = player
        self.players = players
        self._delay, self._game = delay, checksum_of_game(self.world, players, delay)
        self._queues[:] = (InputQueue(delay) for _ in range(players))
        self._own = self._queues[player - 1]
        self._peers = {n: _Peer(ack=delay) for n in range(1, players + 1) if n != player}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def waiting_for(self) -> list[int]:
        """The players who are not yet in touch both ways, or have been silent for half a second."""
        absent = {n for n, peer in self._peers.items() if not (peer.last and peer.last.echo)}
        return sorted({*absent, *self._silent_for(0.5)})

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
        now = packets.checked(held, pointer, pressed, list(clicks), list(drags))
        if self.ended:
            return False
        self._steps += 1
        self._unsent.keep(now, self._own.at(self._rollback.tick + self._delay))
        before = self._rollback.furthest
        try:
            self._receive()
            if all(peer.last for peer in self._peers.values()):
                self._advance()
            self._check()
            if self._steps % CHORES_EVERY == 1:
                self._forget()
                figures = f"ping {self.ping * 1000:.0f} ms, {self._rollback.figures}"
                self._rollback.match.figures = figures
            self._send()
        except BaseException as error:
            self._end(str(error) or repr(error), left=self.player)
            raise
        self._end_if_anyone_has_gone()
        return self._rollback.furthest > before

    def close(self) -> None:
        """Leave the match. The world is as it was after the last true tick, and is free again."""
        if self._rollback.match.is_stepping:  # called by a tick, so `step` will do it
            self._is_closing = True
        else:
            self._end("You have left.", left=self.player)

    def _receive(self) -> None:
        for player, data in list(self._link.receive()):  # a host relays all, even if one raises
            if player in self._peers and (packet := packets.decode(data)):
                self._take(player, packet)

    def _take(self, player: int, packet: Packet) -> None:
        peer, known = self._peers[player], self._own.known
        if packet.game != self._game and not peer.last:
            reason = (
                f"Player {player} has a different game: its world, machines, systems, delay or "
                "number of players is not the same as this one's."
            )
            self._end(reason, blame=player)
            raise NetError(reason)
        # No honest player is past this tick. Ignoring later ones bounds the session's memory.
        limit = known + MAX_WINDOW + self._delay + 1
        answers_unsent = max(packet.ack, packet.confirmed) > known or packet.echo > self._steps
        is_impossible = answers_unsent or packet.tick > limit or packet.leaps(peer.last)
        if packet.game != self._game or is_impossible:
            return
        peer.hear(packet, self._steps)
        self._queues[player - 1].extend(packet.first, packet.inputs, limit)
        if not self.left and 0 < packet.left <= self.players:
            # If the sender says that we have left, then to us it is the sender who has.
            self.left = player if packet.left == self.player else packet.left

    def _advance(self) -> None:
        rollback, own, end = self._rollback, self._own, self._rollback.furthest
        if rollback.tick == end and not self.left:  # it is not behind after a rollback
            others_known = min(self._queues[n - 1].known for n in self._peers)
            goes_on = end < others_known + self._window and not self._skips_step()
            # With no delay and no window, nobody could start unless each sent its input first.
            if own.known == end + self._delay and (goes_on or own.known <= others_known):
                own.add(self._unsent.take(own.at(own.known), rollback.match.choices))
            if goes_on:
                end += 1
        rollback.run_to(end)

    def _skips_step(self) -> bool:
        """A session that is ahead would have all the rollbacks, so now and then it skips a step."""
        peers = self._peers.values()
        for peer in peers:
            if peer.last:  # both leads have the link's delay in them, and that cancels out
                lead = (self._rollback.furthest - peer.last.tick - peer.last.lead) / 2
                peer.lead += (lead - peer.lead) / LEAD_STEPS
        is_too_soon = self._steps < self._skipped_at + STEPS_BETWEEN_SKIPS
        if is_too_soon or all(peer.lead < LEAD_TO_SKIP for peer in peers):
            return False
        self._skipped_at = self._steps
        for peer in peers:
            peer.lead -= 1
        return True

    def _check(self) -> None:
        """Raise if the true ticks differ between players, or have a set that could make them."""
        rollback = self._rollback
        if rollback.confirmed >= self._sets_checked_at + SETS_EVERY:
            self._sets_checked_at = rollback.confirmed
            refuse_sets_of_text(rollback.match.last_true_world)
        for player, peer in self._peers.items():
            for tick in sorted(peer.checksums):
                if tick > rollback.confirmed:
                    break
                theirs = peer.checksums.pop(tick)
                if theirs != rollback.checksums.get(tick, theirs):
                    ticks = [it for at, it in rollback.ticks.items() if peer.matched <= at <= tick]
                    rollback.disown_after(tick)  # its checksum is sent last, so all stop there
                    self._end(f"Player {player}'s world is no longer the same as this one.")
                    raise desync(self.world, ticks, self.player, player)
                peer.matched = tick

    def _forget(self) -> None:
        confirmed, peers = self._rollback.confirmed, self._peers.values()
        matched = min(peer.matched for peer in peers)
        self._rollback.forget_before(max(matched, confirmed - MAX_UNCHECKED))
        for queue in self._queues:
            queue.forget_before(min(confirmed, *(peer.ack for peer in peers)))

    def _send(self, left: int = 0) -> None:
        tick = self._rollback.furthest
        checksums = self._rollback.last_checksums(MAX_CHECKSUMS)
        for player, peer in self._peers.items():
            lead = tick - 1 - peer.last.tick if peer.last else 0
            packet = Packet(
                game=self._game,
                tick=tick,
                lead=min(max(lead, -MAX_LEAD), MAX_LEAD),
                step=self._steps,
                echo=peer.last.step if peer.last else 0,
                ack=self._queues[player - 1].known,
                first=peer.ack,
                inputs=self._own.since(peer.ack),
                confirmed=self._rollback.confirmed,
                checksums=checksums,
                left=left,
            )
            self._link.send(player, packets.encode(packet))

    def _silent_for(self, seconds: float) -> list[int]:
        since = self._steps - round(seconds / self.world.dt)
        return [n for n, peer in self._peers.items() if peer.last and peer.heard_at <= since]

    def _end_if_anyone_has_gone(self) -> None:
        if self._is_closing:
            self.close()
        elif self.left:
            self._lose(self.left, "has left", blame=self.left)
        elif silent := self._silent_for(TIMEOUT):
            gone = blame = silent[0]
            if len(self.waiting_for) == len(self._peers):  # all are silent, so the fault is ours
                gone, blame = min(self._peers), self.player
            self._lose(gone, f"has been silent for {TIMEOUT} seconds", blame)

    def _lose(self, player: int, how: str, blame: int) -> None:
        self._end(f"Player {player} {how}.", player, blame)
        self.world.send(self.world.resources, Left(player))

    def _end(self, reason: str, left: int | None = None, blame: int = 0) -> None:
        """Tells the others that the player `blame` has left. With no `blame`, it names `left`."""
        if self.ended:
            return
        self.ended, self.left = reason, left
        try:
            self._rollback.end()
        finally:
            with suppress(OSError):
                for _ in range(LAST_PACKET_COPIES):
                    self._steps += 1
                    self._send(blame or left or 0)
