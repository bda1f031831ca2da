"""A match between computers: what each tells the others, and when it runs a tick."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Protocol, Self

from msgspec.structs import replace

from mien.checks import is_number
from mien.errors import MienError, brief
from mien.maths import Point
from mien.net import endings, packets
from mien.net.desync import desync, refuse_sets_of_text
from mien.net.endings import Ending, NetError
from mien.net.facts import Facts
from mien.net.inputs import InputQueue, Unsent
from mien.net.packets import MAX_CHECKSUMS, MAX_LEAD, MAX_PLAYERS, Digests, Packet, check_range
from mien.net.peers import Peer
from mien.net.rollback import Rollback
from mien.world import Left, World, clear_inputs, internals

#: The seconds of silence after which a player has left, unless the game says otherwise.
TIMEOUT, MAX_TIMEOUT = 30, 600
#: After this many seconds of silence a player is waited for, and is sent only one packet in so
#: many steps. A stalled computer's buffer then has room for the one that says why the match ended.
LATE, STEPS_BETWEEN_CALLS = 1, 20
#: The most seconds to go on for after a player has left, or is found to have another game.
WINDING_UP = 2
MAX_DELAY, MAX_WINDOW = 30, 120
#: The most true ticks that are kept while the other players' checksums have yet to come.
MAX_UNCHECKED = 600
#: How many steps a peer's lead is averaged over.
LEAD_STEPS = 30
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


class Session:
    """One player's part in a match, over any `link`. It has no thread, and never reads the clock.

    Input takes effect `delay` ticks late, which makes rollbacks shorter. The session guesses at
    most `window` ticks ahead. Until the match is over, only its own ticks can change the world.
    """

    def __init__(
        self,
        world: World,
        link: Link,
        player: int,
        players: int,
        delay: int = 2,
        window: int = 8,
        timeout: float = TIMEOUT,
    ) -> None:
        if not isinstance(world, World):
            raise MienError(f"A Session takes the World first, not {world!r:.60}.")
        check_range("players", players, 2, MAX_PLAYERS)
        check_range("player", player, 1, players)
        check_range("delay", delay, 0, MAX_DELAY)
        check_range("window", window, 0, MAX_WINDOW)
        if not (is_number(timeout) and LATE <= timeout <= MAX_TIMEOUT):
            raise MienError(
                f"timeout= is from {LATE} to {MAX_TIMEOUT} seconds, not {brief(timeout)}."
            )
        if earlier := internals(world).match:
            earlier.end_if_dropped()
        self.world, self._link, self._window, self._timeout = world, link, window, timeout
        #: The port that it listens on, if `host` made it.
        self.port: int | None = None
        #: What the others need in order to join.
        self.code: str | None = None
        #: Why the match is over.
        self.ended: str | None = None
        #: The player who left, if that is why.
        self.left: int | None = None
        #: For a host: why it last turned a guest away.
        self.refused: str | None = None
        #: Whether a view sends the mouse's place even if no control is bound to the mouse.
        self.sends_pointer = False
        self._steps = self._skipped_at = self._sets_checked_at = self._rematches = 0
        self._unsent = Unsent()
        #: The packet that said that a player has left, whom it came from, and at which step.
        self._farewell: tuple[Packet, int, int] | None = None
        #: Those whose silence has ended the match.
        self._silent: list[int] = []
        self._queues: list[InputQueue] = []
        self.players, self._delay = players, delay
        if internals(world).match:
            raise MienError("This world is in a match already. Close that session first.")
        clear_inputs(world)  # or the press that led here would make the games differ
        refuse_sets_of_text(start := world.snapshot())
        self._facts = Facts(world, start, **self._settings())
        self._rollback = Rollback(world, start, self._queues, owner=self)
        self._seat(player, players, delay)

    def _settings(self) -> dict[str, int]:
        return {"players": self.players, "delay": self._delay}

    def _seat(self, player: int, players: int, delay: int) -> None:
        check_range("player", player, 1, players)
        check_range("delay", delay, 0, MAX_DELAY)
        #: This computer's player, from 1.
        self.player = self._rollback.match.player = player
        self.players, self._delay = players, delay
        self._queues[:] = (InputQueue(delay) for _ in range(players))
        self._own = self._queues[player - 1]
        self._peers = {n: Peer(ack=delay) for n in range(1, players + 1) if n != player}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def has_begun(self) -> bool:
        """Whether every player has come. Nothing that is pressed before then counts."""
        return all(peer.last for peer in self._peers.values())

    @property
    def waiting_for(self) -> list[int]:
        """The players who are not yet in touch both ways, or have not been for a second."""
        absent = {n for n, peer in self._peers.items() if not (peer.last and peer.last.echo)}
        return sorted({*absent, *self._silent_for(LATE)})

    @property
    def want_rematch(self) -> list[int]:
        """The players who have asked for a rematch that has yet to begin."""
        asked = self._rollback.rematches
        played, asked[self.player - 1] = min(asked), self._rematches
        return [player for player, count in enumerate(asked, 1) if count > played]

    @property
    def ping(self) -> float:
        """The seconds of a round trip to the furthest player."""
        return max(peer.ping for peer in self._peers.values()) * self.world.dt

    @property
    def rollbacks(self) -> int:
        """How many times a wrong guess has made the world go back and run again."""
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
        rollback, before = self._rollback, self._rollback.furthest
        if not (had_begun := before > 0 or self.has_begun):  # the first test is quicker
            self._unsent, now = Unsent(), now.continued()
            rollback.match.choices.clear()
        self._unsent.keep(now, self._own.at(rollback.tick + self._delay))
        try:
            self._receive()
            if had_begun or self.has_begun:
                self._advance()
            self._check()
            if self._steps % CHORES_EVERY == 1:
                self._forget()
                rollback.match.figures = f"ping {self.ping * 1000:.0f} ms, {rollback.figures}"
            self._send()
        except BaseException as error:
            reason = error.args[0] if error.args else None
            reason = reason if isinstance(reason, Ending) else Ending(str(error) or repr(error))
            self._end(reason, left=self.player or 1)
            raise
        self._after_step()
        return rollback.furthest > before

    def rematch(self, restart: Callable[[], object]) -> None:
        """Ask to play again. Once all players have, each computer calls `restart` at the same tick.

        That function may restore or load the world, and must do the same on every computer.
        """
        self._rollback.restart, self._rematches = restart, min(self._rollback.rematches) + 1

    def close(self) -> None:
        """Leave the match. The world goes back to the last tick for which all input had come.

        After that, the game may change it freely again.
        """
        if self._rollback.match.is_stepping:  # called by a tick, so `step` will do it
            self._rollback.is_closing = True
        else:
            self._end(Ending(endings.YOU_LEFT), left=self.player)

    def undo_guesses(self) -> bool:
        """Put the world at its last true tick. False if it was there already."""
        return not self.ended and self._rollback.go_to_true_tick()

    def redo_guesses(self) -> None:
        if not self.ended and self._rollback.tick < self._rollback.furthest:
            self._rollback.run_to(self._rollback.furthest)

    def _receive(self) -> None:
        self._take_all(list(self._link.receive()))  # a host relays all, even if one raises

    def _take_all(self, messages: list[tuple[int, bytes]]) -> None:
        for player, data in messages:
            if (peer := self._peers.get(player)) and (packet := packets.decode(data)):
                if isinstance(packet, Packet) and packet.game == self._facts.checksum:
                    self._take(player, packet)
                elif not peer.last:
                    self._narrow(peer, packet if isinstance(packet, Digests) else None)

    def _narrow(self, peer: Peer, theirs: Digests | None) -> None:
        """Take a step in the search for what differs between their game and this one."""
        own = self._facts.narrowed(theirs) if theirs else peer.digests
        if peer.digests is None:
            peer.digests, peer.differs_since = self._facts.first_digests(), self._steps
        if own and own.size < peer.digests.size:
            peer.digests = own

    def _take(self, player: int, packet: Packet) -> None:
        peer, known = self._peers[player], self._own.known
        # No honest player is past this tick. Ignoring later ones bounds the session's memory.
        limit = known + MAX_WINDOW + self._delay + 1
        answers_unsent = max(packet.ack, packet.confirmed) > known or packet.echo > self._steps
        if answers_unsent or packet.tick > limit or packet.leaps(peer.last):
            return
        peer.hear(packet, self._steps)
        self._queues[player - 1].extend(packet.first, packet.inputs, limit)
        if not self.left and 0 < packet.left <= self.players:
            # If the sender says that we have left, then to us it is the sender who has.
            self.left = player if packet.left == self.player else packet.left
            self._farewell = packet, player, self._steps

    def _advance(self) -> None:
        rollback, own, end = self._rollback, self._own, self._rollback.furthest
        if self._farewell:  # all run the last tick that the sender did
            end = max(end, min(self._farewell[0].confirmed, rollback.known))
        elif rollback.tick == end:  # it is not behind after a rollback
            others_known = min([queue.known for queue in self._queues if queue is not own])
            goes_on = end < others_known + self._window and not self._skips_step()
            # With no delay and no window, nobody could start unless each sent its input first.
            if own.known == end + self._delay and (goes_on or own.known <= others_known):
                new = self._unsent.take(own.at(own.known), rollback.match.choices)
                own.add(replace(new, rematches=self._rematches) if self._rematches else new)
            if goes_on:
                end += 1
        rollback.run_to(end)

    def _skips_step(self) -> bool:
        """A session that is ahead would have all the rollbacks, so now and then it skips a step."""
        peers, is_ahead = self._peers.values(), False
        for peer in peers:
            if peer.last:  # both leads have the link's delay in them, and that cancels out
                lead = (self._rollback.furthest - peer.last.tick - peer.last.lead) / 2
                peer.lead += (lead - peer.lead) / LEAD_STEPS
                is_ahead |= peer.lead >= LEAD_TO_SKIP
        if not is_ahead or self._steps < self._skipped_at + STEPS_BETWEEN_SKIPS:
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
            if peer.digests and not peer.last:
                self._refuse(player, peer.digests, peer.differs_since)
            for tick in sorted(peer.checksums):
                if tick > rollback.confirmed:
                    break
                theirs = peer.checksums.pop(tick)
                if theirs != rollback.checksums.get(tick, theirs):
                    ticks = [it for at, it in rollback.ticks.items() if peer.matched <= at <= tick]
                    rollback.disown_after(tick)  # its checksum is sent last, so all stop there
                    self._end(Ending(endings.DESYNC, number=player))
                    raise desync(self.world, ticks, self.player, player)
                peer.matched = tick

    def _refuse(self, player: int, digests: Digests, since: int) -> None:
        """Once it is known what differs, or it seems that it never will be."""
        if digests.size == 1 or self._seconds_since(since) > WINDING_UP:
            what = self._facts.name(digests) if digests.size == 1 else "not known"
            self._end(reason := Ending(endings.DIFFERENT, number=player, what=what), blame=player)
            raise NetError(reason)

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
            if peer.digests and not peer.last:
                self._link.send(player, packets.encode(peer.digests))
                continue
            is_late = peer.last and self._seconds_since(peer.heard_at) > LATE
            if is_late and not left and self._steps % STEPS_BETWEEN_CALLS:
                continue
            lead = tick - 1 - peer.last.tick if peer.last else 0
            packet = Packet(
                game=self._facts.checksum,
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
                silent=player if player in self._silent else min(self._silent, default=0),
            )
            self._link.send(player, packets.encode(packet))

    def _seconds_since(self, step: int) -> float:
        return (self._steps - step) * self.world.dt

    def _silent_for(self, seconds: float) -> list[int]:
        """Those who have not answered for so long. They may be talking, and not hearing."""
        since = self._steps - round(seconds / self.world.dt)
        return [n for n, peer in self._peers.items() if peer.last and peer.answered_at <= since]

    def _after_step(self) -> None:
        if self._rollback.is_closing:
            self.close()
        elif self.left:
            self._wind_up(self.left)
        elif self._silent_for(self._timeout):
            self._give_up()

    def _wind_up(self, left: int) -> None:
        """It ends at the last tick that the sender ran, if the inputs for that come in time."""
        reason = Ending(endings.LEFT, number=left)
        if self._farewell:
            packet, sender, since = self._farewell
            is_behind = self._rollback.confirmed < packet.confirmed
            if is_behind and self._seconds_since(since) < WINDING_UP:
                return
            if packet.silent == self.player:
                reason = Ending(endings.UNHEARD, number=sender)
            elif packet.silent:
                reason = self._silence_of(left := packet.silent)
        self._lose(left, reason, blame=left)

    def _give_up(self) -> None:
        self._silent = self._silent_for(LATE)
        gone = blame = self._silent_for(self._timeout)[0]
        if len(self._silent) == len(self._peers):  # it may be this computer that is cut off
            gone, blame = min(self._peers), self.player
        reason = self._silence_of(gone)
        if self._seconds_since(self._peers[gone].heard_at) < LATE:
            reason = Ending(endings.UNHEARD, number=gone)
        self._lose(gone, self._explained(reason), blame)

    def _silence_of(self, player: int) -> Ending:
        return Ending(endings.SILENT, number=player, seconds=f"{self._timeout:g}")

    def _explained(self, silence: Ending) -> Ending:
        """A link may know the cause."""
        return silence

    def _lose(self, player: int, reason: Ending, blame: int) -> None:
        self._end(reason, player, blame)
        self.world.send(self.world.resources, Left(player))

    def _end(self, reason: Ending, left: int | None = None, blame: int = 0) -> None:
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
