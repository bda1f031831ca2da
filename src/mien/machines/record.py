"""One entity's machine state as plain data.

States go by their paths. Declarations and timers go by their places in the chart's `Outline`.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from mien.entity import Entity

#: In place of a tick, for a timer that has fired.
NEVER = 2**62


class HistoryRecord(Struct, gc=False):
    """A state as it was last left. `history()` needs only `leaves`; `resume()` needs it all."""

    leaves: Sequence[str]
    #: Ticks spent in each state, ticks left on each timer, and the data of fresh declarations.
    elapsed: dict[str, int] = {}
    remaining: dict[int, int] = {}
    fresh: dict[int, bytes] = {}


class Record(Struct, gc=False):
    #: The active states, outer first, with the tick when each was entered.
    since: dict[str, int] = {}
    #: By timer: the tick when its delay is over, and when its `held` condition became true.
    due: dict[int, int] = {}
    held: dict[int, int] = {}
    #: By declaration: parked data, and starting values from `using`.
    parked: dict[int, bytes] = {}
    starts: dict[int, bytes] = {}
    #: By timer: the event that came too soon, and waits for it.
    buffered: Mapping[int, bytes] = {}
    #: The entity's own components that an attached machine has covered.
    covered: Mapping[type, bytes] = {}
    history: Mapping[str, HistoryRecord] = {}
    children: Mapping[str, Entity] = {}
