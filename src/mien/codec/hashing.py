"""Filling sets and dicts whose keys have hashes of their own, for the decoder and the copier.

Such a hash may read anything that its key leads to. In a cycle, some of that is still half built,
so the set or dict waits. Once all objects have their fields, it is filled, and then checked.
"""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf
from typing import Any

from mien.codec.class_defaults import hashes_by_value
from mien.codec.graph import is_plain, leading_to, reachable
from mien.codec.layout import Layout, find_layout
from mien.codec.natives import SCALARS, keys_in
from mien.codec.refusal import Refusal
from mien.errors import MienError

#: The classes that hash what they hold.
HASHED = (set, frozenset, dict)
#: `finish` gives up after this many rounds in a row that get no nearer.
_PATIENCE = 4


def have_own_hashes(keys: Collection[Any]) -> bool:
    """Whether the hash of one may depend on fields, which are set after it is made."""
    for cls in set(map(type, keys)) - SCALARS:
        if hashes_by_value(cls) and not ((layout := find_layout(cls)) and layout.is_enum):
            return not is_plain(keys)
    return False


def equal_keys() -> Refusal:
    what = "two keys or members have changed so that they are equal, and only one would come back"
    return Refusal(what, "Do not change what __hash__ and __eq__ read while an object is a key.")


def _has_lost_keys(table: Any) -> bool:
    """Whether a key's hash has changed since the game's code put it in a set or dict."""
    try:
        if not have_own_hashes(table):
            return False
        # A dict may find a key by luck, so ask a set, which takes over the stored hashes.
        stored = set(dict.copy(table) if isinstance(table, dict) else table)
        return not all(map(stored.__contains__, stored))
    except Exception:  # from a hash that cannot be worked out yet
        return True


@dataclass(slots=True)
class _Table:
    """A set, a frozenset or a dict, and what belongs in it."""

    value: Any
    layout: Layout
    payload: Any
    keys: list[Any]
    #: The keys' hashes when it was last filled.
    hashes: list[int] | None = None

    def is_right(self) -> bool:
        is_full = self.layout.base.__len__(self.value) == len(self.keys)
        try:
            return is_full and self.hashes == list(map(hash, self.keys))
        except Exception:
            return False

    def refill(self) -> None:
        native = self.layout.native
        if native and native.fill:  # which a frozenset lacks
            self.layout.base.clear(self.value)
            self.hashes = list(map(hash, self.keys))
            native.fill(self.value, self.payload)


