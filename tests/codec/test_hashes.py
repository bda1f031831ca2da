"""Sets and dicts come back whole, whatever their keys' hashes read, or they are refused."""

import os
import sys
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, field
from itertools import count
from random import Random

import pytest

from codec.trips import TRIPS, Box, boxed, round_trip
from mien import Machine, MienError, Owner, Recorder, Replay, State, World, register_codec

HERE = [sys.modules[__name__]]
EXAMPLES = int(os.environ.get("MIEN_GRAPH_EXAMPLES", "60"))
every_trip = pytest.mark.parametrize("trip", TRIPS)


@dataclass(eq=False, repr=False)
class Node:
    """Its links come first, and the rest have defaults, so an early hash is wrong and not loud."""

    links: object = ()
    peers: object = ()
    boss: object = None
    name: int = -1


class ByName(Node):
    def __eq__(self, other):
        return type(self) is type(other) and self.name == other.name

    def __hash__(self):
        return hash(self.name)


class ByBoss(ByName):
    def __hash__(self):
        return hash((self.name, self.boss.name))


class ByPeers(ByName):
    def __hash__(self):
        return hash((self.name, *sorted(peer.name for peer in self.peers)))


class Restored(ByName):
    """Its `__setstate__` uses up its state, copies a set, and works something out from it."""

    def __getstate__(self):
        return {name: it for name, it in vars(self).items() if name != "degree"}

    def __setstate__(self, state):
        self.links, self.peers = state.pop("links"), set(state.pop("peers"))
        vars(self).update(state, degree=len(self.peers))


class Listed(ByName):
    """Its `__setstate__` makes a set from a list."""

    def __getstate__(self):
        return self.links, sorted(self.peers, key=name_of), self.boss, self.name

    def __setstate__(self, state):
        self.links, peers, self.boss, self.name = state
        self.peers = set(peers)


@dataclass(frozen=True)
class Road:
    to: object


class Atlas(dict):
    pass


class Club(set):
    pass


KINDS = [Node, ByName, ByBoss, ByPeers, Restored, Listed]
TABLES = [dict, OrderedDict, Counter, Atlas, lambda pairs: defaultdict(list, pairs)]


def graph(random):
    """Nodes in cycles, with keys of every kind. Also whether a frozenset may be in a cycle."""
    kinds = random.sample(KINDS, random.randint(1, 3))
    nodes = [random.choice(kinds)(name=name) for name in range(random.randint(1, 6))]
    freezes, made = random.random() < 0.2, []

    def some():
        return random.sample(nodes, random.randint(0, min(3, len(nodes))))

    def key(node, may_freeze):
        forms = [node, node, (node, 1), Road(node), Road((node,))]
        return random.choice([*forms, frozenset([node])] if may_freeze else forms)

    def container(may_freeze):
        keys = [key(node, may_freeze) for node in some()]
        pairs = {it: random.choice([0, *nodes, *made]) for it in keys}
        forms = [keys, set(keys), Club(keys), *(table(pairs) for table in TABLES), *made]
        made.append(random.choice([*forms, frozenset(keys)] if may_freeze else forms))
        return made[-1]

    for node in nodes:  # a hash that read the very set which holds it could never be found
        node.boss, node.peers = random.choice(nodes), [it for it in some() if it is not node]
    for node in nodes:  # all hashes are final by now
        node.peers = set(node.peers)
        if type(node) is Restored:
            node.degree = len(node.peers)
    for node in nodes:
        node.links = container(freezes)
    # A frozenset outside the cycles is safe, unless a hash reads a set that `__setstate__` makes.
    is_safe = ByPeers not in kinds or {Restored, Listed}.isdisjoint(kinds)
    return [container(freezes or is_safe) for _ in range(2)] + some(), freezes


def shape(value, seen):
    """Types, values, order, and which objects are one. It looks up every key on the way."""
    if isinstance(value, int | type | None):
        return value
    if not isinstance(value, tuple | frozenset):
        if id(value) in seen:
            return "again", seen[id(value)]
        seen[id(value)] = len(seen)
    if isinstance(value, set | frozenset | dict):
        assert all(key in value for key in list(value)) and set(value) == set(iter(value))
    if isinstance(value, dict):
        parts = [*value, *value.values(), getattr(value, "default_factory", None)]
    elif isinstance(value, set | frozenset):
        parts = sorted(value, key=name_of)
    elif isinstance(value, list | tuple):
        parts = value
    else:
        parts = [part for _, part in sorted(vars(value).items())]
    return type(value), [shape(part, seen) for part in parts]


