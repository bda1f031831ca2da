"""An old save gets the fixes that the game has made to its states' components since."""

import enum
import json
from dataclasses import field, make_dataclass

import pytest

from mien import Machine, Migration, Owner, Recorder, Replay, State, World, dumps, fresh, loads
from mien.scene import Sprite, Text
from parts import Back, Hit, Route, Walk, start


def walker(speed, **options):
    machine = Machine("m", states=[State("walk", Walk(speed)), State("rest")])
    return World(machines=[machine], **options), machine


@pytest.mark.parametrize("state", ["walk", "rest"])
def test_field_takes_its_new_value_unless_play_or_using_gave_it_one(state):
    old, machine = walker(200)
    entities = [old.spawn(machine), old.spawn(machine), old.spawn(machine.using(Walk(200)))]
    old.get(entities[1], Walk).speed = 150
    for entity in entities:
        old.change_state(entity, state)
    loads(new := walker(300)[0], dumps(old))
    for entity in entities:
        new.change_state(entity, "walk")
    assert [new.get(entity, Walk).speed for entity in entities] == [300, 150, 200]


def test_corrected_text_and_picture_reach_a_room_and_an_interrupted_visit():
    def release(line, image):
        greet, hurt = State("greet", fresh(Text(line)), Sprite(image)), State("hurt")
        moves = [greet.to(hurt).on(Hit), hurt.to(greet.resume()).on(Back)]
        talk = Machine("talk", states=[greet, hurt], transitions=moves)
        rooms = Machine("rooms", states=[State("hall"), State("cellar")])
        return World(machines=[talk], resources=[rooms]), talk

    old, talk = release("Helo", "old.png")
    kept, stunned = old.spawn(talk, Owner(old.resources, "hall", keep=True)), old.spawn(talk)
    old.get(kept, Text).size = 30
    old.send(stunned, Hit())
    old.change_state(old.resources, "cellar")
    loads(new := release("Hello", "new.png")[0], dumps(old))
    new.change_state(new.resources, "hall")
    new.send(stunned, Back())
    assert new.query(Text, Sprite) == [
        (kept, Text("Hello", 30), Sprite("new.png")),
        (stunned, Text("Hello"), Sprite("new.png")),
    ]


def test_field_that_was_not_edited_is_still_shared():
    old, e = start([State("a", Route([1], 0))])
    other = old.spawn(Route(old.get(e, Route).stops))
    new, _ = start([State("a", Route([1], 7))])
    loads(new, dumps(old))
    assert new.get(e, Route).index == 7 and new.get(e, Route).stops is new.get(other, Route).stops


def test_save_with_no_templates_keeps_its_values():
    old, machine = walker(200)
    entity = old.spawn(machine)
    save = json.loads(dumps(old)) | {"version": 3}
    del save["behaviours"][0]["declarations"][0]["template"]
    loads(new := walker(300)[0], json.dumps(save))
    assert new.get(entity, Walk) == Walk(200)


def test_fix_follows_a_renamed_class_and_field():
    old, machine = walker(200)
    entity, run = (
        old.spawn(machine),
        make_dataclass("Run", ["pace", ("dust", int, field(default=0))]),
    )
    renamed = Migration(version=2, renamed={"Walk": "Run", "Walk.speed": "pace"})
    new, _ = start([State("walk", run(300, 4)), State("rest")], migration=renamed)
    loads(new, dumps(old))
    assert new.get(entity, run) == run(300, 4)


def test_upgrade_has_the_last_word_on_the_classes_that_it_edits():
    def count_from_zero(save, version):
        for route in save["components"]["Route"].values():
            route["index"] -= 1

    old, e = start([State("a", Route([], 1), Walk(200))])
    old.get(e, Route).index = 2
    migration = Migration(version=2, upgrade=count_from_zero)
    new, _ = start([State("a", Route([], 0), Walk(300))], migration=migration)
    loads(new, dumps(old))
    assert (new.get(e, Route).index, new.get(e, Walk).speed) == (1, 300)


def test_old_template_that_cannot_be_rebuilt_does_not_stop_the_load():
    kind = enum.Enum("Kind", "AXE BOW")
    old, e = start([State("a", Route([kind.AXE]))])
    old.get(e, Route).stops = [kind.BOW]
    kind = enum.Enum("Kind", "BOW CLUB")
    new, _ = start([State("a", Route([kind.CLUB]))])
    loads(new, dumps(old))
    assert new.get(e, Route).stops == [kind.BOW]


def test_replay_survives_a_fix_that_does_not_change_how_it_plays(tmp_path):
    old, e = start([State("a", Text("Helo"))])
    with Recorder(old, tmp_path / "run"):
        old.step(70)
    new, _ = start([State("a", Text("Hello"))])
    Replay(new, tmp_path / "run").play()
    assert (new.tick, new.get(e, Text).text) == (70, "Hello")
