"""What a game that already uses esper does goes on working."""

import gc
import importlib
import logging
import sys

import esper
import pytest

from mien import Machine, MienError, Owner, Query, State, World, dumps, loads
from parts import Health, Position, Walk

pytestmark = pytest.mark.usefixtures("bare_esper")


def test_processor_of_any_shape_runs():
    calls = []

    class Turn(esper.Processor):
        def process(self):
            calls.append("turn")

    class Plain:
        def process(self, dt):
            calls.append(dt)

    class Loose(esper.Processor):
        def process(self, *args, **kwargs):
            calls.append(args)

    class Asking:
        def process(self, world: World):
            calls.append(world.tick)

    esper.add_processor(Turn()), esper.add_processor(Plain(), priority=1)
    systems = [Turn(), Plain(), Plain().process, Loose(), Asking(), esper.process]
    World(systems=systems, adopt=True, rate=4).step()
    esper.remove_processor(Turn), esper.remove_processor(Plain)
    assert calls == ["turn", 0.25, 0.25, (0.25,), 0, 0.25, "turn"]


def test_entity_that_a_processor_deletes_is_readable_until_the_tick_ends():
    seen = []

    class Kill:
        def process(self):
            esper.delete_entity(victim)
            esper.create_entity(Position())  # which has every query rebuilt

    def drop(rows: Query[Health], world: World):
        seen.extend([esper.component_for_entity(victim, Health), world.get(victim, Health)])
        seen.extend([list(rows), world.query(Health), world.exists(victim)])

    victim = esper.create_entity(Health(7))
    World(systems=[Kill(), drop], adopt=True).step()
    assert seen == [Health(7), Health(7), [], [], False]
    assert victim not in esper.get_entities()


def test_query_between_two_of_espers_own_processors_deletes_nothing():
    world, victim = World(adopt=True), esper.create_entity(Health(7))
    esper.delete_entity(victim)
    assert world.query(Health) == [] and esper.component_for_entity(victim, Health) == Health(7)


def test_adopted_world_stays_current_whatever_is_done_with_another():
    thing = esper.create_entity(Health())
    level = World(adopt=True)

    def play():
        level.step()

    screens = World(systems=[play], types=[Walk])
    calls = [screens.step, lambda: screens.spawn(Walk()), lambda: screens.query(Walk)]
    calls += [lambda: screens.get(1, Walk), lambda: loads(screens, dumps(screens)), screens.close]
    for call in calls:
        assert esper.get_component(Health) == [(thing, Health())]
        call()
    assert esper.current_world == "default" and level.tick == 1


def test_systems_and_hooks_own_world_stays_current():
    seen = []

    def look():
        for call in (other.step, lambda: other.query(Walk), lambda: other.spawn(Walk()), World):
            call()
            seen.append([entity for entity, _ in esper.get_component(Health)])

    other = World()
    machine = Machine("m", states=[State("a", Health(), on_enter=look)])
    world = World(machines=[machine], systems=[look])
    world.spawn(machine)
    world.step()
    assert seen == [[1]] * 8 and len(other.query(Walk)) == 2


def test_processor_that_switches_espers_world_gets_its_way_after_the_tick():
    seen = []

    def game_over():
        esper.switch_world("game over")

    world = World(adopt=True, systems=[game_over, lambda: seen.append(esper.current_world)])
    world.step(2)
    world.spawn(Health())
    assert (seen, esper.current_world) == (["default"] * 2, "game over")
    assert esper.get_component(Health) == [] and world.query(Health) == [(1, Health())]


@pytest.mark.parametrize("in_system", [False, True])
def test_entity_made_after_clear_database_inherits_nothing(in_system, caplog):
    calm, alert = State("calm"), State("alert", Walk())
    guard = Machine("guard", states=[calm, alert], transitions=[calm.to(alert).after(0.1)])

    def restart():
        if world.tick == 0:
            world.despawn(2) if in_system else None
            esper.clear_database()
            esper.create_entity(Position()), esper.create_entity(Position())

    world = World(machines=[guard], resources=[Health()], systems=[restart] * in_system, adopt=True)
    world.spawn(guard)
    with caplog.at_level(logging.WARNING):
        world.step() if in_system else restart()
        assert world.states(2) == []
    world.step(10)
    assert esper.components_for_entity(2) == (Position(),) and "resources" in caplog.text
    assert not world.has(world.resources, Position)
    assert world.states(world.spawn(guard)) == ["calm"]


def test_machine_given_to_create_entity_is_an_error_that_points_to_attach():
    guard = Machine("guard", states=[State("calm")])
    world = World(machines=[guard], adopt=True)
    for part in (guard, guard.using()):
        entity = esper.create_entity(part, Health())
        with pytest.raises(MienError, match=rf"Entity {entity} .*world\.attach"):
            world.step()
    world.step()


def test_one_error_lists_every_unknown_class_and_a_package_covers_its_modules(
    tmp_path, monkeypatch
):
    (tmp_path / "many").mkdir()
    (tmp_path / "many" / "__init__.py").write_text("")
    for n in range(20):
        (tmp_path / "many" / f"m{n}.py").write_text(f"class C{n}: pass")
    monkeypatch.syspath_prepend(tmp_path)
    parts = [getattr(importlib.import_module(f"many.m{n}"), f"C{n}")() for n in range(20)]
    (world := World(types=[Health])).spawn(*parts[1:], Health([parts[0]]))
    with pytest.raises(MienError, match="these 20 classes") as caught:
        dumps(world)
    assert all(f"- many.m{n}.C{n}" in str(caught.value) for n in range(20))
    (world := World(types=[sys.modules["many"]])).spawn(*parts)
    loads(world, dumps(world))
    assert world.has(1, type(parts[19]))


def test_entity_made_after_clear_database_is_owned_by_nothing():
    world = World(adopt=True)
    world.spawn(Owner(world.spawn()))
    esper.clear_database()
    rock, hero = world.spawn(Position()), world.spawn(Health())
    world.despawn(rock)
    assert world.exists(hero)


def test_method_called_process_can_ask_for_a_resource():
    class Healing:
        def process(self, health: Health):
            health.points += 1

    world = World(systems=[Healing().process, Healing()], resources=[Health(0)])
    world.step()
    assert world.resource(Health).points == 2


def test_world_that_is_collected_while_another_is_being_made_leaves_nothing_behind():
    def collect_at(line):
        def trace(frame, event, argument):
            is_there = frame.f_code is code and frame.f_lineno == line
            if is_there and gc.isenabled():
                gc.collect(1)
            return trace

        return trace

    code = esper.switch_world.__code__
    for line in sorted({line for *_, line in code.co_lines() if line}):
        cycle = [World()]
        cycle[0].spawn(), cycle.append(cycle)
        del cycle
        sys.settrace(collect_at(line))
        try:
            World()
        finally:
            sys.settrace(None)
    esper.switch_world("default")
    assert not list(esper.get_entities())
