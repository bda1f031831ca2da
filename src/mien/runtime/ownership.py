"""The index of who owns whom, derived from `Owner` components."""

from mien.errors import MienError
from mien.runtime.agent import Agent
from mien.runtime.core import Core
from mien.runtime.owner import Owner
from mien.store import fetch


def check_owner(core: Core, owner: Owner) -> Owner:
    """The same owner, with its state as a path that a save can hold."""
    core.require(owner.entity, waiting_ok=True)
    if owner.state is None:
        return owner
    chart = core.unborn.get(owner.entity)
    if chart:
        return Owner(owner.entity, chart.find(owner.state).path)
    agent = core.agent(owner.entity)
    node = agent.chart.find(owner.state)
    if node not in agent.now.members:
        raise MienError(
            f"Entity {owner.entity} is not in {node}, so nothing can last until it leaves. "
            "Spawn from that state's enter hook, or from a system that asks for its components."
        )
    return Owner(owner.entity, node.path)


def index_owner(core: Core, entity: int) -> None:
    owner = fetch(entity, Owner)
    if owner is None:
        return
    agent = core.agents.get(owner.entity)
    path = None
    lapsed = not core.alive(owner.entity)
    if owner.state is not None:
        node = agent.chart.lookup(owner.state) if agent else None
        lapsed |= not agent or node not in agent.now.members
        path = node.path if node else None
    if lapsed:
        core.agenda.doomed.append(entity)
    else:
        core.owned.setdefault(owner.entity, {})[entity] = path


def unindex_owner(core: Core, entity: int) -> None:
    owner = fetch(entity, Owner)
    if owner is not None and (owned := core.owned.get(owner.entity)):
        owned.pop(entity, None)
        if not owned:
            del core.owned[owner.entity]


def index_children(core: Core, agent: Agent) -> None:
    for name, host in agent.children.items():
        if core.alive(host):
            core.guests.setdefault(host, []).append((agent, name))


def reindex_owners(core: Core) -> None:
    core.owned = {}
    for entity in sorted(core.store.column(Owner)):
        index_owner(core, entity)
