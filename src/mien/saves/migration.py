"""Taking a save through each release that came after it, as if the player had skipped none."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import msgspec

from mien.errors import MienError
from mien.saves.format import Game, Save, SavedDeclaration
from mien.saves.registry import TypeRegistry
from mien.saves.renames import Renames
from mien.saves.rewriting import Rewriter
from mien.world import Migration, World, internals


def game_of(migration: Migration) -> Game:
    """What a save says of the release that wrote it."""
    return Game(migration.version, sorted({*migration.renamed, *migration.removed}))


def foreign_machines(save: Save, world: World) -> list[str]:
    """The save's machines that the world has never had, if they are most of them.

    This is a guess that the save is another game's. It only words the error of a load that failed.
    """
    saved = {name for behaviour in save.behaviours for name in behaviour.machines}
    unknown = saved.difference(internals(world).charts.machines)
    for migration in internals(world).schema.migrations:
        unknown -= {*migration.renamed, *migration.removed}
    return sorted(unknown) if 2 * len(unknown) > len(saved) else []


def steps_after(game: Game, world: World, registry: TypeRegistry) -> list[Renames]:
    """Oldest first. It includes the save's own Migration, which may have gained lines since."""
    migrations, machines = internals(world).schema.migrations, internals(world).charts.machines
    if game.version > migrations[-1].version:
        raise MienError(
            f"This save is from version {game.version} of the game, which is newer than this one "
            f"({migrations[-1].version})."
        )
    steps: list[Renames] = []
    for migration in reversed(migrations):
        if migration.version >= game.version:
            may_overlap = migration is migrations[0] or migration.version == game.version
            step = Renames(migration, game if may_overlap else None, steps, registry, machines)
            steps = [step, *steps]
    return steps


def migrated(save: Save, world: World, registry: TypeRegistry) -> tuple[Save, bool]:
    """The save in today's names, and whether any migration had something to do."""
    has_changed = False
    for step in steps_after(save.game, world, registry):
        migration = step.migration
        upgrades = migration.upgrade is not None and migration.version > save.game.version
        before = deepcopy(save) if upgrades and step and step.may_span_releases else None
        if upgrades:
            save = _upgraded(save, migration)
        save = _renamed(save, step)
        if before is not None:
            _check_upgrade(_renamed(before, step), save, migration)
        save.game = game_of(migration)
        if upgrades or step:
            has_changed = True
    return save, has_changed


def _upgraded(save: Save, migration: Migration) -> Save:
    version = save.game.version
    assert migration.upgrade
    try:
        document = msgspec.json.decode(msgspec.json.encode(save))
        migration.upgrade(document, version)
        upgraded = msgspec.json.decode(msgspec.json.encode(document), type=Save)
    except Exception as error:
        raise MienError(f"Upgrading this save from version {version} failed: {error!r}") from error
    # A value that equals the old template's would take the new template's, and so undo the
    # upgrade. Forget the templates of the types that the upgrade has changed.
    for declared in _declarations(upgraded):
        if _data_of(declared.type, upgraded) != _data_of(declared.type, save):
            declared.template = None
    return upgraded


def _declarations(save: Save) -> Iterator[SavedDeclaration]:
    return (declared for behaviour in save.behaviours for declared in behaviour.declarations)


def _data_of(type_name: str, save: Save) -> list[Any]:
    """All that may hold a state's component of this type."""
    stored = [(it.parked, it.interrupted) for it in _declarations(save) if it.type == type_name]
    return [save.components.get(type_name), stored, save.shared]


def _renamed(save: Save, step: Renames) -> Save:
    try:
        if step:
            Rewriter(step).save(save)
    except RecursionError:
        raise MienError("This save is nested too deep to be one that mien wrote.") from None
    except MienError as error:
        raise MienError(f"Cannot load this save: {error}") from None
    return save


def _check_upgrade(only_renamed: Save, result: Save, migration: Migration) -> None:
    """Refuse an `upgrade` that expects the new names. It runs on the old, and so does nothing."""
    base = dict(_leaves(only_renamed))
    upgraded_first = dict(_leaves(result))
    renamed_first = base
    with suppress(MienError):
        renamed_first = dict(_leaves(_upgraded(only_renamed, migration)))
    old_names = {name.rpartition(".")[2] for name in (*migration.renamed, *migration.removed)}
    absent = object()
    for path in base | renamed_first:
        was = base.get(path, absent)
        would_change = renamed_first.get(path, absent) != was
        is_missed = would_change and upgraded_first.get(path, absent) == was
        if is_missed and (path in base or old_names.isdisjoint(path)):
            raise MienError(
                f"Migration {migration.version} could mean two things for a save of version "
                f"{only_renamed.game.version}. Its upgrade edits {'.'.join(map(str, path))}, but "
                "only if the renames come first. Give each release a Migration with its own "
                "version, in World(migration=[...])."
            )


def _leaves(node: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(node, Save):
        node = msgspec.to_builtins(node)
    if path[-1:] == ("template",):
        return
    if type(node) not in (dict, list):
        yield path, node
        return
    items = node.items() if type(node) is dict else enumerate(node)
    for key, item in items:
        yield from _leaves(item, (*path, key))
