"""A save from the middle of a sequence goes on in the right step, or is refused."""

import json
from dataclasses import dataclass

import pytest

from mien import MienError, Migration, World, dumps, loads, sequence, step
from mien.files import replace_machine
from parts import Cone, Walk


@dataclass
class Purse:
    gold: int = 0


def pay(purse: Purse):
    purse.gold += 100


def bow(): ...


WAIT, PAY, BOW = step(seconds=1), step(on_enter=pay, seconds=1), step(on_enter=bow, seconds=1)
WALK = step(Walk(), seconds=1)


def release(*steps, **options):
    return World(machines=[sequence("cut", *steps)], types=[Purse, Walk], **options)


def saved_in_step_2(*steps):
    world = World(machines=[cut := sequence("cut", *steps)], types=[Purse])
    world.spawn(Purse(), cut)
    world.step(70)
    return dumps(world)


def gold_at_the_end(world, data):
    loads(world, data)
    world.step(600)
    return world.get(1, Purse).gold


CHANGES = {
    "inserted": ([WAIT, PAY], [WAIT, WAIT, PAY]),
    "removed": ([WAIT, WAIT, PAY], [WAIT, PAY]),
    "hooks swapped": ([WAIT, PAY, BOW], [WAIT, BOW, PAY]),
    "components swapped": ([WAIT, WALK, WAIT], [WALK, WAIT, WAIT]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_changed_steps_are_refused_with_the_remedy(change):
    old, new = CHANGES[change]
    with pytest.raises(MienError, match=r"entity 1 is in cut\.step 2.*name='step 2'"):
        loads(release(*new), saved_in_step_2(*old))
    loads(world := release(*old), saved_in_step_2(*old))
    with pytest.raises(MienError, match="steps of that sequence have changed"):
        replace_machine(world, sequence("cut", *new))


def test_naming_the_steps_or_a_migration_says_where_they_went():
    data = saved_in_step_2(WAIT, PAY)
    named = WAIT._replace(name="new"), WAIT._replace(name="step 1"), PAY._replace(name="step 2")
    assert gold_at_the_end(release(*named), data) == 100
    moved = Migration(version=2, renamed={"cut.step 1": "step 2", "cut.step 2": "step 3"})
    assert gold_at_the_end(release(WAIT, WAIT, PAY, migration=moved), data) == 100


def test_times_values_and_a_lone_step_can_be_tuned():
    data = saved_in_step_2(WALK, WAIT, PAY)
    assert gold_at_the_end(release(step(Walk(5), seconds=3), step(seconds=2), PAY), data) == 100
    loads(world := release(step(Cone(), seconds=5)), saved_in_step_2(step(seconds=5)))
    assert world.has(1, Cone)


def test_save_of_format_2_has_no_hooks_and_goes_by_the_rest():
    save = json.loads(saved_in_step_2(WAIT, PAY)) | {"version": 2}
    for state in save["behaviours"][0]["states"]:
        state.pop("hooks", None)
    assert gold_at_the_end(release(WAIT, PAY), json.dumps(save)) == 100
    with pytest.raises(MienError, match="have changed"):
        loads(release(WAIT, WAIT, PAY), json.dumps(save))
