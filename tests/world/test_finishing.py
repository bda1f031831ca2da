"""Final states, sequences, and the smaller ways to ask about and steer a machine."""

import sys

import pytest

from mien import (
    ANY,
    Change,
    Done,
    Machine,
    MienError,
    Recorder,
    Replay,
    State,
    World,
    despawn,
    dumps,
    fresh,
    loads,
    sequence,
    step,
)
from mien.files import load_machine, replace_machine
from mien.inspect import check, diagram, explain
from parts import Back, Clip, Go, Hit, Senses, Swing, Walk, far, near, start, ticks_until


def task(name, event):
    busy, end = State(f"{name} busy"), State(f"{name} end", final=True)
    return State(name, children=[busy, end]), busy.to(end).on(event)


def test_done_goes_at_once_and_only_to_the_state_that_finished():
    def note(done: Done):
        heard.append(done.state)

    (inner, ends), after, last = task("inner", Go), State("after"), State("last", final=True)
    outer, next_, heard = State("outer", children=[inner, after, last]), State("next"), []
    ways = [
        ends,
        outer.to(next_).on(Done).do(note),
        inner.to(after).on(Done).do(note),
        after.to(last).on(Go),
    ]
    world, e = start([outer, next_], ways)
    assert "waiting for inner to finish" in str(explain(world, e))
    world.send(e, Go())
    assert world.states(e) == ["after"]
    world.send(e, Go())
    assert (world.states(e), heard) == (["next"], ["inner", "outer"])


def test_parallel_state_finishes_when_all_its_regions_have():
    (a, a_ends), (b, b_ends), (c, c_ends) = task("a", Go), task("b", Hit), task("c", Hit)
    inner = State("inner", children=[b, c], parallel=True)
    both, next_ = State("both", children=[a, inner], parallel=True), State("next")
    for first, second in [(Go(), Hit()), (Hit(), Go())]:
        world, e = start([both, next_], [a_ends, b_ends, c_ends, both.to(next_).on(Done)])
        world.send(e, first)
        loads(world, dumps(world))
        assert world.is_in(e, both)
        world.send(e, second)
        assert world.states(e) == ["next"]


def test_done_of_one_machine_never_ends_another():
    machines = []
    for name, event in [("one", Go), ("two", Hit)]:
        (job, ends), next_ = task(f"{name} job", event), State(f"{name} next")
        machines.append(
            Machine(name, states=[job, next_], transitions=[ends, job.to(next_).on(Done)])
        )
    world = World(machines=machines)
    world.send(e := world.spawn(*machines), Go())
    assert world.states(e) == ["one next", "two job busy"]
    with pytest.raises(MienError, match="Done cannot be sent"):
        world.send(e, Done("two job"))


def test_guards_choose_where_done_leads():
    (job, ends), a, b = task("job", Go), State("a"), State("b")
    ways = [ends, job.to(a).on(Done).when(near), job.to(b).on(Done).when(far)]
    world, e = start([job, a, b], ways, Senses())
    world.send(e, Go())
    assert world.states(e) == ["b"]


def test_top_level_final_state_runs_its_hooks_and_then_detaches():
    a, end = State("a", Walk()), State("end", final=True, on_enter=despawn)
    world, e = start([a, end], [a.to(end).on(Go)])
    world.send(e, Go())
    assert not world.exists(e)


def test_state_that_a_reload_makes_final_ends_its_machine():
    world, e = start([State("a", Walk())])
    replace_machine(world, Machine("m", states=[State("a", Walk(), final=True)]))
    assert world.machines(e) == [] and not world.has(e, Walk)


def test_mistakes_about_finishing_say_the_remedy():
    a, end = State("a"), State("end", final=True)

    def is_late(change: Change):
        return True

    ways = [
        end.to(a).on(Go),
        a.to(end).on(Done),
        ANY.to(a).on(Done),
        a.to(end).on(Go).buffered(),
        a.to(end).when(is_late),
    ]
    with pytest.raises(MienError, match="for 5 reasons") as caught:
        Machine("m", states=[a, end], transitions=ways)
    for remedy in [
        "Take away final=True",
        "Give it a final child",
        "Start from that state",
        "both .on() and .after()",
        "only a hook or a `do` function",
    ]:
        assert remedy in str(caught.value)
    with pytest.raises(MienError, match="is final, so it cannot have children"):
        State("a", children=[a], final=True)
    with pytest.raises(MienError, match="until= or seconds="):
        step(Walk())
    with pytest.raises(MienError, match="takes a name and then steps"):
        sequence(step(seconds=1))


FILE = """
name = "intro"
steps = [
  { components.Clip = { name = "wave" }, seconds = 0.5 },
  { components.Walk = { speed = 9 }, until = "near", seconds = 2 },
  { name = "talk", components.Clip = { name = "talk" }, until = "Go" },
]
"""


@pytest.fixture(params=["python", "toml"])
def intro(request, tmp_path):
    if request.param == "toml":
        (tmp_path / "m.toml").write_text(FILE)
        return load_machine(tmp_path / "m.toml", [sys.modules[__name__]])
    steps = step(Clip("wave"), seconds=0.5), step(Walk(9), until=near, seconds=2)
    return sequence("intro", *steps, step(Clip("talk"), until=Go, name="talk"))


