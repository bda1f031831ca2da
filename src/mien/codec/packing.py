"""One component to bytes and back, within one process."""

import marshal
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

import msgspec

from mien.codec.assets import ASSET_NAMES
from mien.codec.decoder import Decoder, Names
from mien.codec.encoder import Encoder
from mien.codec.field_code import FieldCode
from mien.codec.graph import is_frozen_object
from mien.codec.layout import Layout, find_layout, layout_of, shared_defaults
from mien.codec.natives import SCALARS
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


_NUMBERS = _Numbers()


class _Plain(bytes):
    """Packed fields that are scalars, classes or short tuples."""

    #: A template keeps them unpacked too. All its components then hold the very same numbers,
    #: which stay in the CPU's cache.
    values: list[Any] | None = None


class _PlainWithLists(_Plain):
    """The same, and lists of scalars."""


class _Tree(bytes):
    """Packed data of any other kind."""

    #: The frozen objects that it refers to, so that the very same ones come back.
    frozen: dict[str, Any] | None = None


class _Parker(Encoder):
    """Leaves frozen objects out of the tree, and lists them in `frozen`."""

    def __init__(self) -> None:
        super().__init__(_NUMBERS.number)
        self.frozen: dict[str, Any] = {}

    def _is_outside(self, value: Any) -> bool:
        if id(value) not in self._outside and self._depth > 1 and is_frozen_object(value):
            name = self._outside[id(value)] = str(len(self.frozen))
            self.frozen[name] = value
        return id(value) in self._outside


def holds_only_constants(data: bytes | None) -> bool:
    """True if it is known that no field of the packed component was an object that can change."""
    return type(data) is bytes or type(data) is _Plain


class Packer:
    """Packs one class: as a bare list if all its fields are scalars, and as a tree if it must."""

    __slots__ = ("_is_flat", "_size", "cls", "pack", "unpack")

    #: `pack(value, deep=False)` gives bytes or raises a `Refusal`. A frozen object inside the value
    #: comes back as the very same object. With `deep`, as for a template, it is copied too.
    pack: Callable[..., bytes]
    unpack: Callable[[bytes], Any]

    def __init__(self, cls: type) -> None:
        # A class that is refused can still have assets. Like an int, they are packed as trees.
        layout = find_layout(cls) or layout_of(int)
        self.cls, self._size, self._is_flat = cls, len(layout.names), layout.is_regular
        self.pack, self.unpack = _functions(cls, layout)

    def unpack_columns(self, packed: Collection[bytes]) -> list[Sequence[Any]] | None:
        """Each field's values, with no object made, if all were packed as bare lists."""
        if not self._size or set(map(type, packed)) != {bytes}:
            return None
        rows = list(map(parse, packed))
        return [list(map(itemgetter(index), rows)) for index in range(self._size)]

    def pack_columns(self, columns: Sequence[Sequence[Any]]) -> list[bytes] | None:
        """Each component's bytes, from each field's values, if all of those are scalars."""
        flat = self._is_flat and columns and SCALARS.issuperset(map(type, chain(*columns)))
        try:
            return list(map(write, zip(*columns))) if flat else None
        except (OverflowError, UnicodeError):
            return None


_SOURCE = """
def pack(value, deep=False):
    if type(value) is cls and id(value) not in ASSET_NAMES:
        try:
            {read}
            if not ({has_others}):
                if {are_scalars}:
                    return write([{variables}])
                if {can_be_plain} and (data := _pack_plain([{variables}], deep)):
                    return data
        except (AttributeError, OverflowError, UnicodeError):
            pass  # an unset field, a huge int or a lone surrogate: the tree can hold those
    return _pack_tree(cls, value, deep)

def unpack(data):
    if type(data) is _Tree:
        return _unpack_tree(cls, data)
    new, [{variables}] = blank(), parse(data) if type(data) is bytes else _unpack_plain(data)
    {store}
    return new
"""


