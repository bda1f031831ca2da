"""Random charts and random calls do the same in a World as in the reference model.

The model goes first. Whenever it runs user code, random calls are made up for that code and
written in a script, which the World's hooks and systems then act out.

For a longer hunt: MIEN_MODEL_EXAMPLES=20000 pytest tests/model
"""

import os
from collections import deque
from contextlib import closing

import esper
from hypothesis import given, note, reject, settings
from hypothesis import strategies as st

from mien import MienError
from model.charts import EVENTS, Senses, Tag, describe, random_machines
from model.game import RATE, SHAPES, Game, identities, scan
from model.reference import Boom, Endless, Model

#: How often each call is made: anywhere, and in each place.
CALLS = {"send": 12, "change_state": 4, "mutate": 8, "add": 2, "spawn": 1, "despawn": 0.5}
DIRECT = {"esper_create": 0.5, "esper_add": 1, "esper_remove": 1}
IN_HOOKS = CALLS | DIRECT | {"fail": 6}
IN_SYSTEMS = CALLS | DIRECT | {"esper_delete": 0.5, "fail": 0.5}
BETWEEN_TICKS = CALLS | DIRECT | {"esper_delete": 0.5, "step": 25, "reload": 2}


@settings(max_examples=int(os.environ.get("MIEN_MODEL_EXAMPLES", 250)))
@given(st.randoms(use_true_random=True))
def test_world_does_what_the_model_does(random):
    machines = random_machines(random)
    note(describe(machines))
    try:
        play = Play(random, machines)
    except MienError as error:
        assert "cycle of untriggered" in str(error)
        reject()
    with closing(play.game):
        for _ in range(50):
            try:
                play.take_turn()
            except Endless:
                return
            check_esper(play.game, play.model)
            for entity in play.model.machines.keys() & play.model.things:
                check_states(play.game.world, entity, play.model.things[entity])
                check_parked(play.game.world, entity, play.model)


class Play:
    def __init__(self, random, machines):
        self.random, self.machines = random, machines
        self.model, self.game = Model(self.improvise), Game(machines, self.act_out)
        self.script, self.expected, self.actual = deque(), [], []

    def take_turn(self):
        """One call between ticks. A direct write may go unchecked, for the next call to meet."""
        model = self.model
        populated = model.machines.keys() & model.things
        name, *arguments = self.make_up(BETWEEN_TICKS if populated else {"spawn": 1})
        note(f"tick {model.tick}: {name}{arguments}")
        self.expected, self.actual, model.failed, failed = [], [], False, False
        if name != "reload":
            getattr(model, name)(*arguments)
            model.settle()
        try:
            getattr(self.game, name)(*arguments)
        except Boom as error:
            failed = True
            assert all("Boom" in line for line in error.__notes__ if line.startswith("After this"))
        assert self.actual == self.expected
        assert failed == model.failed
        if name in ("esper_delete", *DIRECT) and self.random.random() < 0.5:
            self.take_turn()

    def improvise(self, what, entity=None, event=None):
        self.expected.append((what, entity, event, entity and self.model.components(entity)))
        self.script.append(calls := [])
        while not what.startswith("ask") and self.random.random() < (0.12 if entity else 0.4):
            calls.append(self.make_up(IN_HOOKS if entity else IN_SYSTEMS, in_hook=bool(entity)))
            note(f"    in {what} of {entity}: {calls[-1]}")
            getattr(self.model, calls[-1][0])(*calls[-1][1:])

    def act_out(self, what, entity=None, event=None):
        self.actual.append((what, entity, event, entity and self.game.components(entity)))
        for name, *arguments in self.script.popleft() if self.script else ():
            getattr(self.game, name)(*arguments)

    def make_up(self, weights, in_hook=False):
        """A call that is legal now, as a name and arguments."""
        random, model = self.random, self.model
        while True:
            (name,) = random.choices(list(weights), weights.values())
            n, either = random.randrange(1000), random.random() < 0.5
            entity = random.choice([*model.things] or [0])
            kinds = list(model.components(entity)) if entity else []
            # Including those that are yet to be born, and the last few that are gone.
            agent = random.choice([*model.machines][-4:] or [0])
            match name:
                case "step" | "fail":
                    return (name,)
                case "reload":
                    return name, either
                case "spawn":
                    machines = random.sample(self.machines, random.randint(1, len(self.machines)))
                    return name, {Senses: n}, {m: self.make_up_start(m) for m in machines}
                case "send" if agent:
                    return name, agent, random.choice(EVENTS)
                case "change_state" if agent:
                    return (
                        name,
                        agent,
                        random.choice(random.choice(model.machines[agent]).descendants()),
                    )
                case "despawn" if agent:
                    return name, entity if entity and either else agent
                case "mutate" if kinds:
                    return name, entity, random.choice(kinds), n
                case "add" if entity:
                    return name, entity, random.choice([*kinds, Tag]), n
                case "esper_create":
                    return name, {Tag: n} if either else {}
                case "esper_add" if entity:
                    # Conditions need not see a hook's direct write until the next tick.
                    return name, entity, Tag if either or in_hook else Senses, n
                case "esper_remove" if Tag in kinds:
                    return name, entity, Tag
                case "esper_delete" if entity:
                    return name, entity, either

    def make_up_start(self, machine):
        """A first state, and starting values for the types that are declared only once."""
        random, states = self.random, machine.descendants()
        declared = dict.fromkeys(d for state in states for d in state.declares)
        sole = [d for d in declared if sum(d.kind is other.kind for other in declared) == 1]
        values = {d: random.randrange(1000) for d in sole if random.random() < 0.3}
        return random.choice(states) if random.random() < 0.3 else None, values


def check_esper(game, model):
    for required, optional, excluded in SHAPES:
        rows = game.query(*required, *(kind | None for kind in optional), without=excluded)
        assert identities(rows) == scan(required, optional, excluded)
    assert game.tick == model.tick
    held = {entity: game.components(entity) for entity in esper.get_entities()}
    assert held == {entity: model.components(entity) for entity in model.things}


def check_states(world, entity, thing):
    assert world.states(entity) == [leaf.name for leaf in thing.leaves()]
    active = [node for node in thing.nodes if not node.parent or world.is_in(entity, node.name)]
    assert active == thing.active()
    for node in active:
        inside = sum(child in active for child in node.children)
        assert inside == (len(node.children) if node.parallel else bool(node.children))
        if node.parent:
            assert node.parent in active
            assert world.time_in(entity, node.name) == thing.ages[node] / RATE


def check_parked(world, entity, model):
    thing = model.things[entity]
    live = thing.live().values()
    assert {name: world.child(entity, name) for name in thing.children} == thing.children
    for node in thing.nodes:
        for declared in node.declares:
            unambiguous = sum(other.kind is declared.kind for other in node.declares) == 1
            has_host = thing.children.get(declared.child, entity) in model.things
            if unambiguous and has_host and declared not in live:
                parked = world.parked(entity, node.name, declared.kind)
                assert parked.n == thing.parked(node, declared), (entity, node, declared)
