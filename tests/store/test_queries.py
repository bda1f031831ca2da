import gc
import weakref
from random import Random
from typing import Annotated

import esper
import pytest

from mien import MienError, Owner, Query, State, Without, World, child
from parts import Go, Health, Position, Senses, Walk, near, start


def test_rows_are_in_ascending_id_whatever_the_history():
    seen = []

    def look(rows: Query[Position, Walk]):
        seen[:] = [row[0] for row in rows]

    world = World(systems=[look])
    entities = [world.spawn(Position()) for _ in range(2000)]
    world.step()
    walkers = Random(0).sample(entities, 700)
    for entity in walkers:
        world.add(entity, Walk())
    world.step()
    assert seen == sorted(walkers) == [row[0] for row in world.query(Walk)]


def test_optional_and_excluded_components():
    seen = []

    def look(rows: Annotated[Query[Position, Health | None], Without(Walk)]):
        seen.append([(entity, health) for entity, _, health in rows])

    a, b = State("a", Walk()), State("b", Health())
    world, e = start([a, b], [a.to(b).on(Go)], Position(), systems=[look])
    plain = world.spawn(Position())
    world.step()
    world.send(e, Go())
    world.step()
    assert seen == [[(plain, None)], [(e, Health()), (plain, None)]]
    assert world.query(Position, without=[Health]) == [(plain, Position())]
    assert world.query(Health | None) == [(e, Health()), (plain, None)]


def test_processor_gets_dt_and_sees_just_the_live_components():
    class Move(esper.Processor):
        def process(self, dt):
            for _, (position, walk) in esper.get_components(Position, Walk):
                position.x += walk.speed * dt

    a, b = State("a", Walk(20)), State("b")
    world, e = start([a, b], [a.to(b).after(1)], Position(), systems=[Move()], rate=4)
    world.step(12)
    assert world.get(e, Position).x == 20


def test_direct_writes_are_noticed_by_the_next_system_and_by_conditions():
    seen = []

    def write():
        esper.create_entity(Senses())
        esper.add_component(1, Senses(True))

    def read(rows: Query[Senses]):
        seen.append(list(rows))

    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(near)], Senses(), systems=[write, read])
    world.step()
    assert seen == [[(e, Senses(True)), (2, Senses())]] and world.states(e) == ["b"]


def test_direct_write_in_a_hook_is_not_hidden_by_our_own():
    a, b = State("a", on_exit=lambda: esper.create_entity(Health())), State("b", Walk())
    world, e = start([a, b], [a.to(b).on(Go)])
    assert world.query(Health) == []
    world.send(e, Go())
    assert len(world.query(Health)) == 1


@pytest.mark.parametrize("immediate", [True, False])
def test_entity_deleted_through_esper_takes_its_timers_and_children(immediate):
    entered = []
    a, b = State("a", child("eyes", Senses())), State("b", on_enter=lambda: entered.append(1))
    world, e = start([a, b], [a.to(b).after(0.1), a.to(b).on(Go)])
    esper.delete_entity(e, immediate)
    world.send(e, Go())
    world.despawn(e)
    world.step(10)
    esper.process()
    assert (entered, world.query(Owner), list(esper.get_entities())) == ([], [], [])


def test_state_does_not_overwrite_a_component_added_through_esper():
    a, b = State("a"), State("b", Walk())
    world, e = start([a, b], [a.to(b).on(Go)])
    esper.add_component(e, Walk(1))
    with pytest.raises(MienError, match="would overwrite"):
        world.send(e, Go())
    assert (world.states(e), world.get(e, Walk)) == (["a"], Walk(1))


def test_worlds_do_not_affect_each_other():
    one, other = World(), World()
    one.spawn(Position(1))
    other.spawn(Position(2))
    assert one.query(Position) == [(1, Position(1))]
    assert esper.get_component(Position) == [(1, Position(1))]
    assert other.get(1, Position) == Position(2)


def test_discarded_world_is_freed():
    gc.collect()
    before = esper.list_worlds()
    a, b = State("a", Walk()), State("b")
    world, e = start([a, b], [a.to(b).when(near)], Senses())
    world.step()
    senses = weakref.ref(world.get(e, Senses))
    del world
    assert esper.list_worlds() == before
    gc.collect()
    assert senses() is None


def test_closed_world_lets_go_of_what_its_systems_have_seen():
    class Map: ...

    def read(maps: Query[Map]): ...

    world = World(systems=[read])
    held = weakref.ref(world.get(world.spawn(Map()), Map))
    world.step()
    world.close()
    gc.collect()
    assert held() is None


def test_rows_stay_the_same_while_their_system_writes_to_esper():
    counts = []

    def breed(rows: Query[Position], world: World):
        esper.create_entity(Position())
        counts.append((len(world.query(Position)), len(rows)))

    world = World(systems=[breed])
    world.step(2)
    assert counts == [(1, 0), (2, 1)]


def test_closed_world_says_so():
    world = World()
    world.close()
    with pytest.raises(MienError, match="closed"):
        world.spawn()


def test_world_refuses_to_hide_an_existing_game_but_can_adopt_it(bare_esper):
    old = esper.create_entity(Position(5))
    with pytest.raises(MienError, match="adopt=True"):
        World()
    world = World(adopt=True)
    assert world.query(Position) == [(old, Position(5))] and world.spawn() == old + 1
    del world
    assert esper.component_for_entity(old, Position) == Position(5)


def test_esper_still_returns_the_same_list_until_something_is_written(bare_esper):
    """How direct writes are noticed."""
    token = esper.get_component(Health)
    assert esper.get_component(Health) is token
    e = esper.create_entity()
    for write in (
        lambda: esper.add_component(e, Walk()),
        lambda: esper.remove_component(e, Walk),
        lambda: esper.delete_entity(e, immediate=True),
        esper.create_entity,
        esper.clear_database,
    ):
        token = esper.get_component(Health)
        write()
        assert esper.get_component(Health) is not token


def test_processor_that_steps_another_world_goes_on_in_its_own():
    level = World()

    class Play(esper.Processor):
        def process(self, dt):
            level.step()
            esper.create_entity(Health())

    screens = World(systems=[Play()])
    screens.step()
    assert (len(screens.query(Health)), level.query(Health)) == (1, [])
