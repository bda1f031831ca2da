import threading
from dataclasses import dataclass

import esper
import pytest

from mien import Entity, Machine, MienError, Owner, State, World, child, fresh
from parts import Back, Clip, Cone, Go, Position, Route, Swing, Walk, start


def there_and_back(a, b, *components):
    return start([a, b], [a.to(b).on(Go), b.to(a).on(Back)], *components)


def test_leaving_parks_a_component_and_entering_restores_it():
    world, e = there_and_back(State("a", Route([1, 2])), State("b"))
    world.get(e, Route).stops.append((3, 4))
    world.send(e, Go())
    assert not esper.has_component(e, Route)
    assert world.parked(e, "a", Route) == Route([1, 2, (3, 4)])
    world.send(e, Back())
    assert esper.component_for_entity(e, Route) == Route([1, 2, (3, 4)])


def test_parked_gives_a_copy_and_the_starting_value_before_any_visit():
    world, e = there_and_back(State("a", Walk()), State("b", Route([1])))
    world.parked(e, "b", Route).stops.clear()
    assert world.parked(e, "b", Route) == Route([1])
    with pytest.raises(MienError, match="is live"):
        world.parked(e, "a", Walk)


def test_entities_share_nothing_with_each_other_or_the_template():
    template = Route([1])
    machine = Machine("m", states=[State("a", template)])
    template.stops.append("after the machine was built")
    world = World(machines=[machine])
    one, other = world.spawn(machine), world.spawn(machine)
    world.get(one, Route).stops.append(2)
    assert world.get(other, Route) == Route([1])


def test_component_in_both_states_is_left_untouched():
    walk = Walk()
    world, e = there_and_back(State("a", walk), State("b", walk))
    before = world.get(e, Walk)
    world.send(e, Go())
    assert world.get(e, Walk) is before


def test_two_declarations_of_one_type_keep_their_own_data():
    world, e = there_and_back(State("a", Walk(1)), State("b", Walk(2)))
    world.get(e, Walk).speed = 10
    world.send(e, Go())
    assert world.get(e, Walk).speed == 2
    world.send(e, Back())
    assert world.get(e, Walk).speed == 10


def test_fresh_component_restarts_at_each_visit_and_on_a_self_transition():
    a, b = State("a", fresh(Swing()), Walk()), State("b")
    world, e = start([a, b], [a.to(a).on(Back), a.to(b).on(Go), b.to(a).on(Go)])
    for events in ([Go(), Go()], [Back()]):
        world.get(e, Swing).frames = world.get(e, Walk).speed = 5
        for event in events:
            world.send(e, event)
        assert (world.get(e, Swing).frames, world.get(e, Walk).speed) == (0, 5)


def test_fresh_component_shared_by_two_states_survives_the_change_between_them():
    swing = fresh(Swing())
    world, e = there_and_back(State("a", swing), State("b", swing))
    world.get(e, Swing).frames = 5
    world.send(e, Go())
    assert world.get(e, Swing).frames == 5


def test_inner_declaration_covers_its_ancestors_even_a_fresh_one():
    a, b = State("a"), State("b", Swing(9))
    outer = State("outer", fresh(Swing()), children=[a, b])
    world, e = start([outer], [a.to(b).on(Go), b.to(a).on(Back)])
    world.get(e, Swing).frames = 3
    world.send(e, Go())
    assert (world.get(e, Swing).frames, world.parked(e, outer, Swing).frames) == (9, 3)
    world.send(e, Back())
    assert world.get(e, Swing).frames == 3


def test_using_gives_one_entity_its_values_and_first_state():
    a, b = State("a", Route()), State("b", fresh(Swing()), child("eyes", Cone()))
    machine = Machine("m", states=[a, b], transitions=[b.to(b).on(Go)])
    world = World(machines=[machine])
    e = world.spawn(machine.using(Route([7]), Swing(4), Cone(1), start=b))
    world.get(e, Swing).frames = 0
    world.send(e, Go())
    assert world.get(e, Swing) == Swing(4)
    assert world.get(world.child(e, "eyes"), Cone) == Cone(1)
    assert world.parked(e, a, Route) == Route([7])
    assert world.get(world.spawn(machine), Route) == Route()


def test_add_replaces_a_frozen_component_and_the_new_one_is_parked():
    world, e = there_and_back(State("a", Clip("idle")), State("b"))
    world.add(e, Clip("wave"))
    world.send(e, Go())
    assert world.parked(e, "a", Clip) == Clip("wave")


