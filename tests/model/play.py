"""Random calls, made in the reference model and in a World side by side.

The model goes first. Whenever it runs user code, random calls are made up for that code and
written in a script, which the World's hooks and systems then act out.
"""

from collections import deque
from contextlib import closing, contextmanager, suppress
from functools import partial

import pytest
from hypothesis import note, reject

from mien import MienError, Migration, Owner, dumps
from model.calls import DIRECT, IN_HOOKS, IN_SYSTEMS, Calls
from model.change import Change
from model.charts import KINDS, Weather, add_endings, add_pauses, describe, random_machines
from model.checks import check
from model.edits import edited
from model.game import Game
from model.matching import Unclear
from model.reference import Boom, Endless, Model


@contextmanager
def random_play(random, weights, composes=False, pauses=False):
    """`weights` is how often each call is made. Ends early if pass-throughs go in a circle."""
    machines = random_machines(random)
    if pauses:
        add_pauses(random, machines)
    for machine in machines if composes else ():
        add_endings(random, machine)
    note(describe(machines))
    try:
        play = Play(random, machines, weights, composes, pauses)
    except Endless:
        reject()
    except MienError as error:
        assert "cycle of untriggered" in str(error)
        reject()
    with closing(play.game), suppress(Endless):
        yield play


class Play:
    def __init__(self, random, machines, weights, composes, pauses):
        self.random, self.machines, self.weights = random, machines, weights
        world_wide = random.choice(machines) if random.random() < 0.3 else None
        watched = random.sample([*KINDS, Owner], random.choice([0, 2, 8]))
        note(f"{world_wide=} {watched=}")
        self.calls = Calls(random, Model(self.improvise, world_wide), machines, composes, pauses)
        self.game = Game(machines, self.act_out, world_wide, watched)
        self.script, self.expected, self.actual = deque(), [], []
        #: Pairs of the World's snapshot and a copy of the model, since the last edit.
        self.snapshots = []

    @property
    def model(self):
        return self.calls.model

    def take_turns(self, count):
        for _ in range(count):
            self.take_turn()
            check(self.game, self.model)

    def take_turn(self):
        """One call between ticks. A direct write may go unchecked, for the next call to meet."""
        model = self.model
        populated = len(model.machines.keys() & model.things) >= 2
        name, *arguments = self.calls.make_up(self.weights if populated else {"spawn": 1})
        note(f"tick {model.tick}: {name}{arguments}")
        self.expected, self.actual = [], []
        getattr(self, name, partial(self.call, name))(*arguments)
        assert self.actual == self.expected
        if name in ("esper_delete", *DIRECT) and self.random.random() < 0.5:
            self.take_turn()

    def call(self, name, *arguments):
        self.model.failed = self.model.refused = failed = False
        getattr(self.model, name)(*arguments)
        self.model.settle()
        try:
            getattr(self.game, name)(*arguments)
        except (Boom, MienError) as error:
            failed = True
            later = [n for n in getattr(error, "__notes__", ()) if n.startswith("After this")]
            for line in (repr(error), *later):
                if "Boom" not in line and not (self.model.refused and "is parked" in line):
                    raise
        assert (self.actual, failed) == (self.expected, self.model.failed)

    # The calls that act on the whole world.

    def save_and_load(self, elsewhere):
        self.game.save_and_load(elsewhere)

    def snapshot(self):
        self.snapshots.append((self.game.world.snapshot(), self.model.copy()))

    def restore(self):
        if self.snapshots:
            snapshot, model = self.random.choice(self.snapshots)
            self.game.world.restore(snapshot)
            self.calls.model = model.copy()

    def reload(self):
        change, machine = self._make_up_change(is_reload=True)
        if change and change.is_refused:
            with pytest.raises(MienError, match=r"has one of its own|would (destroy|lose)"):
                self.game.reload(change.new, machine)
        elif change:
            self.game.reload(change.new, machine)
            self._go_on_after(change)

    def load_changed(self):
        """The Migration grows from one release to the next, as a game's does."""
        change, machine = self._make_up_change(is_reload=False)
        if not change:
            return
        data, earlier = dumps(self.game.world), self.game.migration
        renamed, removed = (
            {**earlier.renamed, **change.renamed},
            {*earlier.removed, *change.removed},
        )
        if change.needed:
            careless = Migration(renamed=renamed, removed=sorted(removed - change.needed))
            with pytest.raises(MienError, match="removed"):
                self.game.load_into(data, change.new, machine, careless)
        self.game.load_into(
            data, change.new, machine, Migration(renamed=renamed, removed=sorted(removed))
        )
        self._go_on_after(change)

    def _make_up_change(self, is_reload):
        """An edit that the rules have an answer to, and its Machine. None, if a few tries fail."""
        for _ in range(5):
            old = self.random.choice(self.machines)
            try:
                change = Change(self.model, old, edited(self.random, old), is_reload)
                machine = self.game.builder.machine(change.new)
                if old.name == self.game.world_wide:
                    Model(None, change.new)  # a new World starts it
            except (Unclear, Endless):
                continue
            except MienError as error:
                assert "cycle of untriggered" in str(error)
                continue
            # A name in a Migration applies only to saves from before it was listed.
            if change.removed.isdisjoint(self.game.migration.removed):
                note(f"edited to:\n{describe([change.new])}\n{change.renamed=} {change.removed=}")
                return change, machine
        return None, None

    def _go_on_after(self, change):
        self.machines[self.machines.index(change.old)] = change.new
        self.calls.model, self.snapshots = change.after, []

    # User code.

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
