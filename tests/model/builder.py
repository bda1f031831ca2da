"""A real Machine, built from a chart."""

from mien import ANY, Done, Entity, Machine, State, child, fresh
from model.charts import Finished, Ping, Pong, Senses, Weather, declarations, make

RATE = 10


class Builder:
    """`user(what, entity, event, weather)` is called by every hook and action."""

    def __init__(self, user):
        self.user, self.templates, self.states = user, {}, {}

    def machine(self, machine):
        own = {declared.kind for declared in declarations(machine.tree()) if not declared.child}
        return Machine(
            machine.name,
            states=[self._state(node) for node in machine.children],
            initial=self.states.get(machine.initial),
            transitions=[self._transition(a, own) for node in machine.tree() for a in node.arrows],
        )

    def _state(self, node):
        parts = []
        for declared, is_fresh in node.declares.items():
            part = self.templates.setdefault(declared, make(declared.kind, declared.n))
            part = child(declared.child, part) if declared.child else part
            parts.append(fresh(part) if is_fresh else part)
        self.states[node] = State(
            node.name,
            *parts,
            children=[self._state(inner) for inner in node.children],
            parallel=node.parallel,
            final=node.final,
            initial=self.states.get(node.initial),
            on_enter=self._hook(f"enter {node}") if node.hooked else None,
            on_exit=self._hook(f"exit {node}") if node.hooked else None,
        )
        return self.states[node]

    def _transition(self, arrow, own):
        source = self.states.get(arrow.source, ANY)
        made = source.to(*map(self._target, arrow.aims)) if arrow.aims else source
        made = made.on(Done if arrow.event is Finished else arrow.event) if arrow.event else made
        for kind, bit in arrow.conditions:
            made = made.when(_condition(kind, bit, optional=kind not in {*own, Senses, Weather}))
        if arrow.after is not None:
            seconds = arrow.after / RATE
            ask = self._hook(None if arrow.asks_late else f"ask {arrow.name}", seconds)
            made = made.after(ask if arrow.asks else seconds)
        made = made.buffered() if arrow.buffers else made
        made = made.held(arrow.held / RATE) if arrow.held else made
        made = made.every(arrow.every / RATE) if arrow.every else made
        made = made.do(self._hook(f"do {arrow.name}")) if arrow.acts else made
        return made.reenter() if arrow.reenter else made

    def _target(self, aim):
        state = self.states[aim.node]
        if aim.how in ("shallow", "deep"):
            return state.history(aim.how == "deep", aim.default and self._target(aim.default))
        return state.resume() if aim.how == "resume" else state

    def _hook(self, what, result=None):
        def hook(entity: Entity, event: Ping | Pong | None, weather: Weather | None):
            if what:
                self.user(what, entity, event and type(event), weather and weather.n)
            return result

        return hook


def _condition(kind, bit, optional):
    """Each bit's function takes another number of parameters."""
    wanted = kind | None if optional else kind

    def one(component: wanted):
        return component and component.n >> bit & 1

    def two(entity: Entity, component: wanted):
        return one(component)

    def three(senses: Senses, component: wanted, entity: Entity):
        return one(component)

    condition = [one, two, three][bit]
    condition.__name__ = f"{kind.__name__}_{bit}"
    return condition
