"""The quick paths of tweens and lifetimes give the world that the general ones do."""

import random
from dataclasses import InitVar, dataclass, field

import pytest

from mien import Machine, MienError, Owner, Query, State, World, dumps, scene
from mien.chart.state import to_ticks
from mien.scene import Angle, Flash, Lifetime, Position, Sprite, Tint, Tween, tweens
from parts import Back, Go

EASES = ["linear", "out_back", "in_elastic", "in_out_sine", "out_bounce"]


@dataclass(frozen=True, slots=True)
class Doubled:
    size: float = 1.0
    twice: float = field(init=False, default=0.0)

    def __post_init__(self):
        object.__setattr__(self, "twice", self.size * 2)


@dataclass(frozen=True, slots=True)
class Scaled:
    size: float = 1.0
    scale: InitVar[float] = 0.5

    def __post_init__(self, scale):
        object.__setattr__(self, "size", self.size * scale)


@dataclass(frozen=True, slots=True, init=False)
class Capped:
    size: float

    def __init__(self, size=1.0):
        object.__setattr__(self, "size", min(size, 100))


FIELDS = [(Position, "x"), (Angle, "degrees"), (Tint, "alpha"), (Tint, "red"), (Sprite, "scale")]
FIELDS += [(Flash, "alpha"), (Doubled, "size"), (Scaled, "size"), (Capped, "size")]


def any_tween(rng):
    kind, name = rng.choice(FIELDS)
    by = {"by": rng.choice([-0.0, 7, -33.3])}
    return Tween(
        kind,
        name,
        seconds=rng.choice([0, 0.05, 0.1, 0.21, 1]),
        ease=rng.choice(EASES),
        start=rng.choice([None, None, 200]),
        loop=rng.random() < 0.3,
        also=any_tween(rng) if rng.random() < 0.5 else None,
        **by if kind is not Tint and rng.random() < 0.5 else {"to": rng.choice([0, 255, 99.5])},
    )


def story(seed):
    """All that a game could see of some tweens, which are knocked, parked and changed."""
    rng, seen = random.Random(seed), []

    def look(rows: Query[Tint, Position]):
        seen.append(repr(list(rows)))

    playing, paused = State("playing", any_tween(rng)), State("paused")
    moves = [playing.to(paused).on(Go), paused.to(playing).on(Back)]
    machine = Machine("show", states=[playing, paused], transitions=moves)
    world = World(
        machines=[machine], systems=[*scene.systems, look], types=[Doubled, Scaled, Capped]
    )
    world.watch(Tint, lambda *it: seen.append((*it, world.adding)), lambda *it: seen.append(it))
    entities = []
    for how in [machine, machine, *(any_tween(rng) for _ in range(4))]:
        parts = Position(), Angle(), Tint(), Sprite("a"), Doubled(), Scaled(), Capped()
        entities.append(world.spawn(*parts, Flash(), how))
    world.spawn(Owner(entities[0]), any_tween(rng))
    # A save would tell if these came to share one Tint.
    in_step = Tween(Tint, rng.choice(["red", "alpha"]), to=9, seconds=0.3)
    for blue in 255, 255, 3:
        world.spawn(Position(), Tint(blue=blue), in_step)
    for _ in range(25):
        entity = rng.choice(entities)
        world.send(entity, rng.choice([Go(), Back()]))
        world.get(entity, Position).x += 1
        if tween := world.try_get(entity, Tween):
            tween.seconds = rng.choice([tween.seconds, 0.15, -1])
        world.step()
        seen.append(world.snapshot().checksum)
        seen.append(dumps(world))
    return seen


@pytest.mark.parametrize("seed", range(15))
def test_usual_tweens_give_the_same_world_as_general_ones(seed, monkeypatch):
    quick = story(seed)
    monkeypatch.setattr(tweens, "_run_usual", lambda *_: None)
    monkeypatch.setattr(tweens, "_is_usual", lambda _: False)
    assert story(seed) == quick


@pytest.mark.parametrize("rate", [7.5, 60, 144])
def test_lifetime_ends_at_the_tick_that_its_seconds_round_up_to(rate):
    rng, world = random.Random(0), World(rate=rate)
    near = [0, 1e-9, -1e-9, 1e-5, -1e-5, 0.5]
    lengths = [(rng.randint(1, 20) + rng.choice(near)) / rate for _ in range(100)]
    ends = {world.spawn(Lifetime(seconds)): to_ticks(seconds, rate) for seconds in lengths}
    for tick in range(1, 23):
        world.step()
        assert set(filter(world.exists, ends)) == {e for e, end in ends.items() if end > tick}


@pytest.mark.parametrize("seconds", ["1", None, float("nan"), float("inf"), 1e100, 10**400])
@pytest.mark.parametrize("effect", [Lifetime(1), Tween(Position, "x", 5)])
def test_bad_seconds_are_named_though_the_effect_is_under_way(effect, seconds):
    world = World()
    entity = world.spawn(Position(), effect)
    world.step(2)
    world.get(entity, type(effect)).seconds = seconds
    with pytest.raises(MienError, match="seconds is"):
        world.step()
