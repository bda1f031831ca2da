"""An edit to a template, applied to a component that came from it."""

from typing import Any, NamedTuple

from mien.codec import Packer, first_difference, is_asset, layout_of


class Edit(NamedTuple):
    """Fields to set on a component. They wait, because it may be live and the reload may fail."""

    component: Any
    fields: dict[str, Any]

    def apply(self) -> Any:
        for name, value in self.fields.items():
            layout_of(type(self.component)).assign(self.component, name, value)
        return self.component


class TemplateEdit(NamedTuple):
    """Each field that still has its value from the template `before` takes that from `after`."""

    packer: Packer
    before: bytes
    after: bytes

    def plan(self, component: Any) -> Edit:
        """The edit to make. For an immutable component, it holds a new one."""
        packer, before, after = self
        if before == after:
            return Edit(component, {})
        old, new = packer.unpack(before), packer.unpack(after)
        layout = None if any(map(is_asset, (component, old, new))) else layout_of(packer.cls)
        if layout and layout.is_named_tuple:
            parts = (
                will if is_same(held, was) else held for held, was, will in zip(component, old, new)
            )
            return Edit(tuple.__new__(packer.cls, parts), {})
        if not layout or layout.native or layout.codec or layout.is_enum:  # it has no fields
            return Edit(new if is_same(component, old) else component, {})
        was, held = layout.attributes(old), layout.attributes(component)
        fields = {
            name: value
            for name, value in layout.attributes(new).items()
            if name not in held or (name in was and _follows(held[name], was[name], value))
        }
        if not fields:
            return Edit(component, {})
        if layout.immutable:
            component = packer.unpack(packer.pack(component, deep=True))
        return Edit(component, fields)

    def packed(self, data: bytes) -> bytes:
        if self.before == self.after:
            return data
        return self.packer.pack(self.plan(self.packer.unpack(data)).apply())


def _follows(held: object, old: object, new: object) -> bool:
    """A field that the edit did not touch is left alone, since others may share what it holds."""
    return is_same(held, old) and not is_same(old, new)


def is_same(one: object, other: object) -> bool:
    """Equal, with the same types, except that 60 equals 60.0: arithmetic turns ints to floats."""
    if type(one) in (int, float) and type(other) in (int, float):
        return one == other
    return first_difference(one, other) is None
