import json
import random
from contextlib import suppress

import pytest

from mien import MienError, World, dumps, load, loads
from mien.saves.format import MAX_BYTES
from saves import game

DATA = dumps(game.in_play())


def refused(data, match=None):
    world = game.in_play()
    with pytest.raises(MienError, match=match) as caught:
        loads(world, json.dumps(data) if isinstance(data, dict) else data)
    assert dumps(world) == DATA and len(str(caught.value)) < 60_000


def guards(save):
    return next(found for found in save["behaviours"] if found["machines"] == ["guard"])


def state(save, name):
    return next(found for found in guards(save)["states"] if found["name"] == f"guard.{name}")


def declaration(save, name):
    return next(found for found in guards(save)["declarations"] if found["type"] == name)


def with_item(tree, shared=()):
    save = json.loads(DATA)
    save["components"]["Bag"] = {"5": {"items": tree}}
    save["shared"] = list(shared)
    return save


def test_save_cut_anywhere_is_refused():
    world = game.empty()
    for length in range(0, len(DATA) - 2, 41):
        with pytest.raises(MienError, match="damaged"):
            loads(world, DATA[:length])


FOREIGN = {
    "picture": (b"\x89PNG\r\n\x1a\n", "not UTF-8"),
    "pickle": (b"\x80\x04K\x01.", "not UTF-8"),
    "UTF-16": (DATA.decode().encode("utf-16"), "not UTF-8"),
    "lone surrogate": ('"\ud800"', "not UTF-8"),
    "list": (b"[]", "not a mien save"),
    "other JSON": (b'{"name": "x"}', "not a mien save"),
    "two saves": (DATA + DATA, "damaged"),
    "newer format": (b'{"format": "mien", "version": 5}', "version 5.*upgrade"),
    "endless nesting": (b'{"shared": ' + b"[" * 200_000, "too deep"),
    "endless number": (DATA.replace(b'"points": 2', b'"points": ' + b"10" * 500_000), "damaged"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_foreign_file_is_refused(name):
    refused(*FOREIGN[name])


EDITS = {
    "two siblings": (lambda s: state(s, "sleep")["since"].update({"10": 0}), "not a possible"),
    "no parent": (lambda s: state(s, "able")["since"].pop("10"), "not a possible"),
    "no leaf": (lambda s: state(s, "patrol")["since"].pop("10"), "not a possible"),
    "entered later": (lambda s: state(s, "patrol")["since"].update({"10": 99}), "after the save"),
    "history": (lambda s: state(s, "able")["left"]["7"]["leaves"].append("guard.hurt"), "history"),
    "missing component": (lambda s: s["components"]["Route"].pop("10"), "lacks its Route"),
    "extra component": (lambda s: s["components"]["Route"].update({"7": {}}), "which is parked"),
    "live and parked": (lambda s: declaration(s, "Route").update(parked={"10": {}}), "two saved"),
    "timer": (lambda s: guards(s)["transitions"][0].update(due={"10": 1}), "not in it"),
    "unlisted entity": (lambda s: s["entities"].remove(10), "not listed"),
    "next id": (lambda s: s.update(next_entity=3), "next id"),
    "negative tick": (lambda s: s.update(tick=-1), r"\$\.tick"),
    "unknown key": (lambda s: s.update(cheat=True), "cheat"),
    "same machine twice": (lambda s: guards(s)["machines"].append("guard"), "twice"),
    "same state twice": (lambda s: guards(s)["states"].append(state(s, "hurt")), "twice"),
    "two behaviours": (lambda s: s["behaviours"].append(guards(s)), "two behaviours"),
    "shared child": (lambda s: guards(s)["children"]["eyes"].update({"7": 11}), "two machines"),
    "owner": (lambda s: s["components"]["mien.Owner"]["5"].update(entity=[]), "Owner"),
    "wrong type": (lambda s: s["components"]["Score"].update({"1": 3}), "another type"),
    "random": (lambda s: s["random"]["$attrs"].update(getstate=1), "random state"),
}


@pytest.mark.parametrize("name", EDITS)
def test_impossible_world_is_refused(name):
    edit, match = EDITS[name]
    edit(save := json.loads(DATA))
    refused(save, match)


HUGE = {"$type": "range", "$value": [0, 10**10, 1]}
TREES = {
    "tuple of a range": {"$type": "tuple", "$value": HUGE},
    "set of a range": {"$type": "set", "$value": HUGE},
    "pair that is a range": {"$type": "dict", "$value": [HUGE]},
    "deque of a range": {"$type": "collections.deque", "$value": [HUGE, None]},
    "array of a range": {"$type": "array.array", "$value": ["q", HUGE]},
    "complex of a range": {"$type": "complex", "$value": HUGE},
    "bytes of a count": {"$type": "bytes", "$value": 10**10},
    "other class": {"$type": "Spark", "$attrs": {"__class__": {"$class": "Siren"}}},
    "mark as an attribute": {"$type": "Spark", "$attrs": {"$ref": 1}},
    "state for no setstate": {"$type": "Spark", "$state": {"a": 1}},
    "unhashable member": {"$type": "set", "$value": [[]]},
    "missing reference": {"$ref": 0},
    "mark with no type": {"$value": 1},
}


@pytest.mark.parametrize("name", TREES)
def test_forged_value_is_refused(name):
    refused(with_item(TREES[name]))


def test_value_past_the_depth_limit_is_refused():
    refused(with_item(json.loads("[" * 200 + "]" * 200)), "over 200 deep")
    refused(with_item({"$ref": 0}, [[{"$ref": n + 1}] for n in range(5000)]), "over 200 deep")
    refused(with_item({"$ref": 0}, [{"$type": "tuple", "$value": [{"$ref": 0}]}]), "Bag")
    refused(with_item({"$ref": 0}, [{"$ref": 0}]), "not a list or an object")


def test_few_shared_tuples_cannot_make_a_set_take_for_ever():
    shared = [{"$type": "tuple", "$value": [{"$ref": n + 1}] * 2} for n in range(60)]
    save = with_item({"$type": "set", "$value": [{"$ref": 0}]}, [*shared, {**HUGE}])
    refused(save, "unfold to over")


def test_one_shared_value_cannot_be_multiplied():
    refused(with_item([{"$ref": 0}] * 1000, ["x" * 10_000]), "not a list or an object")
    save = with_item(None, [[0] * 1000])
    declaration(save, "Route")["starting"] = {e: {"stops": {"$ref": 0}} for e in ("7", "10")}
    refused(save, "is a copy")


def test_file_past_the_size_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "save", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(MienError, match="limit of 256 MiB"):
        load(World(), tmp_path / "save")


def test_file_that_is_wrong_throughout_is_given_up_on_early():
    refused(with_item([{"$type": f"Type{n}"} for n in range(20_000)]), "for 200 reasons")


def test_one_mistake_on_many_entities_is_looked_into_once(monkeypatch):
    hints = []
    monkeypatch.setattr("mien.errors.get_close_matches", lambda *a, **k: hints.append(a[0]))
    refused(with_item([{"$type": "Spork"}, {"$type": "Swing", "frame": 1}] * 500), "2 reasons")
    assert hints == ["Spork", "frame"]


def places(tree):
    for key, item in tree.items() if type(tree) is dict else enumerate(tree):
        yield tree, key
        if type(item) in (dict, list):
            yield from places(item)


def mutate(save, chance):
    spots = list(places(save))
    (parent, key), (donor, at) = chance.choice(spots), chance.choice(spots)
    alike = [p[k] for p, k in spots if type(p[k]) is type(parent[key])]
    odd = [
        None,
        True,
        -1,
        0,
        1,
        7,
        10**6,
        0.5,
        "",
        "guard",
        [],
        {},
        {"$ref": 0},
        {"$ref": "random"},
    ]
    match chance.randrange(6):
        case 0:
            del parent[key]
        case 1:
            parent[key] = chance.choice(odd)
        case 2 | 3:
            parent[key] = json.loads(json.dumps(chance.choice(alike)))
        case _ if type(parent) is list:
            parent.insert(chance.randrange(len(parent)), json.loads(json.dumps(parent[key])))
        case 4:
            parent[str(chance.randrange(19))] = json.loads(json.dumps(parent[key]))
        case _:
            parent[str(at)] = parent.pop(key) if donor is not parent else parent[key]


def is_the_games_own(error):
    """A save can put text where the game does sums. mien does not check a field's type."""
    while error.__traceback__.tb_next:
        error.__traceback__ = error.__traceback__.tb_next
    return error.__traceback__.tb_frame.f_globals["__name__"] in (game.__name__, "mien.scene.input")


def check_mutations(seeds):
    world, outcomes = game.empty(), []
    for seed in seeds:
        chance, save, before = random.Random(seed), json.loads(DATA), dumps(world)
        for _ in range(chance.choice([1, 1, 2, 3])):
            mutate(save, chance)
        try:
            loads(world, json.dumps(save))
        except MienError:
            assert dumps(world) == before, seed
            outcomes.append("refused")
            continue
        outcomes.append("loaded")
        loads(world, data := dumps(world))
        assert dumps(world) == data, seed
        for _ in range(30):
            try:
                with suppress(MienError):  # such as a condition whose component was deleted
                    world.step()
            except (TypeError, AttributeError) as error:
                assert is_the_games_own(error), seed
        loads(world, dumps(world))
    return outcomes


def test_mutated_save_gives_a_mien_error_or_a_world_that_can_step_and_save():
    outcomes = check_mutations(range(400))
    assert min(outcomes.count("loaded"), outcomes.count("refused")) > 50
