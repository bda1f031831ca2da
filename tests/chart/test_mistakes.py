"""What a wrong program is told."""

import threading

import pytest

from mien import ANY, Entity, Machine, MienError, Query, State, World, child, fresh
from parts import (
    Cone,
    Go,
    Hit,
    Position,
    Route,
    Walk,
    always,
    near,
    start,
)

a, b, stranger = State("a", Walk()), State("chase"), State("stranger")
guard = Machine("guard", states=[a, b])


def build(*transitions, states=(a, b), **options):
    return Machine("m", states=states, transitions=transitions, **options)


def slow(walk: Walk):
    pass


def unresolvable(thing: "Nowhere"):  # noqa: F821
    pass


def wants_query(rows: Query[Walk]):
    pass


def wants_entity(entity: Entity):
    pass


def generator():
    yield


def spawned(call):
    world = World(machines=[guard])
    call(world, world.spawn(guard))


MISTAKES = [
    (lambda: State("s", Walk), r"class Walk, but needs an instance\. Write Walk\(\.\.\.\)"),
    (lambda: fresh(Walk), "needs an instance"),
    (lambda: State(Walk()), "needs a name first"),
    (lambda: State("s", a), r"children=\[\.\.\.\]"),
    (lambda: State("s", [Walk()]), "own argument"),
    (lambda: child(Cone(), "eyes"), "needs a name first"),
    (lambda: a.to("chase"), "must be a State"),
    (lambda: a.to(b).after(-1), "negative"),
    (lambda: a.to(b).when(near).held(float("nan")), "number of seconds"),
    (lambda: a.to(b).on(Go()), "needs a class"),
    (lambda: a.to(b).on(Go).on(Hit), r"already has \.on"),
    (lambda: build(states=[a, State("a")]), "duplicate state name 'a'"),
    (lambda: build(states=[]), "no states"),
    (lambda: build(a.to(stranger).on(Go)), "'stranger' is not a state of this machine"),
    (lambda: build(initial=stranger), "not inside it"),
    (lambda: build(states=[State("s", Walk(1), Walk(2))]), "declares Walk twice"),
    (lambda: build(states=[State("s", Route([threading.Lock()]))]), r"Route\.stops\[0\].*lock"),
    (lambda: build(a.to(b).when(lambda s: s)), "parameter 's' of <lambda> has no annotation"),
    (lambda: build(a.to(b).when(unresolvable)), "'Nowhere'.*cannot be resolved"),
    (lambda: build(a.to(b).when(True)), "not a function"),
    (lambda: build(a.to(b).on(Go).do(generator)), "would never run"),
    (lambda: build(a.to(b).on(Go).do(slow)), "slow asks for Walk, which this transition parks"),
    (lambda: build(ANY.to(b).on(Go).do(slow)), "slow asks for Walk"),
    (lambda: build(a.to(b), b.to(a)), "a -> chase -> a is a cycle|chase -> a -> chase is a cycle"),
    (lambda: build(a.to(b).held(1)), r"\.held\(\) goes with \.when\(\)"),
    (lambda: build(ANY.to(b)), "has no trigger"),
    (lambda: build(a.to(a, b).on(Go)), "cannot be active together"),
    (lambda: build(a.to(b.history(default=a)).on(Go)), "default 'a' is outside 'chase'"),
    (lambda: guard.using(Position()), "No state of guard declares Position"),
    (lambda: guard.using(start="chace"), "Did you mean 'chase'"),
    (lambda: build(states=[a, State("c", Walk())]).using(Walk()), "ambiguous.*m.a or Walk in m.c"),
    (lambda: World().spawn(guard), r"not given the machine 'guard'.*machines="),
    (lambda: World(machines=[guard]).spawn(Walk(), guard), r"guard\.using\(Walk"),
    (lambda: World().spawn(Position), "needs an instance"),
    (lambda: World().spawn(Position(), Position()), "Position twice"),
    (lambda: World().spawn(a), "A State goes in a Machine"),
    (lambda: World(machines=guard), "takes a list"),
    (lambda: World(machines=[guard, Machine("guard", states=[a])]), "Two machines"),
    (lambda: World(machines=[build(a.to(b).when(wants_query))]), "only a system"),
    (lambda: World(systems=[wants_entity]), "wants_entity.*Query"),
    (lambda: World(systems=[lambda rows: None]), "no annotation"),
    (lambda: World(rate=0), "rate"),
    (lambda: World().step(1 / 60), "whole number"),
    (lambda: spawned(lambda w, e: w.change_state(e, "chace")), "guard has no state 'chace'. Did"),
    (lambda: spawned(lambda w, e: w.is_in(e, stranger)), "another machine"),
    (lambda: spawned(lambda w, e: w.send(e, Go)), r"Write Go\(\.\.\.\)"),
    (lambda: spawned(lambda w, e: w.get(e, Position)), "has no Position"),
    (lambda: spawned(lambda w, e: w.get(99, Walk)), "99 does not exist"),
    (lambda: spawned(lambda w, e: w.remove(e, Position)), "no Position to remove"),
    (lambda: spawned(lambda w, e: w.time_in(e, b)), r"not in guard\.chase"),
    (lambda: spawned(lambda w, e: w.child(e, "eyes")), "no child 'eyes'"),
    (lambda: spawned(lambda w, e: w.query(Walk())), "component classes"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES, ids=[m for _, m in MISTAKES])
def test_mistake_is_named(mistake, message):
    with pytest.raises(MienError, match=message):
        mistake()


def test_machine_reports_all_its_errors_together_each_with_its_place():
    twice = State("twice", Walk(), Walk())
    with pytest.raises(MienError) as caught:
        build(
            a.to(stranger).on(Go),
            a.to(b).when(unresolvable),
            a.to(b).on(Hit).do(slow),
            b.to(b),
            states=[a, b, twice],
        )
    lines = str(caught.value).splitlines()
    assert lines[0] == "Cannot build machine 'm', for 5 reasons:"
    for place in [
        "'twice'",
        "a -> stranger on Go",
        "when unresolvable",
        "on Hit",
        "chase -> chase",
    ]:
        assert sum(place in line for line in lines) == 1


def test_action_may_ask_for_a_component_that_the_target_has_too():
    c = State("c", Walk(2))
    world, e = start([a, c], [a.to(c).on(Go).do(slow)])
    world.send(e, Go())
    assert world.states(e) == ["c"]


def test_builders_and_machines_are_immutable():
    base = a.to(b)
    assert base.when(always) is not base and base.conditions == ()
    with pytest.raises(AttributeError):
        guard.name = "other"


def test_target_inside_another_target_s_history_is_refused():
    a, b, away = State("a"), State("b"), State("away")
    outer = State("outer", children=[a, b])
    with pytest.raises(MienError, match="'b' is inside 'outer', whose history"):
        Machine("m", states=[outer, away], transitions=[away.to(outer.history(), b).on(Go)])
