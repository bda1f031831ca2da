"""An edit to a template, applied to a component that came from it."""

from typing import Any

from mien.codec import Packer, first_difference, layout_of


def apply_edit(component: Any, packer: Packer, before: bytes, after: bytes) -> Any:
    """Give the new value to each field that still has the old one: in place, if it is mutable."""
    if before == after:
        return component
    layout = layout_of(packer.cls)
    old, new = packer.unpack(before), packer.unpack(after)
    if layout.is_named_tuple:
        parts = (n if _same(c, o) else c for c, o, n in zip(component, old, new))
        return tuple.__new__(packer.cls, parts)
    if layout.native or layout.codec or layout.is_enum:
        return new if _same(component, old) else component
    was, held = layout.attributes(old), layout.attributes(component)
    if layout.immutable:
        component = packer.unpack(packer.pack(component))
    for name, value in layout.attributes(new).items():
        if name not in held or (name in was and _same(held[name], was[name])):
            layout.assign(component, name, value)
    return component


def _same(one: object, other: object) -> bool:
    """60 in a file is the same as the 60.0 that sums have made of it."""
    if type(one) in (int, float) and type(other) in (int, float):
        return one == other
    return first_difference(one, other) is None
