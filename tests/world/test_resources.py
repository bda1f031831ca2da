from dataclasses import dataclass

import pytest

from mien import Entity, Machine, MienError, State, World, dumps, loads
from mien.inspect import explain
from parts import Back, Go, Health, start


@dataclass
class Score:
    points: int = 0


@dataclass
class Alarm:
    loud: bool = True


def is_loud(alarm: Alarm):
    return alarm.loud


def test_systems_conditions_and_actions_get_resources_by_annotation():
    def count(score: Score):
        score.points += 1

    def is_high(score: Score):
        return score.points == 3

    a, b = State("a"), State("b")
    world, e = start(
        [a, b], [a.to(b).when(is_high).do(count)], systems=[count], resources=[Score()]
    )
    world.step(3)
    assert (world.states(e), world.get(world.resources, Score)) == (["b"], Score(4))


def test_own_component_comes_before_a_resource():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(is_loud)], Alarm(False), resources=[Alarm(True)])
    world.step()
    assert world.states(e) == ["a"]


def test_absent_resource_stops_a_system_and_makes_a_condition_false():
    runs = []

    def siren(alarm: Alarm):
        runs.append("siren")

    def either(alarm: Alarm | None):
        runs.append(alarm)

    calm, raised = State("calm"), State("raised", Alarm())
    alarm = Machine(
        "alarm",
        states=[calm, raised],
        transitions=[calm.to(raised).on(Go), raised.to(calm).on(Back)],
    )
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(is_loud)], systems=[siren, either], resources=[alarm])
    world.step()
    assert (runs, world.states(e)) == ([None], ["a"])
    world.send(world.resources, Go())
    world.step()
    assert (runs, world.states(e)) == ([None, "siren", Alarm()], ["b"])


def test_resource_can_come_and_go():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(is_loud), b.to(a).when(is_loud)], resources=[Alarm])
    world.step()
    world.add(world.resources, Alarm())
    world.step()
    world.remove(world.resources, Alarm)
    world.step(3)
    assert world.states(e) == ["b"]


def test_world_without_resources_spends_no_entity_on_them():
    assert World().spawn() == 1


def test_condition_sees_a_resource_that_was_replaced_even_earlier_in_the_tick():
    def silence(world: World):
        world.add(world.resources, Alarm(False))

    a, b = State("a"), State("b")
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(is_loud).do(silence)])
    world = World(machines=[machine], resources=[Alarm(False)])
    guards = [world.spawn(machine) for _ in range(3)]
    world.step()
    for expected in (["b", "a", "a"], ["b", "b", "a"]):
        loads(world, dumps(world))
        world.step()
        world.get(world.resources, Alarm).loud = True
        world.step(2)
        assert [world.states(e)[0] for e in guards] == expected
    world.add(world.resources, Alarm(True))
    world.step()
    assert world.states(guards[2]) == ["b"]


def test_system_that_mistakes_a_component_for_a_resource_is_told(caplog):
    def count(score: Score):
        pass

    with pytest.raises(MienError, match=r"score: Query\[Score\]"):
        start([State("a", Score())], systems=[count])
    World(systems=[count], resources=[Score]).step(3)
    assert caplog.messages == []
    World(systems=[count]).step(3)
    (message,) = caplog.messages
    assert "count does not run" in message


def test_resource_is_short_for_get():
    world = World(resources=[Score(2)])
    assert world.resource(Score) is world.get(world.resources, Score)
    with pytest.raises(MienError, match=r"world\.resource\(Score\)"):
        world.get(world.spawn(), Score)
    with pytest.raises(MienError, match="no Alarm resource"):
        world.resource(Alarm)


def test_reading_the_resources_of_a_world_that_has_none_changes_nothing():
    world = World(resources=[Health])
    before, early = dumps(world), world.resources
    assert world.exists(early) and not world.has(early, Health) and world.states(early) == []
    with pytest.raises(MienError, match="no Health resource"):
        world.get(early, Health)
    assert dumps(world) == before
    world.add(early, Health(5))
    assert world.get(early, Health) is world.resource(Health) and world.has(early, Health)
    assert world.query(Health) == [(world.resources, Health(5))]


def test_resources_entity_read_before_there_were_any_reaches_a_machine_attached_later():
    a, b = State("a", Score(3)), State("b")
    weather = Machine("weather", states=[a, b], transitions=[a.to(b).on(Go)])
    world = World(machines=[weather])
    early = world.resources
    with pytest.raises(MienError, match="has no machine"):
        world.time_in(early, a)
    world.attach(early, weather)
    world.send(early, Go())
    world.step(30)
    assert (world.states(early), world.time_in(early, b)) == (["b"], 0.5)
    assert world.parked(early, a, Score) == Score(3)
    assert "is in b" in str(explain(world, early))


def test_optional_parameter_of_a_condition_sees_a_component_or_resource_that_comes_later():
    class Key:
        pass

    def has_key(entity: Entity, key: Key | None):
        return key is not None

    for is_resource in False, True:
        shut, opened = State("shut"), State("open")
        door = Machine("door", states=[shut, opened], transitions=[shut.to(opened).when(has_key)])
        e = (world := World(machines=[door])).spawn(door)
        world.step(2)
        assert world.states(e) == ["shut"]
        world.add(world.resources if is_resource else e, Key())
        world.step()
        assert world.states(e) == ["open"]
