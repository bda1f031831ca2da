"""The values of numpy and pygame. mien adds their codecs once the game has imported them."""

import sys
from functools import partial
from typing import Any

from mien.codec.natives import CODECS, NATIVES, Codec, Native
from mien.codec.refusal import Refusal

#: The classes learnt so far, with their names in saves.
LIBRARY_NAMES: dict[type, str] = {}
#: The same classes by the names that another version of numpy, or another system, gives them.
LIBRARY_ALIASES: dict[str, type] = {}
#: Each of those names, with its dtype. Only Windows has a class called `long`, of 32 bits.
_NUMPY_ALIASES = {
    "bool": "?",
    "bool_": "?",
    "intc": "i4",
    "uintc": "u4",
    "long": "i4",
    "ulong": "u4",
    "longlong": "i8",
    "ulonglong": "u8",
}
_unlearnt = {"numpy", "pygame"}


def learn_libraries() -> None:
    for name in _unlearnt.intersection(sys.modules):
        _unlearnt.discard(name)
        for cls in {"numpy": _learn_numpy, "pygame": _learn_pygame}[name](sys.modules[name]):
            LIBRARY_NAMES[cls] = f"{name}.{cls.__name__}"


def is_array(value: object) -> bool:
    return LIBRARY_NAMES.get(type(value)) == "numpy.ndarray"


class ArrayMemory:
    """Notices two arrays that overlap, such as a view and its base, whose copies would not."""

    def __init__(self) -> None:
        #: By the id of an array that owns memory: the first array that was claimed in it, and
        #: once there is a second, a mark for each byte that is in use.
        self._first: dict[int, Any] = {}
        self._marks: dict[int, Any] = {}

    def claim(self, array: Any) -> None:
        owner = array.base if is_array(array.base) else array
        first = self._first.setdefault(id(owner), array)
        if first is array or not (owner.flags.c_contiguous or owner.flags.f_contiguous):
            return
        if id(owner) not in self._marks:
            self._marks[id(owner)] = sys.modules["numpy"].zeros(owner.nbytes, "u1")
            self._mark(first, owner)
        self._mark(array, owner)

    def _mark(self, array: Any, owner: Any) -> None:
        if not array.size:
            return
        shape, strides = (*array.shape, array.itemsize), (*array.strides, 1)
        offset = array.ctypes.data - owner.ctypes.data
        marks = type(array)(shape, "u1", self._marks[id(owner)], offset, strides)
        mark = 2 if array.flags.writeable else 1  # two that are read-only may overlap
        if marks.max() + mark > 2:
            raise Refusal(
                "an array that shares its memory with another, which a copy would not",
                "Hold the whole array, and slice it where it is used. Or hold a .copy().",
            )
        marks[...] = mark


def _learn_pygame(pygame: Any) -> list[type]:
    names = "Vector2", "Vector3", "Rect", "FRect", "Color"
    classes = [getattr(pygame, name) for name in names if hasattr(pygame, name)]
    for cls in classes:
        NATIVES[cls] = Native(partial(_numbers, cls), fill=partial(_fill, cls))
    return classes


def _numbers(cls: Any, value: Any) -> list[Any]:
    return [cls.__getitem__(value, at) for at in range(cls.__len__(value))]


def _fill(cls: Any, blank: Any, numbers: Any) -> None:
    cls.__init__(blank, *numbers)


def _learn_numpy(np: Any) -> list[type]:
    codecs = {np.ndarray: Codec(partial(_split_array, np), partial(_make_array, np), False)}
    for cls in {np.dtype(code).type for code in np.typecodes["All"]} - {np.object_}:
        if np.dtype(cls).kind in "biuf" and cls is not np.longdouble:
            codecs[cls] = Codec(lambda number: [number.item()], partial(_make_number, cls))
        else:  # such as a date, or one row of a structured array
            codecs[cls] = Codec(
                lambda value: _split_array(np, np.array(value)),
                lambda parts: _make_array(np, parts)[()],
                immutable=cls is not np.void,
            )
    for cls, codec in codecs.items():
        CODECS.setdefault(cls, codec)  # the game's own comes first
    for name, code in _NUMPY_ALIASES.items():
        LIBRARY_ALIASES[f"numpy.{name}"] = np.dtype(code).type
    return list(codecs)


def _make_number(cls: Any, parts: Any) -> Any:
    if type(parts[0]) not in (bool, int, float):
        raise TypeError(f"expected a number, not {parts[0]!r:.40}")
    return cls(parts[0])


def _split_array(np: Any, array: Any) -> list[Any]:
    """The type, the shape, the items in row order, and the two flags that a copy would lose."""
    if array.dtype.hasobject and array.dtype != object:
        raise TypeError("its dtype mixes Python objects with other data")
    source = array
    if array.dtype.names:  # the padding between fields holds whatever was in memory
        source = np.zeros(array.shape, array.dtype)
        _copy_fields(array, source)
    items = source.ravel().tolist() if source.dtype.hasobject else source.tobytes()
    is_by_column = array.flags.f_contiguous and not array.flags.c_contiguous
    flags = ("F" if is_by_column else "") + ("" if array.flags.writeable else "R")
    return [np.lib.format.dtype_to_descr(array.dtype), list(array.shape), items, flags]


def _copy_fields(array: Any, into: Any) -> None:
    """Assigning all at once may copy the padding too."""
    for name in array.dtype.names or ():
        _copy_fields(array[name], into[name])
    if not array.dtype.names:
        into[...] = array


def _make_array(np: Any, parts: Any) -> Any:
    description, shape, items, *rest = parts
    dtype, flags = np.lib.format.descr_to_dtype(description), "".join(rest)
    if type(items) is list and dtype == np.dtype(object):
        flat = np.fromiter(items, object, len(items))
    else:
        flat = np.frombuffer(items, dtype)
    array = flat.reshape(shape).copy("F" if "F" in flags else "C")
    array.flags.writeable = "R" not in flags
    return array
