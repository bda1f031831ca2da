"""What sessions say to each other. Bytes are only ever decoded into these fixed types."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from mien.errors import MienError, brief
from mien.world import PlayerInput, strengths_of

MAX_PLAYERS = 4
#: A packet fits one datagram on any network. The largest input leaves room for the other fields.
MAX_BYTES, MAX_INPUT_BYTES = 1150, 900
MAX_INPUTS, MAX_CHECKSUMS = 200, 4
#: The most ticks that a packet says its sender is ahead or behind.
MAX_LEAD = 1000
#: In steps. A sender gives up on a silent match long before it has taken this many.
MAX_LEAP = 100_000
#: How many parts a range of facts is cut into, and the size of the first range.
MARKS, MOST_FACTS = 128, 128**4
Count = Annotated[int, Meta(ge=0, le=2**40)]
Player = Annotated[int, Meta(ge=0, le=MAX_PLAYERS)]


class Packet(Struct, array_like=True, forbid_unknown_fields=True):
    """Each stands alone, so any may be lost. Ticks are counted from the start of the match."""

    #: A checksum of the world at the start, of its machines, and of the session's settings.
    game: Count
    #: The sender's tick, and how far it finds that to be ahead of the receiver's.
    tick: Count
    lead: Annotated[int, Meta(ge=-MAX_LEAD, le=MAX_LEAD)]
    #: How many steps the sender has taken, and the last such number that it has been sent.
    step: Count
    echo: Count
    #: How many of the receiver's inputs the sender has.
    ack: Count
    #: The sender's inputs that the receiver may lack, from the tick `first` on. None stands for
    #: the `continued()` of the input before.
    first: Count
    inputs: Annotated[list[PlayerInput | None], Meta(max_length=MAX_INPUTS)]
    #: The sender's last true tick, and its last few checksums up to that one.
    confirmed: Count
    checksums: Annotated[list[Count], Meta(max_length=MAX_CHECKSUMS)]
    #: The player who has left, or 0.
    left: Player
    #: The player whom the sender has given up waiting for, if that is why.
    silent: Player

    def checksums_by_tick(self, every: int) -> Iterable[tuple[int, int]]:
        last = self.confirmed - self.confirmed % every
        return zip(range(last, 0, -every), reversed(self.checksums))

    def leaps(self, last: "Packet | None") -> bool:
        """Whether its `step` is impossibly high. Taking it would make real packets seem old."""
        return last is not None and self.step > last.step + MAX_LEAP


class Digests(Struct, array_like=True, forbid_unknown_fields=True):
    """For players whose games differ: a range of their `Facts` that has the first difference."""

    first: Count
    size: Annotated[int, Meta(ge=1, le=MOST_FACTS)]
    #: The range is cut into equal parts. For each, a checksum of all the facts up to its end.
    marks: Annotated[list[Count], Meta(max_length=MARKS)]

    def __post_init__(self) -> None:
        if self.size not in {MARKS**power for power in range(5)}:
            raise ValueError("A range is cut into equal parts until it has one fact.")


_encode = msgspec.msgpack.Encoder().encode
_DECODERS: list[Any] = [msgspec.msgpack.Decoder(kind).decode for kind in (Packet, Digests)]
_decode_input = msgspec.msgpack.Decoder(PlayerInput).decode


def encode(packet: Packet | Digests) -> bytes:
    """Drops the inputs that do not fit. They are sent once the others have been acknowledged."""
    if isinstance(packet, Digests):
        return _encode(packet)
    del packet.inputs[MAX_INPUTS:]
    while len(data := _encode(packet)) > MAX_BYTES:
        del packet.inputs[-1]
    return data


def decode(data: bytes) -> Packet | Digests | None:
    for decoder in _DECODERS if len(data) <= MAX_BYTES else ():
        try:
            found: Packet | Digests = decoder(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            continue
        return found
    return None


def checked(
    held: Collection[str], pointer: Any, pressed: Collection[str], *rest: Any
) -> PlayerInput:
    """This computer's input, just as the others will decode it."""
    try:
        names = [pressed] if isinstance(pressed, str) else sorted(pressed)
        found = _decode_input(_encode([strengths_of(held), pointer, names, *rest]))
    except (MienError, msgspec.MsgspecError, TypeError, OverflowError) as error:
        raise MienError(
            f"A session takes the names of actions, or their strengths from 0 to 1, and points "
            f"that are finite, not {brief((held, pointer, pressed, *rest), 120)}: {error}."
        ) from None
    if not fits(found):
        raise MienError(f"One tick's input is at most {MAX_INPUT_BYTES} bytes: {brief(found, 80)}")
    return found


def fits(given: PlayerInput) -> bool:
    return len(_encode(given)) <= MAX_INPUT_BYTES


def check_range(name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise MienError(f"A session's {name} is from {least} to {most}, not {brief(value)}.")
