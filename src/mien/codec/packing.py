"""One component to bytes and back, within one process."""

from collections.abc import Iterable, Sequence
from gc import get_referents
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

import msgspec

from mien.codec.assets import ASSET_NAMES
from mien.codec.decoder import Decoder, Names
from mien.codec.encoder import Encoder
from mien.codec.graph import SCALARS, cannot_change
from mien.codec.layout import find_layout, layout_of
from mien.codec.refusal import OR_ELSE, Refusal

T = TypeVar("T")

write = msgspec.msgpack.Encoder().encode
parse = msgspec.msgpack.Decoder().decode


class _Numbers(Names):
    """Packed bytes never leave the process, so a class goes by a number and needs no name."""

    def __init__(self) -> None:
        self._classes: dict[int, type] = {}

    def number(self, cls: type) -> int:
        self._classes[id(cls)] = cls
        return id(cls)

    def find(self, name: Any) -> type:
        return self._classes[name]


NUMBERS = _Numbers()


class _WithFrozen(bytes):
    """Packed data that refers to frozen objects, so that the very same ones come back."""

    frozen: dict[str, Any]


class _Parker(Encoder):
    def __init__(self) -> None:
        super().__init__(NUMBERS.number)
        self.frozen: dict[str, Any] = {}

    def _is_outside(self, value: Any) -> bool:
        if id(value) not in self._outside and self._depth > 1:
            layout = find_layout(type(value))
            # One that has a set inside is copied, which gives that set a known order.
            if layout and layout.has_identity and cannot_change([value], may_have_sets=False):
                name = self._outside[id(value)] = str(len(self.frozen))
                self.frozen[name] = value
        return id(value) in self._outside


class Packer:
    """Packs one class: as a bare list if all its fields are scalars, otherwise as a tree."""

    __slots__ = ("_assign", "_blank", "_places", "_read", "_referents", "cls")

    def __init__(self, cls: type) -> None:
        # A class that is refused can still have assets. Like an int, they are packed as trees.
        layout = find_layout(cls) or layout_of(int)
        self.cls = cls
        self._read, self._places = layout.read_fields, tuple(enumerate(layout.names))
        self._blank, self._assign = layout.blank, layout.assign
        self._referents = layout.has_dict

    def pack(self, value: Any, deep: bool = False) -> bytes:
        """The bytes, or a `Refusal`.

        The frozen objects inside it come back as the very same ones, unless it `deep`:
        each copy of that gets its own.
        """
        read = self._read
        if read is not None and type(value) is self.cls and id(value) not in ASSET_NAMES:
            try:
                values = read(value)
                for item in values:
                    if type(item) not in SCALARS:
                        break
                else:
                    if not self._referents or get_referents(value) == [*values, self.cls]:
                        return write(values)
            except (AttributeError, OverflowError, UnicodeError):
                pass  # an unset field, a huge int or a lone surrogate: the tree can hold those
        return self._pack_tree(value, deep)

    def unpack(self, data: bytes) -> Any:
        parsed = parse(data)
        if type(parsed) is not list:
            decoder = Decoder(NUMBERS, parsed.get("shared", ()), getattr(data, "frozen", None))
            return decoder.component(parsed["root"], self.cls)
        value, assign = self._blank(), self._assign
        for index, name in self._places:  # twice as fast as zip, for a few fields
            assign(value, name, parsed[index])
        return value

    def unpack_columns(self, packed: Iterable[bytes]) -> list[Sequence[Any]] | None:
        """Each field's values, with no object made, if all were packed as bare lists."""
        rows = list(map(parse, packed))
        if not self._places or set(map(type, rows)) != {list}:
            return None
        return [list(map(itemgetter(index), rows)) for index, _ in self._places]

    def pack_columns(self, columns: Sequence[Sequence[Any]]) -> list[bytes] | None:
        """The reverse, if all the values fit."""
        flat = self._read and columns and SCALARS.issuperset(map(type, chain(*columns)))
        try:
            return list(map(write, zip(*columns))) if flat else None
        except (OverflowError, UnicodeError):
            return None

    def _pack_tree(self, value: Any, deep: bool) -> bytes:
        encoder = Encoder(NUMBERS.number) if deep else _Parker()
        try:
            tree = {"root": encoder.component(value, self.cls)}
            if shared := encoder.share([tree]):
                tree["shared"] = shared
            data = write(tree)
            if isinstance(encoder, _Parker) and encoder.frozen:
                data = _WithFrozen(data)
                data.frozen = encoder.frozen
            if encoder.needs_verifying:
                self.unpack(data)  # fail now, while the original still exists
        except Refusal:
            raise
        except Exception as error:
            what = f"it would not come back: {error!r}"
            raise Refusal(what, f"Fix that. {OR_ELSE}", self.cls.__name__) from error
        return data


#: For a value of any class, which the bytes then say.
ANY_PACKER = Packer(object)


def copy_of(value: T) -> T:
    """A copy that shares nothing mutable, made as parking would make it."""
    packer = Packer(type(value))
    copy: T = packer.unpack(packer.pack(value, deep=True))
    return copy