@lru_cache(4096)
def _functions(cls: type, layout: Layout) -> tuple[Any, Any]:
    """A class's `pack` and `unpack`. They are generated code, since every transition calls them."""
    if not layout.is_regular:
        return partial(_pack_tree, cls), partial(_unpack_tree, cls)
    code = FieldCode(layout)
    source = _SOURCE.format(
        read=code.read,
        are_scalars=" and ".join(f"type({it}) in SCALARS" for it in code.variables) or "True",
        has_others=code.has_others,
        can_be_plain=not shared_defaults(cls),  # which the tree's encoder has to refuse
        variables=", ".join(code.variables),
        store=code.store(code.variables),
    )
    names = code.run(source, globals() | {"SCALARS": SCALARS, "ASSET_NAMES": ASSET_NAMES})
    return names["pack"], names["unpack"]


#: Bytes and longer tuples are left to the tree, where a large value that is held twice stays one.
_SHORT = 12
_SMALL = SCALARS - {bytes}


def _pack_plain(values: list[Any], is_template: bool) -> _Plain | None:
    """The fields of most components that are not all scalars. None if they need a tree."""
    class_places, list_ids = [], set()
    for place, value in enumerate(values):
        kind = type(value)
        if kind in _SMALL:
            continue
        if id(value) in ASSET_NAMES:
            return None
        if kind is type:
            values[place] = _NUMBERS.number(value)
            class_places.append(place)
        elif kind is list and id(value) not in list_ids and _SMALL.issuperset(map(type, value)):
            list_ids.add(id(value))
        elif not _is_short_tuple(value, depth=2):
            return None
    # Unlike msgpack, marshal tells a tuple from a list. In version 2, equal values pack alike.
    data = (_PlainWithLists if list_ids else _Plain)(marshal.dumps((values, class_places), 2))
    if is_template:
        data.values = _unpack_plain(data)
    return data


def _is_short_tuple(value: Any, depth: int) -> bool:
    """Such as a point, or with a depth of 2, a path."""
    if type(value) is not tuple or len(value) > _SHORT or id(value) in ASSET_NAMES:
        return False
    if _SMALL.issuperset(map(type, value)):
        return True
    return depth > 1 and all(type(it) in _SMALL or _is_short_tuple(it, depth - 1) for it in value)


def _unpack_plain(data: _Plain) -> Any:
    if data.values is not None:
        if type(data) is _Plain:
            return data.values
        return [it.copy() if type(it) is list else it for it in data.values]
    values, class_places = marshal.loads(data)
    for place in class_places:
        values[place] = _NUMBERS.find(values[place])
    return values


def _pack_tree(cls: type, value: Any, deep: bool = False) -> bytes:
    encoder = Encoder(_NUMBERS.number) if deep else _Parker()
    try:
        tree = {"root": encoder.component(value, cls)}
        if shared := encoder.share([tree]):
            tree["shared"] = shared
        data = _Tree(write(tree))
        if isinstance(encoder, _Parker) and encoder.frozen:
            data.frozen = encoder.frozen
        if encoder.needs_verifying:
            _unpack_tree(cls, data)  # fail now, while the original still exists
    except Refusal:
        raise
    except Exception as error:
        what = f"it would not come back: {error!r}"
        raise Refusal(what, f"Fix that. {OR_ELSE}", cls.__name__) from error
    return data


def _unpack_tree(cls: type, data: _Tree) -> Any:
    tree = parse(data)
    decoder = Decoder(_NUMBERS, tree.get("shared", ()), data.frozen)
    return decoder.component(tree["root"], cls)


#: For a value of any class, which the bytes then say.
ANY_PACKER = Packer(object)


def copy_of(value: T) -> T:
    """A copy that shares nothing mutable, made as parking would make it."""
    packer = Packer(type(value))
    copy: T = packer.unpack(packer.pack(value, deep=True))
    return copy
