"""The rule that both a save and a load must keep: components match states."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from mien.chart.configuration import Configuration
from mien.runtime.agent import Agent


def misplaced_components(
    agents: Iterable[Agent], columns: Mapping[type, Mapping[int, Any]], alive: Collection[int]
) -> list[str]:
    groups: dict[Configuration, list[Agent]] = {}
    for agent in agents:
        groups.setdefault(agent.now, []).append(agent)
    problems = []
    for now, group in groups.items():
        own = {agent.entity for agent in group}
        for (child, cls), slots in group[0].chart.declared.items():
            hosts = (
                {a.children[child] for a in group if a.children[child] in alive} if child else own
            )
            holders = columns.get(cls, {}).keys()
            if live := now.live.get((child, cls)):
                if not holders >= hosts:
                    problems.append(f"entity {min(hosts - holders)} lacks its {live}.")
            elif not holders.isdisjoint(hosts):
                problems.append(f"entity {min(hosts & holders)} has a {slots[0]}, which is parked.")
    return problems
