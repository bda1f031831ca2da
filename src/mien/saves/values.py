"""A save's tables as components and as parked data, with a note of each that does not fit."""

import random
from collections.abc import Callable
from typing import Any

from mien.codec import Decoder, FieldValues, Packer, Refusal, layout_of
from mien.errors import MienError
from mien.saves.format import RANDOM, Save, Table, Value
from mien.saves.names import SavedNames, TooManyProblems


class Values:
    def __init__(self, save: Save, names: SavedNames, own_random: random.Random) -> None:
        self._names = names
        self.fields = FieldValues()
        self._decoder = Decoder(
            names,
            save.shared,
            {RANDOM: own_random},
            self.fields,
            lists_unset=save.version > 1,
            has_full_paths=save.version < 4,
        )

    def decoded(self, table: Table, cls: type) -> dict[int, Any]:
        return self._decode(self._decoder.components, table, cls)

    def packed(self, table: Table, packer: Packer) -> dict[int, bytes]:
        cls = packer.cls
        fields = self._decoder.columns(list(table.values()), cls)
        if fields and not layout_of(cls).checks_loads and (flat := packer.pack_columns(fields)):
            self._decoder.note_columns(fields, cls)
            return dict(zip(table, flat))
        packed = {}
        for entity, value in self._decode(self._decoder.copies, table, cls).items():
            if type(value) is not cls and cls is not object:
                self._names.mismatch(f"entity {entity}'s parked {cls.__name__} is of another type.")
                return {}
            try:
                packed[entity] = packer.pack(value)
            except Refusal as refusal:
                self._names.mismatch(str(refusal.explain("park")))
                return {}
        return packed

    def template(self, saved: Value | None, name: str) -> bytes | None:
        """None if it cannot be rebuilt. That is no loss: its components keep their saved values."""
        if saved is None or not (cls := self._names.known_type(name)):
            return None
        (tree, shared), names = saved, self._names.anew()
        try:
            value = Decoder(names, shared, lists_unset=True).value(tree)
            is_whole = type(value) is cls and not names.problems
            return Packer(cls).pack(value, deep=True) if is_whole else None
        except Exception:
            return None

    def check(self) -> None:
        """Let each object whose class has a `__post_load__` refuse what it holds."""
        for value in self._decoder.to_check:
            try:
                value.__post_load__()
            except Exception as error:
                cause = error if isinstance(error, MienError) else repr(error)
                self._names.mismatch(f"a saved {type(value).__name__} cannot be used: {cause}")

    def _decode(self, decode: Callable[..., list[Any]], table: Table, cls: type) -> dict[int, Any]:
        try:
            values = decode(list(table.values()), cls)
        except TooManyProblems:
            raise
        except Exception as error:
            cause = error if isinstance(error, MienError) else repr(error)
            self._names.mismatch(f"a saved {cls.__name__} cannot be rebuilt: {cause}")
            return {}
        if set(map(type, values)) - {cls}:
            for entity, value in zip(table, values):
                if not isinstance(value, cls):  # a subclass is esper's `type_alias`
                    self._names.mismatch(f"entity {entity}'s {cls.__name__} is of another type.")
                    return {}
        return dict(zip(table, values))
