"""`explain` changes nothing, whatever a condition does."""

import random
import threading
from collections import deque
from dataclasses import dataclass, field

import esper
import numpy as np
import pygame
import pytest

from mien import Entity, State, World, dumps
from mien.inspect import explain
from parts import Health, Walk, start


@dataclass
class Memory:
    looks: int = field(default=0, compare=False)
    things: dict = field(default_factory=dict)


def things():
    return {
        "list": [[1]],
        "set": {1},
        "deque": deque([1], 1),
        "array": np.zeros(2),
        "bytes": bytearray(1),
        "vector": pygame.Vector2(),
        "random": random.Random(1),
        "object": Walk(),
    }


WRITES = [
    "memory.looks += 1",
    "memory.note = 1",
    "del memory.looks",
    "world.get(entity, Memory).looks += 1",
    "world.resource(Walk).speed = 60.0",
    "world.query(Health)[-1][1].points = 0",
    "world.query(Health)[-1][1].note = 0",
    "esper.component_for_entity(5, Health).points = 0",
    "kept.points = 0",
    "esper.delete_entity(5)",
    "esper.delete_entity(entity, immediate=True); world.query(Health)",
    "esper.add_component(5, Walk()); esper.create_entity()",
    "world.despawn(5); world.spawn(Health()); world.random.random()",
    "memory.things['list'][0].append(2)",
    "memory.things['set'].add(2)",
    "memory.things['deque'].append(2)",
    "memory.things['array'][1] = 2",
    "memory.things['bytes'].append(2)",
    "memory.things['vector'].x = 2",
    "memory.things['random'].gauss()",
    "memory.things['object'].speed = 2",
    "memory.things['list'] = memory.things.pop('list')",
    "memory.looks = 1; 1 / 0",
]


@pytest.mark.parametrize("write", WRITES)
def test_world_is_unchanged_however_a_condition_writes(write):
    def meddle(memory: Memory, world: World, entity: Entity):
        tried.append(entity)
        exec(write, {**globals(), "esper": esper}, {**locals(), "kept": kept})

    a, b, tried = State("a"), State("b"), []
    memory = Memory(things=things())
    world, e = start([a, b], [a.to(b).when(meddle)], memory, resources=[Walk()], types=[Health])
    for _ in range(20):
        world.spawn(kept := Health())
    before = dumps(world)
    (reason,) = explain(world, e).reasons
    assert tried == [e] and reason.status == ("error" if "1 / 0" in write else "false")
    assert dumps(world) == before
    assert world.states(e) == ["a"] and len(world.query(Health)) == 20


def test_component_that_cannot_be_saved_is_put_back_too():
    def meddle(memory: Memory):
        memory.looks += 1

    memory = Memory(things={"lock": threading.Lock()})
    world, e = start([a := State("a"), b := State("b")], [a.to(b).when(meddle)], memory)
    explain(world, e)
    assert world.get(e, Memory) == Memory(things=memory.things)
    assert world.get(e, Memory).looks == 0


def test_condition_that_only_reads_leaves_the_very_same_objects():
    def look(memory: Memory, world: World):
        return len(world.query(Memory)) > 1

    memory = Memory(things=things())
    world, e = start([a := State("a"), b := State("b")], [a.to(b).when(look)], memory)
    explain(world, e)
    assert world.get(e, Memory) is memory
