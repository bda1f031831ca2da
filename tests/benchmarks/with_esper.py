"""Bare esper: a change of state removes and adds components, and keeps the old ones as JSON."""

import json
from dataclasses import asdict, dataclass, field
from itertools import count

import esper
from game import SLEEP, SLOTTED, SPAN, START, values_at_start

Position, Walk, Route, Pursuit, Swing = vars(SLOTTED).values()
STATES = {"patrol": (Walk, Route), "chase": (Walk, Pursuit), "attack": (Swing,), "sleep": ()}
TIMERS = {"attack": SPAN, "sleep": SLEEP}
_names = count()


@dataclass(slots=True)
class Mind:
    state: str
    stash: dict = field(default_factory=dict)


@dataclass(slots=True)
class Timer:
    due: int


class BareEsper:
    def __init__(self, roster):
        self.name, self.now = f"bare-{next(_names)}", START
        esper.switch_world(self.name)
        for state, age in roster:
            x, steps, chased, effort, frames, reach = values_at_start(state, age)
            data = {
                Walk: Walk(),
                Route: Route(steps),
                Pursuit: Pursuit(chased, effort),
                Swing: Swing(frames, reach),
            }
            timer = [Timer(START - age + TIMERS[state])] if state in TIMERS else []
            esper.create_entity(Position(x), Mind(state), *(data[t] for t in STATES[state]), *timer)

    def tick(self):
        if esper.current_world != self.name:
            esper.switch_world(self.name)
        self.now = now = self.now + 1
        changes = []
        for entity, (position, walk, route) in esper.get_components(Position, Walk, Route):
            position.x += walk.speed
            route.steps += 1
            if route.steps % SPAN == 0:
                changes.append((entity, "chase"))
        for entity, (position, walk, pursuit) in esper.get_components(Position, Walk, Pursuit):
            position.x += walk.speed
            pursuit.steps += 1
            pursuit.effort += walk.speed
            if pursuit.steps % SPAN == 0:
                changes.append((entity, "attack"))
        for _, swing in esper.get_component(Swing):
            swing.frames += 1
            swing.reach += 0.5
        for entity, timer in esper.get_component(Timer):
            if timer.due <= now:
                changes.append((entity, "patrol"))
        for entity, state in changes:
            self.change(entity, state)

    def change(self, entity, state):
        mind = esper.component_for_entity(entity, Mind)
        old, new = STATES[mind.state], STATES[state]
        for kind in old:
            if kind not in new:
                mind.stash[kind] = json.dumps(asdict(esper.remove_component(entity, kind)))
        for kind in new:
            if kind not in old:
                esper.add_component(entity, kind(**json.loads(mind.stash.pop(kind, "{}"))))
        if mind.state in TIMERS:
            esper.remove_component(entity, Timer)
        if state in TIMERS:
            esper.add_component(entity, Timer(self.now + TIMERS[state]))
        mind.state = state

    def result(self):
        esper.switch_world(self.name)
        rows = []
        for entity, (position, mind) in sorted(esper.get_components(Position, Mind)):
            route, pursuit, swing = (
                esper.try_component(entity, kind) or kind(**json.loads(mind.stash.get(kind, "{}")))
                for kind in (Route, Pursuit, Swing)
            )
            data = position.x, route.steps, pursuit.steps, pursuit.effort, swing.frames, swing.reach
            rows.append((mind.state, *data))
        esper.switch_world("default")
        esper.delete_world(self.name)
        return rows
