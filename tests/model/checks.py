"""What a World shows between ticks, compared with the reference model."""

from math import inf

import esper

from mien import Owner
from model.builder import RATE
from model.charts import number_of
from model.game import SHAPES, identities, scan


def check(game, model):
    check_esper(game, model)
    check_owners(game.world, model)
    for mirror in game.mirrors:
        mirror.check()
    for entity in model.machines.keys() & model.things:
        check_states(game.world, entity, model.things[entity])
        check_parked(game.world, entity, model)


def check_owners(world, model):
    owners = dict(world.query(Owner))
    expected = {entity: thing.owner for entity, thing in model.things.items() if thing.owner}
    assert owners == {
        entity: Owner(by, state and state.path, model.things[entity].is_kept)
        for entity, (by, state) in expected.items()
    }


def check_esper(game, model):
    for required, optional, excluded in SHAPES:
        rows = game.query(*required, *(kind | None for kind in optional), without=excluded)
        assert identities(rows) == scan(required, optional, excluded)
    assert (game.tick, game.steps) == (model.tick, model.steps)
    held = {
        entity: game.components(entity)
        for entity in esper.get_entities()
        if esper.entity_exists(entity)
    }
    assert held == {entity: model.components(entity) for entity in model.things}


def check_states(world, entity, thing):
    assert world.machines(entity) == [node.name for node in thing.nodes if not node.parent]
    assert world.states(entity) == [leaf.name for leaf in thing.leaves()]
    active = [node for node in thing.nodes if not node.parent or world.is_in(entity, node.name)]
    assert active == thing.active()
    for node in active:
        inside = sum(child in active for child in node.children)
        assert inside == (len(node.children) if node.parallel else bool(node.children))
        if node.parent:
            assert node.parent in active
            assert world.time_in(entity, node.name) == thing.ages[node] / RATE
            check_time_left(world, entity, thing, node)


def check_time_left(world, entity, thing, node):
    timers = [arrow for arrow in thing.arrows("timer") if arrow.source is node]
    if timers and not any(arrow.asks_late for arrow in timers):
        left = min(thing.waits[arrow] for arrow in timers) - thing.ages[node]
        assert world.time_left(entity, node.name) == (None if left == inf else max(left, 0) / RATE)


def check_parked(world, entity, model):
    thing = model.things[entity]
    live = thing.live().values()
    assert {name: world.child(entity, name) for name in thing.children} == thing.children
    for node in thing.nodes:
        for declared in node.declares:
            unambiguous = sum(other.kind is declared.kind for other in node.declares) == 1
            has_host = thing.children.get(declared.child, entity) in model.things
            if unambiguous and has_host and declared not in live:
                parked = world.parked(entity, node.name, declared.kind)
                assert number_of(parked) == thing.parked(node, declared), (entity, node, declared)
