"""`change_state`, as it is checked and queued."""

from mien.chart.graph import Goal
from mien.chart.state import Return, State
from mien.entity import Entity
from mien.errors import MienError
from mien.runtime.core import Core
from mien.runtime.triggers import force
from mien.world.engine import Engine


def goal_of(core: Core, entity: int, target: State | str | Return) -> Goal:
    if not isinstance(target, Return):
        return ((core.find_state(entity, target).path, "plain"),)
    node = core.find_state(entity, target.state)
    if not (node.resumable if target.resumes else node.remembered or not node.children):
        raise MienError(
            f"Cannot change to {target.name}: nothing was kept of {node}, since no transition goes "
            f"back to it in that way. Write State({node.name!r}, ..., remember=True)."
        )
    how = "resume" if target.resumes else "deep" if target.deep else "shallow"
    return (node.path, how), *(goal_of(core, entity, target.default) if target.default else ())


def change_state(engine: Engine, entity: Entity, goal: Goal) -> None:
    for listener in () if engine.core.queue.busy else tuple(engine.listeners):
        listener.before_change_state(entity, goal)
    engine.submit(engine.core.queue.events, force, entity, goal)
