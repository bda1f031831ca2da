"""Drawing's short cuts must give the picture that the long way does."""

from dataclasses import dataclass
from fractions import Fraction
from random import Random

import arcade
import pytest

from mien import MienError, Owner, World
from mien.arcade import WorldView
from mien.scene import Angle, Bar, Facing, Flash, Heading, Position, Sprite, Text, Tint

KEY = ":resources:images/items/keyBlue.png"


@dataclass
class Health:
    points: float
    most: float
    _secret: float = 1


def viewing(world):
    view = WorldView(world)
    view.clock.paused = True  # so that whole ticks are drawn
    return view


def picture(view):
    view.on_draw()
    return arcade.get_image().tobytes()


def somewhere(random):
    return Position(random.uniform(50, 300), random.uniform(50, 300))


def some_color(random):
    return tuple(random.randrange(256) for _ in range(4))


def some_part(random):
    sprite = Sprite(KEY, 0.5, random.randrange(2), (9, 3), y_sort=random.random() < 0.3)
    turns = Facing(random.choice([-1, 1])), Heading(random.randrange(360)), Angle(20)
    tints = [Tint(*some_color(random)) for _ in range(3)]
    return random.choice([sprite, somewhere(random), Text("7"), Bar(0.5), *turns, *tints])


@pytest.mark.parametrize("seed", range(4))
def test_view_that_has_followed_every_change_draws_what_a_new_one_does(window, seed):
    random, world = Random(seed), World()
    view = viewing(world)
    for _ in range(12):
        for _ in range(4):
            living = [entity for entity, _ in world.query(Sprite)]
            place = Owner(random.choice(living)) if living and random.random() < 0.3 else None
            entity = world.spawn(place or somewhere(random), Sprite(KEY, 0.4))
            world.add(entity, some_part(random))
        for _ in range(8):
            if not (rows := world.query(Sprite)):
                break
            entity, part, chance = random.choice(rows)[0], some_part(random), random.random()
            if chance < 0.1:
                world.despawn(entity)
            elif chance < 0.4 and world.has(entity, type(part)):
                world.remove(entity, type(part))
            else:
                world.add(entity, part)
            view.sprites.sync()
        for _ in range(3):  # so that they come to rest
            view.on_draw()
        for _, facing in world.query(Facing)[::2]:
            facing.direction *= -1
        for _, heading in world.query(Heading)[::2]:
            heading.degrees += 50
        for _, at in world.query(Position)[::3]:
            at.x += 5
        assert picture(view) == picture(viewing(world))


def test_first_tint_shows_and_goes_again(window):
    world = World()
    entity = world.spawn(Position(99, 99), Sprite(KEY))
    plain = picture(view := viewing(world))
    world.add(entity, Tint(255, 0, 0))
    assert picture(view) != plain
    world.remove(entity, Tint)
    assert picture(view) == plain


@pytest.mark.parametrize("seed", range(3))
def test_flash_is_the_same_on_a_sprite_with_a_child_that_draws_nothing(window, seed):
    random, world = Random(seed), World()
    for _ in range(20):
        flash = Flash(some_color(random), random.uniform(0, 0.2), random.uniform(0, 300))
        world.spawn(somewhere(random), Sprite(KEY), Tint(*some_color(random)), flash)
    world.step(3)
    alone = picture(view := viewing(world))
    for entity, _ in world.query(Sprite):
        world.spawn(Owner(entity))
    assert picture(view) == alone


@pytest.mark.parametrize("seed", range(3))
def test_bar_is_as_full_whatever_the_type_of_its_numbers(window, seed):
    random, world = Random(seed), World()
    for _ in range(40):
        health = Health(random.randrange(-4, 40) / 4, random.randrange(-1, 10))
        bar = Bar(random.choice(["points", 3]), random.choice(["most", 8.0]), shows=Health)
        world.spawn(somewhere(random), health, bar)
    plain = picture(view := viewing(world))
    for _, health, bar in world.query(Health, Bar):
        health.points, health.most = Fraction(health.points), Fraction(health.most)
        bar.value = Fraction(3) if bar.value == 3 else bar.value
    assert picture(view) == plain


@pytest.mark.parametrize("field", ["value", "most"])
@pytest.mark.parametrize("name", ["_secret", "pionts"])
def test_bar_that_is_given_a_bad_name_in_play_says_so(window, field, name):
    world = World()
    entity = world.spawn(Position(99, 99), Health(1, 2), Bar("points", "most", shows=Health))
    picture(view := viewing(world))
    setattr(world.get(entity, Bar), field, name)
    with pytest.raises(MienError, match=f"no field '{name}'"):
        view.on_draw()