def test_exit_hook_can_replace_a_frozen_component():
    def rename(world: World, entity: Entity):
        world.add(entity, Clip("left"))

    world, e = there_and_back(State("a", Clip("idle"), on_exit=rename), State("b", Clip("b")))
    world.send(e, Go())
    assert (world.get(e, Clip), world.parked(e, "a", Clip)) == (Clip("b"), Clip("left"))


def test_state_components_cannot_be_removed_or_added_while_parked():
    world, e = there_and_back(State("a", Walk(), child("eyes", Cone())), State("b", Route()))
    with pytest.raises(MienError, match=r"Cannot remove Walk.*m\.a"):
        world.remove(e, Walk)
    with pytest.raises(MienError, match=r"Cannot remove Cone.*m\.a"):
        world.remove(world.child(e, "eyes"), Cone)
    with pytest.raises(MienError, match=r"Cannot add Route.*parked"):
        world.add(e, Route())


def test_what_cannot_be_parked_keeps_the_entity_in_its_state():
    world, e = there_and_back(State("a", Walk(), Route()), State("b", Swing()))
    route = world.get(e, Route)
    route.stops.append(threading.Lock())
    with pytest.raises(MienError, match=r"Cannot park Route.stops\[0\].* entity 1 leaves m.a"):
        world.send(e, Go())
    assert world.states(e) == ["a"]
    assert world.get(e, Route) is route and world.has(e, Walk) and not world.has(e, Swing)
    route.stops.clear()
    world.send(e, Go())
    assert world.states(e) == ["b"]


@dataclass
class Follow:
    target: object = None


def test_field_that_holds_a_live_component_is_refused_but_a_copy_is_not():
    world, e = there_and_back(State("a", Follow()), State("b"))
    other = world.spawn(Position())
    world.get(e, Follow).target = world.get(other, Position)
    world.send(e, Go())
    with pytest.raises(MienError, match=r"Follow.target \(a live Position.*\n.*Entity"):
        world.step()
    assert world.parked(e, "a", Follow) == Follow(Position())
    world.send(e, Back()), world.send(e, Go()), world.step()  # it holds a copy by now


def test_child_is_made_with_its_owner_swaps_with_it_and_goes_with_it():
    a, b = State("a", child("eyes", Cone(1))), State("b", fresh(child("eyes", Cone(2))))
    world, e = there_and_back(a, b)
    eyes = world.child(e, "eyes")
    assert world.query(Owner, Cone) == [(eyes, Owner(e), Cone(1))]
    world.get(eyes, Cone).reach = 5
    world.send(e, Go())
    assert world.get(eyes, Cone) == Cone(2)
    world.send(e, Back())
    assert world.get(eyes, Cone) == Cone(5)
    world.despawn(e)
    assert not world.exists(eyes)


def test_bound_child_outlives_its_owner_without_the_lent_components():
    machine = Machine("switch", states=[State("on", child("lamp", Cone()))])
    world = World(machines=[machine])
    lamp = world.spawn(Position())
    e = world.spawn(machine.using(child("lamp", lamp)))
    assert world.child(e, "lamp") == lamp and world.has(lamp, Cone)
    with pytest.raises(MienError, match="already has"):
        world.spawn(machine.using(child("lamp", lamp)))
    world.despawn(e)
    assert esper.components_for_entity(lamp) == (Position(),)


def test_owner_goes_on_after_its_child_is_despawned():
    world, e = there_and_back(State("a", child("eyes", Cone())), State("b"))
    world.despawn(world.child(e, "eyes"))
    world.send(e, Go())
    world.send(e, Back())
    assert world.states(e) == ["a"] and world.query(Cone) == []


def test_field_that_holds_the_worlds_random_is_refused():
    world, e = there_and_back(State("a", Follow()), State("b"))
    world.get(e, Follow).target = world.random
    world.send(e, Go())
    with pytest.raises(MienError, match=r"Follow.target \(world.random\)"):
        world.step()


def test_exit_hooks_add_does_not_leak_into_the_next_visit_of_a_fresh_component():
    def rename(world: World, entity: Entity):
        world.add(entity, Clip("left"))

    a = State("a", fresh(Clip("idle")), on_exit=rename)
    world, e = start([a], [a.to(a).on(Go)])
    world.send(e, Go())
    assert world.get(e, Clip) == Clip("idle")


def test_try_get_gives_a_live_component_and_none_for_any_other():
    world, e = there_and_back(State("a", Route([1])), State("b"))
    assert world.try_get(e, Route) is world.get(e, Route)
    assert world.try_get(e, Walk) is world.try_get(world.resources, Walk) is None
    world.send(e, Go())
    assert world.try_get(e, Route) is None