class Hashing:
    """The last step in building a set, a dict, or an object whose own code may read one."""

    def __init__(self, retries: bool = True) -> None:
        """Without `retries`, an error in a `__setstate__` is raised at once."""
        #: Set by the owner on meeting an object that may be half built. Until then, nothing waits.
        self.in_cycle = False
        self._retries = retries
        self._tables: list[_Table] = []
        #: How many of `_tables` have been filled ahead of `finish`, for some code to read.
        self._tried = 0
        #: Each object that got a `__setstate__` call in a cycle, with its state.
        self._states: list[tuple[Any, Any]] = []
        #: Each object that the game's codec made in a cycle, with its payload.
        self._decoded: list[tuple[Any, Any]] = []
        #: How many those two lists have had in all.
        self.readers = 0
        #: The ids of the tables and objects that were wrong when a reader may have seen them.
        self._stale: set[int] = set()
        self._error: Exception | None = None
        #: Whether it has made a frozenset or called a codec, neither of which can be done again.
        self._has_final_step = False
        #: After `finish`: whether the same objects might fail, if they were met in another order.
        self.needs_verifying = False

    def fill(self, value: Any, layout: Layout, payload: Any, readers: int) -> bool:
        """Fill a set or a dict, and return True, or leave it for later.

        `readers` is what `self.readers` was when `value` was made.
        """
        assert layout.native and layout.native.fill
        if self.in_cycle and have_own_hashes(keys := keys_in(layout.base, payload)):
            self._tables.append(_Table(value, layout, payload, keys))
            if self.readers > readers:  # one inside it may have seen it empty
                self._stale.add(id(value))
            return False
        layout.native.fill(value, payload)
        return True

    def make_frozenset(self, layout: Layout, members: list[Any]) -> Any:
        """It cannot wait, so it is made now and checked later."""
        if not self.in_cycle or not have_own_hashes(members):
            return frozenset.__new__(layout.cls, members)
        self._fill_early()
        self._has_final_step = True
        value = frozenset.__new__(layout.cls, members)
        self._tables.append(_Table(value, layout, members, members, list(map(hash, members))))
        return value

    def decode(self, layout: Layout, payload: Any) -> Any:
        """For a class that has a codec."""
        assert layout.codec
        if not self.in_cycle or layout.codec.built_in:
            return layout.decode(payload)
        self._fill_early()
        self._has_final_step = True
        self._decoded.append((value := layout.decode(payload), payload))
        self.readers += 1
        return value

    def set_state(self, value: Any, state: Any) -> None:
        """Call `__setstate__`. `finish` calls it again if it saw a set or dict that was wrong.

        It cannot just wait, since it may be what gives a key in that very set its hash.
        """
        if not self.in_cycle:
            value.__setstate__(state)
            return
        self._fill_early()
        self._try_state(value, state)
        self._states.append((value, state))
        self.readers += 1

    def finish(self, check_readers: bool = True) -> None:
        """Call it when all objects have their fields. It raises unless every key can be found.

        Filling one set can change the hashes in another, so it goes round until none is wrong.
        With `check_readers`, that includes the sets and dicts which the game's own code has made.
        """
        fewest, idle_rounds = inf, 0
        ever_stale: set[int] = set()
        while stale := self._repair(check_readers):
            ever_stale |= stale
            idle_rounds = 0 if len(stale) < fewest else idle_rounds + 1
            fewest = min(fewest, len(stale))
            if idle_rounds == _PATIENCE:
                raise self._error or MienError(
                    "a set, frozenset or dict in a cycle cannot be rebuilt so that it finds all "
                    "its keys. Hash them by a field that never changes, such as a name."
                )
        self._check_codecs(ever_stale)
        self.needs_verifying = self._has_final_step and bool(ever_stale)
        self._tables, self._states, self._decoded = [], [], []
        self.in_cycle, self._tried = False, 0

    def _repair(self, check_readers: bool) -> set[int]:
        """One round of `finish`. Returns the ids of all that was wrong."""
        stale, self._stale, self._error = self._stale, set(), None
        for table in self._tables:
            if not table.is_right():
                stale.add(id(table.value))
                self._try_fill(table)
        readers = self._states + self._decoded if check_readers else []
        for key, made in reachable(value for value, _ in readers).items():
            if isinstance(made, HASHED) and _has_lost_keys(made):
                stale.add(key)
        if stale and self._states:
            affected = leading_to(stale, self._states)
            for value, state in self._states:
                if id(value) in affected or id(state) in affected:
                    self._try_state(value, state)
        return stale

    def _check_codecs(self, stale: set[int]) -> None:
        """A codec cannot be called again, so it must have kept what was put right afterwards."""
        late = stale.intersection(id(table.value) for table in self._tables)
        for value, payload in self._decoded if late else ():
            if not late.intersection(reachable([payload])) <= reachable([value]).keys():
                raise MienError(
                    f"the codec for {type(value).__name__} is given a set or dict before a cycle "
                    "lets that be filled. Have it keep that very object, and not a copy."
                )

    def _fill_early(self) -> None:
        for table in self._tables[self._tried :]:
            self._try_fill(table)
        self._tried = len(self._tables)

    def _try_fill(self, table: _Table) -> None:
        try:
            table.refill()
        except Exception as error:
            self._error = error

    def _try_state(self, value: Any, state: Any) -> None:
        has_fields = type(state) is dict and set(map(type, state)) == {str}
        try:
            value.__setstate__(state.copy() if has_fields else state)  # it may pop them
        except Exception as error:
            if not self._retries:
                raise
            self._error = error
            self._stale.add(id(value))