@pytest.mark.parametrize(("is_near", "ticks"), [(True, 1), (False, 20)])
def test_sequence_does_its_steps_with_a_save_halfway_and_ends(intro, is_near, ticks):
    world = World(machines=[intro], rate=10)
    world.attach(e := world.spawn(Senses(is_near), Clip("idle")), intro)
    assert world.get(e, Clip) == Clip("wave") and ticks_until(world, e, "step 2") == 5
    loads(world, dumps(world))
    assert world.query(Walk, Clip) == [(e, Walk(9), Clip("idle"))]
    assert ticks_until(world, e, "talk") == ticks
    world.send(e, Go())
    assert world.machines(e) == [] and world.get(e, Clip) == Clip("idle")


def test_sequence_is_checked_and_drawn(intro):
    assert check(intro) == []
    assert '((("done")))' in diagram(intro) and diagram(intro, "dot").count("peripheries=2") == 1


def test_machine_file_has_final_states_done_and_buffered_events(tmp_path):
    (tmp_path / "m.toml").write_text("""
        states.job = { remember = true, states = { busy = {}, end = { final = true } } }
        states.over.final = true
        transitions = [
          { from = "busy", to = "end", on = "Go", after = 0.5, buffered = true },
          { from = "job", to = "over", on = "Done" },
        ]
    """)
    machine = load_machine(tmp_path / "m.toml", [sys.modules[__name__]])
    world = World(machines=[machine], rate=10)
    world.send(e := world.spawn(machine), Go())
    world.step(4)
    assert world.states(e) == ["busy"] and check(machine) == []
    world.step()
    assert world.machines(e) == []


def test_time_left_is_that_of_the_states_first_timer():
    a, b = State("a"), State("b")
    ways = [a.to(b).after(3), a.to(b).after(lambda: 2), a.to(b).on(Go).after(1)]
    world, e = start([a, b], ways, rate=10)
    world.step(5)
    assert (world.time_left(e, a), world.time_left(e, b)) == (1.5, None)
    world.step(15)
    assert world.is_in(e, b) and world.time_left(e, b) is None


def test_hooks_and_actions_can_ask_for_the_change():
    def note(change: Change):
        seen.append((change.left, change.entered, change.cause, change.event))

    seen = []
    a, b = State("a", on_exit=note), State("b", on_enter=note, on_exit=note)
    world, e = start([a, b], [a.to(b).on(Hit).do(note), b.on(Hit).do(note)])
    world.send(e, Hit()), world.send(e, Hit(2)), world.despawn(e)
    assert seen[:3] == [(("a",), ("b",), "on Hit", Hit())] * 3
    assert seen[3:] == [((), (), "on Hit", Hit(2)), (("b",), (), "despawn", None)]


def test_change_state_goes_back_by_history_or_resume_also_in_a_replay(tmp_path):
    rest, attack = State("rest"), State("attack", fresh(Swing()))
    fight, stun = State("fight", children=[rest, attack], remember=True), State("stun")

    def game():
        return start([stun, fight], [attack.to(rest).after(1), fight.to(stun).on(Hit)], rate=10)

    world, e = game()
    with Recorder(world, tmp_path / "run", checkpoint=0.1):
        world.change_state(e, fight.history(default=attack))
        for target, frames, left in [(fight.resume(), 3, 0.6), (fight.history(), 0, 1)]:
            world.get(e, Swing).frames = 3
            world.step(4)
            world.send(e, Hit())
            world.change_state(e, target)
            assert (world.get(e, Swing).frames, world.time_left(e, attack)) == (frames, left)
            loads(world, dumps(world))
    with Recorder(world := game()[0], tmp_path / "run", checkpoint=0.1):
        world.change_state(e, fight.history(default=attack))
        world.step(4)
        world.send(e, Hit())
        world.change_state(e, fight.resume())
        world.step(2)
    Replay(other := game()[0], tmp_path / "run").play()
    assert other.time_left(e, attack) == 0.4


def test_going_back_to_a_state_that_remembers_nothing_says_what_to_add():
    world, e = start([State("a"), b := State("b", children=[State("c")])])
    for target in (b.history(), b.resume()):
        with pytest.raises(MienError, match=r"State\('b', \.\.\., remember=True\)"):
            world.change_state(e, target)


def combo(*conditions):
    def strike(hit: Hit):
        landed.append(hit.damage)

    jab, cross, idle, landed = State("jab"), State("cross"), State("idle"), []
    follow_up = jab.to(cross).on(Hit).after(0.3).buffered().do(strike)
    ways = [jab.to(idle).after(0.3), follow_up.when(*conditions) if conditions else follow_up]
    ways += [jab.to(idle).on(Back), idle.to(jab).on(Go)]
    return *start([jab, cross, idle], ways, Senses(), rate=10, types=[Senses]), landed


def test_early_event_waits_for_its_time_through_a_save_and_a_snapshot():
    world, e, landed = combo()
    world.step()
    world.send(e, Hit(1)), world.send(e, Hit(2))
    assert "0.20s left, and a Hit is waiting" in str(explain(world, e))
    loads(world, dumps(world))
    world.restore(world.snapshot())
    assert ticks_until(world, e, "cross") == 2 and landed == [2]


def test_waiting_event_ends_with_its_visit():
    world, e, landed = combo()
    for event in (Hit(), Back(), Go()):
        world.send(e, event)
    assert ticks_until(world, e, "idle") == 3 and landed == []


@pytest.mark.parametrize(("is_near", "state"), [(True, "cross"), (False, "idle")])
def test_guard_on_the_event_is_tried_as_it_comes_and_any_other_when_the_time_is_up(is_near, state):
    def is_heavy(hit: Hit):
        return hit.damage > 1

    world, e, landed = combo(is_heavy, near)
    world.send(e, Hit(2)), world.send(e, Hit(1))
    world.get(e, Senses).near = is_near
    world.step(3)
    assert world.states(e) == [state] and landed == [2] * is_near
