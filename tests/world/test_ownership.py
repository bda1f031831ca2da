import pytest

from mien import Entity, Machine, MienError, Owner, State, World, child, despawn
from parts import Go, Health, Position, Swing, start


def test_restarting_a_state_replaces_the_entities_that_it_owns():
    def summon(world: World, entity: Entity):
        for _ in range(3):
            world.spawn(Swing(), Owner(entity, "shield"))

    shield, idle = State("shield", on_enter=summon), State("idle")
    world, e = start([shield, idle], [shield.to(shield).on(Go)])
    old = {row[0] for row in world.query(Swing)}
    world.send(e, Go())
    new = {row[0] for row in world.query(Swing)}
    assert len(old) == len(new) == 3 and not old & new
    world.change_state(e, idle)
    assert world.query(Swing) == []


def test_owned_entity_lasts_through_changes_inside_its_state():
    a, b = State("a"), State("b")
    outer = State("outer", children=[a, b])
    world, e = start([outer], [a.to(b).on(Go)])
    aura = world.spawn(Owner(e, outer))
    world.send(e, Go())
    assert world.get(aura, Owner) == Owner(e, "m.outer")
    with pytest.raises(MienError, match=r"not in m\.a"):
        world.spawn(Owner(e, a))


def test_long_chain_of_owners_goes_at_once_and_hooks_can_read_their_owner():
    seen = []

    def leave(owner: Owner, world: World):
        seen.append(world.has(owner.entity, Position))

    machine = Machine("m", states=[State("a", on_exit=leave)])
    world = World(machines=[machine])
    first = last = world.spawn(Position())
    for _ in range(2000):
        last = world.spawn(Position(), Owner(last), machine)
    world.despawn(first)
    assert world.query(Position) == [] and seen == [True] * 2000


def test_removing_the_owner_component_sets_an_entity_free():
    world = World()
    owner = world.spawn()
    pet = world.spawn(Owner(owner))
    world.remove(pet, Owner)
    world.despawn(owner)
    assert world.exists(pet)


def test_entity_can_despawn_itself_on_reaching_a_state():
    a, gone = State("a"), State("gone", on_enter=despawn)
    world, e = start([a, gone], [a.to(gone).after(0.1)])
    world.step(5)
    assert world.exists(e)
    world.step()
    assert not world.exists(e)


def test_exit_hooks_write_to_a_bound_child_goes_with_its_despawned_owner():
    def dim(world: World):
        world.add(lamp, Health(1))

    lit = Machine("lit", states=[State("on", child("lamp", Health(9)), on_exit=dim)])
    world = World(machines=[lit])
    lamp = world.spawn()
    world.despawn(world.spawn(lit.using(child("lamp", lamp))))
    assert world.exists(lamp) and not world.has(lamp, Health)
