"""A save, rewritten in the names of the next release.

A removed state cannot simply be dropped, since an entity may be in it. Such a thing gets a name
like "guard.hurt (removed in version 2)", and the reader decides what becomes of it.
"""

from enum import Enum
from typing import Any

from mien.codec import as_removed, removed_name
from mien.errors import MienError
from mien.saves.format import Behaviour, Left, Save, SavedState, Table, timer_name
from mien.saves.renames import Renames


class Rewriter:
    def __init__(self, renames: Renames) -> None:
        self._renames = renames
        self._paths: dict[str, str] = {}

    def save(self, save: Save) -> None:
        renames, resources = self._renames, save.resources
        for behaviour in save.behaviours:
            self._paths |= {s.name: self.path(s.name, behaviour.machines) for s in behaviour.states}
        for behaviour in save.behaviours:
            self._machines(behaviour)
            self._states(behaviour)
            self._declarations(behaviour)
            self._timers(behaviour)
        components: dict[str, Table] = {}
        for name, table in save.components.items():
            if new := renames.type(name):
                if both := components.setdefault(new, {}).keys() & table:
                    raise MienError(f"entity {min(both)} would have two {new}.")
                components[new] |= self._table(table, name)
        save.components, save.shared = components, self.value(save.shared)
        resources.types = list(filter(None, map(renames.type, resources.types)))
        resources.machines = list(filter(None, map(renames.machine, resources.machines)))

    def value(self, node: Any, declared: str | None = None) -> Any:
        """`declared` is the type of a component, whose tree does not say it."""
        if type(node) is list:
            return [self.value(item) for item in node]
        if type(node) is not dict or "$ref" in node or "$asset" in node:
            return node
        if type(node.get("$class")) is str:
            return {"$class": self._or_removed(node["$class"], self._renames.type(node["$class"]))}
        owner = node.get("$type", declared)
        if type(owner) is not str:
            return {key: self.value(item) for key, item in node.items()}
        new = self._fields(node, owner)
        if "$type" in node:
            new["$type"] = self._or_removed(owner, self._renames.type(owner))
        if owner == "mien.Owner" and type(state := new.get("state")) is str:
            new["state"] = self._paths.get(state, state)
        return new

    def _fields(self, node: dict[str, Any], owner: str) -> dict[str, Any]:
        new: dict[str, Any] = {}
        cls = self._renames.class_today(owner) if "$value" in node else None
        for key, item in node.items():
            if key == "$attrs" and type(item) is dict:
                new[key] = self._fields(item, owner)
            elif key in ("$unset", "$order") or (key == "$value" and cls and issubclass(cls, Enum)):
                new[key] = self._names(item, owner)
            else:
                name = key if key.startswith("$") else self._renames.field(owner, key)
                if not name:  # the field was removed
                    continue
                if name in new:
                    raise MienError(f"two saved fields both become {owner}.{name}.")
                new[name] = self.value(item)
        return new

    def _names(self, names: Any, owner: str) -> Any:
        """An enum's member, or a list of fields or of a flag's members."""
        field = self._renames.field
        if type(names) is not list:
            return self._or_removed(names, field(owner, names)) if type(names) is str else names
        renamed = (field(owner, name) if type(name) is str else name for name in names)
        return [name for name in renamed if name is not None]

    def _or_removed(self, old: str, new: str | None) -> str:
        return as_removed(old, self._renames.migration.version) if new is None else new

    def _table(self, table: Table, declared: str) -> Table:
        return {entity: self.value(node, declared) for entity, node in table.items()}

    def path(self, path: str, machines: list[str]) -> str:
        """The new `machine.state` for an old one, which is in one of these machines."""
        owners = [m for m in machines if path == m or path.startswith(f"{m}.")]
        if not owners or removed_name(path):
            return path
        old = max(owners, key=len)
        machine = self._renames.machine(old)
        if path == old:
            return self._or_removed(path, machine)
        name = self._renames.state(old, path[len(old) + 1 :])
        return self._or_removed(path, name and f"{machine}.{name}")

    def _state(self, path: str) -> str:
        return self._paths.get(path, path)

    def _machines(self, saved: Behaviour) -> None:
        renames, state = self._renames, self._state
        saved.migrated = list(filter(None, map(renames.machine, saved.migrated)))
        for old in saved.states:
            machine = state(old.parent or "")
            if renames.has_line(old.name, machine + old.name.removeprefix(old.parent or "")):
                saved.migrated.append(machine)
        saved.machines = [self._or_removed(name, renames.machine(name)) for name in saved.machines]
        saved.attached = sorted(filter(None, map(renames.machine, saved.attached)))
        covered = ((renames.type(name), name, table) for name, table in saved.covered.items())
        saved.covered = {new: self._table(table, was) for new, was, table in covered if new}

    def _states(self, saved: Behaviour) -> None:
        state = self._state
        states: dict[str, SavedState] = {}  # two may have been given one name
        for old in saved.states:
            name = state(old.name)
            parent = old.parent and state(old.parent)
            new = states.setdefault(name, SavedState(name, parent, hooks=old.hooks))
            new.since = old.since | new.since
            for entity, left in old.left.items():
                elapsed = {state(path): ticks for path, ticks in left.elapsed.items()}
                new.left.setdefault(entity, Left(list(map(state, left.leaves)), elapsed))
        saved.states = list(states.values())

    def _declarations(self, saved: Behaviour) -> None:
        renames, state = self._renames, self._state
        saved.declarations = [d for d in saved.declarations if renames.type(d.type)]
        for each in saved.declarations:
            was = each.type
            each.type = renames.type(was) or ""
            homes = each.states if each.homes is None else each.homes
            each.homes = sorted(filter(None, (self._home(it, was, each.type) for it in homes)))
            each.states = sorted(map(state, each.states))
            each.template = each.template and tuple(self.value(list(each.template)))
            each.parked = self._table(each.parked, was)
            each.starting = self._table(each.starting, was)
            each.interrupted = {state(p): self._table(t, was) for p, t in each.interrupted.items()}

    def _home(self, path: str, *type_names: str) -> str | None:
        """The state that takes over what a state declared. None if that was removed."""
        for name in (f"{state}.{it}" for state in (path, self._state(path)) for it in type_names):
            if self._renames.is_removed(name):
                return None
            if moved := self._renames.moved(name):
                return moved.removesuffix(f".{type_names[-1]}")
        return self._state(path)

    def _timers(self, saved: Behaviour) -> None:
        renames, state = self._renames, self._state
        for timer in saved.transitions:
            was = timer_name(timer)
            timer.source, timer.targets = state(timer.source), sorted(map(state, timer.targets))
            timer.interrupted = {state(path): table for path, table in timer.interrupted.items()}
            timer.buffered = {entity: self.value(event) for entity, event in timer.buffered.items()}
            if renames.is_removed(was, timer_name(timer)):
                timer.trigger = self._or_removed(timer.trigger, None)
