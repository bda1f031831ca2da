"""What a session knows of each other player."""

from dataclasses import dataclass, field

from mien.net.packets import Digests, Packet
from mien.net.rollback import CHECKSUM_EVERY

#: How many steps a peer's ping is averaged over.
PING_STEPS = 10


@dataclass
class Peer:
    #: How many of this session's inputs they have.
    ack: int
    #: The newest packet from them, and this session's step when it came.
    last: Packet | None = None
    heard_at: int = 0
    #: The step when they last showed that they hear this session too, or else were first heard.
    answered_at: int = 0
    #: How many ticks this session is ahead of them, and the steps of a round trip. Both averaged.
    lead: float = 0.0
    ping: float = 0.0
    #: Their checksums that have yet to be compared, and the last tick that matched.
    checksums: dict[int, int] = field(default_factory=dict)
    matched: int = 0
    #: If their game is another: how far the search for the difference has got, and when it began.
    digests: Digests | None = None
    differs_since: int = 0

    def hear(self, packet: Packet, step: int) -> None:
        self.ack = max(self.ack, packet.ack)
        if packet.confirmed >= self.matched + CHECKSUM_EVERY:
            by_tick = packet.checksums_by_tick(CHECKSUM_EVERY)
            self.checksums |= {at: it for at, it in by_tick if at > self.matched}
        if not self.last or packet.step > self.last.step:
            if not self.last or packet.echo > self.last.echo:
                self.answered_at = step
                if packet.echo:
                    self.ping += (step - packet.echo - self.ping) / (PING_STEPS if self.ping else 1)
            self.last, self.heard_at = packet, step
