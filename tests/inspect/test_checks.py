import pytest

from mien import ANY, Machine, Pause, State, despawn
from mien.inspect import check
from mien.scene import Button, GameOver, Next, Position, Say, Tween
from parts import Back, Clip, Go, Hit, always, far, near

a, b, c = map(State, "abc")
ROUND = [b.to(a).on(Back), c.to(a).on(Back)]


class Heavy(Hit):
    pass


def found(states, transitions, kind):
    machine = Machine("m", states=states, transitions=transitions)
    return [finding.text for finding in check(machine) if finding.kind == kind]


def test_unreachable_states_are_listed_by_their_outermost():
    lost = State("lost", children=[c])
    assert found([a, b, lost], [a.to(b).on(Go), c.to(a).on(Go)], "unreachable") == [
        "no transition leads to 'lost'"
    ]


@pytest.mark.parametrize(
    ("first", "second", "is_shadowed"),
    [
        (a.to(b).on(Hit), a.to(c).on(Heavy).when(near), True),
        (a.to(b).on(Heavy), a.to(c).on(Hit), False),
        (a.to(b).on(Hit).when(near), a.to(c).on(Hit), False),
        (a.to(b).on(Hit).after(1), a.to(c).on(Hit), False),
        (a.to(b).when(near), a.to(c).when(near).held(1), True),
        (a.to(b).when(near), a.to(c).when(far), False),
        (a.to(b).after(1), a.to(c).after(2), True),
        (a.to(b).after(1), a.to(c).on(Go).after(0.5), False),
        (a.to(b).after(1), a.to(c).when(near).held(2), True),
        (a.to(b).after(1), a.to(c).when(near).held(1), False),
        (a.to(b), a.to(c).when(always), True),
        (a.to(b).when(near), a.to(c), False),
        (ANY.to(b).on(Go), a.to(c).on(Go), True),
    ],
)
def test_shadowed_transitions(first, second, is_shadowed):
    expected = [f"`{second}` never fires: `{first}` comes first"] * is_shadowed
    assert found([a, b, c], [first, second, *ROUND], "shadowed") == expected


def test_parents_transition_is_shadowed_only_if_every_child_takes_the_event():
    outer = State("outer", children=[a, b])
    ways = [outer.to(c).on(Go), a.to(b).on(Go)]
    assert found([outer, c], ways, "shadowed") == []
    assert len(found([outer, c], [*ways, b.to(a).on(Go)], "shadowed")) == 1


def test_dead_ends_are_leaves_that_nothing_leaves_and_that_do_not_despawn():
    gone = State("gone", on_enter=despawn)
    ways = [ANY.to(c).on(Hit), a.to(b).on(Go), a.to(gone).on(Back)]
    assert found([a, b, c, gone], ways, "dead end") == ["no transition leaves 'c'"]


def test_the_end_of_the_game_is_no_dead_end():
    won = State("won", GameOver("You won!"))
    assert found([a, won], [a.to(won).on(Go)], "dead end") == []


def test_component_hidden_by_another_region_but_not_by_a_child():
    inner = State("inner", Clip("inner"))
    legs, arms = State("legs", Clip("run"), children=[inner]), State("arms", Clip("wave"))
    assert found([State("both", parallel=True, children=[legs, arms])], [], "hidden") == [
        "the Clip of 'arms' hides that of 'legs', which is in an earlier region",
        "the Clip of 'arms' hides that of 'inner', which is in an earlier region",
    ]


def test_parents_timer_shadows_a_longer_one_inside_unless_that_is_resumed():
    outer = State("outer", children=[a, b])
    ways = [outer.to(c).after(1), a.to(b).after(2)]
    assert len(found([outer, c], ways, "shadowed")) == 1
    assert found([outer, c], [*ways, c.to(a.resume()).on(Go)], "shadowed") == []


def test_answer_that_nothing_takes_and_a_tween_in_a_pause_are_found():
    ask = State("ask", Say("Well?", Button("Yes", Go()), Button("No", Back()), Button("Hm", "hm")))
    pan = State("pan", Pause(), Tween(Position, "x", 9), Say("Look."))
    moves = [ask.to(pan).on(Go), pan.to(ask).after(1)]
    assert list(map(str, check(Machine("talk", states=[ask, pan], transitions=moves)))) == [
        "unheard: the Say of 'ask' sends Back, and no transition there takes it",
        "unheard: the Say of 'pan' sends Next, and no transition there takes it",
        "frozen: the Tween of 'pan' never moves, since it has a Pause",
    ]
    moves += [ANY.to(ask).on(Next), ask.on(Back).do(lambda: None)]
    assert len(check(Machine("talk", states=[ask, pan], transitions=moves))) == 1
