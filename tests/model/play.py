"""Random calls, made in the reference model and in a World side by side.

The model goes first. Whenever it runs user code, random calls are made up for that code and
written in a script, which the World's hooks and systems then act out.
"""

from collections import deque
from contextlib import closing, contextmanager, suppress

from hypothesis import note, reject

from mien import MienError
from model.calls import BETWEEN_TICKS, DIRECT, IN_HOOKS, IN_SYSTEMS, Calls
from model.charts import Weather, describe, random_machines
from model.checks import check
from model.game import Game
from model.reference import Boom, Endless, Model


@contextmanager
def random_play(random):
    """Ends early if pass-throughs go round in a circle."""
    machines = random_machines(random)
    note(describe(machines))
    try:
        play = Play(random, machines)
    except Endless:
        reject()
    except MienError as error:
        assert "cycle of untriggered" in str(error)
        reject()
    with closing(play.game), suppress(Endless):
        yield play


class Play:
    def __init__(self, random, machines):
        self.random, self.machines = random, machines
        world_wide = random.choice(machines) if random.random() < 0.3 else None
        note(f"{world_wide=}")
        self.model = Model(self.improvise, world_wide)
        self.game = Game(machines, self.act_out, world_wide)
        self.calls = Calls(random, self.model, machines)
        self.script, self.expected, self.actual = deque(), [], []

    def take_turns(self, count):
        for _ in range(count):
            self.take_turn()
            check(self.game, self.model)

    def take_turn(self):
        """One call between ticks. A direct write may go unchecked, for the next call to meet."""
        model = self.model
        populated = len(model.machines.keys() & model.things) >= 2
        name, *arguments = self.calls.make_up(BETWEEN_TICKS if populated else {"spawn": 1})
        note(f"tick {model.tick}: {name}{arguments}")
        self.expected, self.actual, model.failed, failed = [], [], False, False
        if name != "save_and_load":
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
        weather = entity and self.model.readable(entity).get(Weather)
        self.expected.append(
            (what, entity, event, weather, entity and self.model.components(entity))
        )
        self.script.append(calls := [])
        while not what.startswith("ask") and self.random.random() < (0.15 if entity else 0.4):
            calls.append(self.calls.make_up(IN_HOOKS if entity else IN_SYSTEMS, bool(entity)))
            note(f"    in {what} of {entity}: {calls[-1]}")
            getattr(self.model, calls[-1][0])(*calls[-1][1:])

    def act_out(self, what, entity=None, event=None, weather=None):
        self.actual.append((what, entity, event, weather, entity and self.game.components(entity)))
        for name, *arguments in self.script.popleft() if self.script else ():
            getattr(self.game, name)(*arguments)