def name_of(key):
    while not isinstance(key, Node):
        key = key.to if isinstance(key, Road) else next(iter(key))
    return key.name


def through_a_room(item):
    machine = Machine("m", states=[State("here"), State("away")])
    world = World(machines=[machine], types=HERE)
    owner = world.spawn(machine)
    entity = world.spawn(Box(item), Owner(owner, "m.here", keep=True))
    world.change_state(owner, "away")
    world.step()
    assert not world.query(Box)
    world.change_state(owner, "here")
    return world.get(entity, Box).item


@pytest.mark.parametrize("trip", [*TRIPS, through_a_room])
def test_any_graph_comes_back_with_its_shape_and_finds_its_keys(trip):
    for seed in range(EXAMPLES):
        value, may_be_refused = graph(Random(seed))
        expected = shape(value, {})
        try:
            back = trip(value) if trip is through_a_room else round_trip(trip, value, HERE)
        except MienError as error:
            assert may_be_refused and str(error).startswith(("Cannot park", "Cannot save")), seed
            assert "frozenset" in str(error), seed
            back = value
        assert shape(back, {}) == expected, seed


@dataclass
class Country:
    name: str
    borders: object = field(default_factory=list, compare=False)

    def __hash__(self):
        return hash(self.name)


def neighbours():
    france, spain = Country("France"), Country("Spain")
    france.borders, spain.borders = [spain], [france]
    return france, spain


@every_trip
@pytest.mark.parametrize("make", [set, frozenset, dict.fromkeys])
def test_keys_that_refer_to_each_other_are_all_kept(trip, make):
    back = round_trip(trip, make(neighbours()), HERE)
    france, spain = sorted(back, key=lambda country: country.name)
    assert back == make(neighbours()) and france.borders[0] is spain


def test_replay_keeps_keys_that_refer_to_each_other(tmp_path):
    world, other = World(types=[Box, Country]), World(types=[Box, Country])
    with Recorder(world, tmp_path / "run"):
        entity = world.spawn(Box(dict.fromkeys(neighbours(), 3)))
        world.step()
    Replay(other, tmp_path / "run").play()
    assert other.get(entity, Box).item == dict.fromkeys(neighbours(), 3)


@every_trip
@pytest.mark.parametrize("make", [set, frozenset, dict.fromkeys])
def test_keys_that_have_become_equal_are_refused(trip, make):
    world, entity = boxed(table := make(countries := [Country("a"), Country("b")]), HERE)
    countries[1].name = "a"
    with pytest.raises(MienError, match=r"Box\.item \(two keys"):
        trip(world, entity)
    assert world.get(entity, Box).item is table and len(table) == 2


class Restless(Node):
    HASHES = count()

    def __hash__(self):
        return next(self.HASHES)


@every_trip
def test_key_that_can_never_be_found_again_is_refused(trip):
    node = Restless()
    node.links = {node: 1}
    world, entity = boxed(node, HERE)
    with pytest.raises(MienError, match="finds all its keys"):
        trip(world, entity)
    assert world.get(entity, Box).item is node


class Keeper:
    def __init__(self, members):
        self.members = members


class Copyist(Keeper):
    pass


register_codec(Keeper, lambda it: [it.members], lambda parts: Keeper(parts[0]))
register_codec(Copyist, lambda it: [it.members], lambda parts: Copyist(set(parts[0])))


@every_trip
def test_codec_in_a_cycle_may_keep_the_set_that_it_is_given(trip):
    node = ByBoss(name=1)
    node.boss = node
    node.links = Keeper({node})
    back = round_trip(trip, node, HERE)
    assert back.links.members == {back}


@every_trip
def test_codec_in_a_cycle_that_copies_an_unfilled_set_is_refused(trip):
    node = ByBoss(name=1)
    node.boss = node
    node.links = Copyist({node})
    with pytest.raises(MienError, match="codec for Copyist"):
        round_trip(trip, node, HERE)


class Counted(Node):
    def __getstate__(self):
        return {"boss": self.boss}

    def __setstate__(self, state):
        vars(self).update(state, calls=vars(self).get("calls", 0) + 1)


@every_trip
def test_setstate_is_called_once_unless_it_leads_to_a_set_that_had_to_wait(trip):
    node = Counted()
    node.boss = node
    key = ByName(name=1)
    key.links = {key}
    key, node = round_trip(trip, [key, node], HERE)
    assert node.calls == 1 and key in key.links
