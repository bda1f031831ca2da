"""The rule that both a save and a load must keep: components match states."""

from mien.chart.configuration import Configuration
from mien.machines import MachineState
from mien.world import Contents


def misplaced_components(contents: Contents) -> list[str]:
    groups: dict[Configuration, list[MachineState]] = {}
    for state in contents.states.values():
        groups.setdefault(state.configuration, []).append(state)
    problems = []
    for configuration, group in groups.items():
        own: set[int] = {state.entity for state in group}
        for (child, cls), slots in group[0].chart.declared.items():
            hosts = contents.entities & {s.children[child] for s in group} if child else own
            holders = contents.columns.get(cls, {}).keys()
            if live := configuration.live.get((child, cls)):
                if not holders >= hosts:
                    problems.append(f"entity {min(hosts - holders)} lacks its {live}.")
            elif not (slots[0].covers_own or holders.isdisjoint(hosts)):
                problems.append(f"entity {min(hosts & holders)} has a {slots[0]}, which is parked.")
    return problems


def contested_hosts(contents: Contents) -> list[str]:
    """Where two machines declare one type on an entity, such as its own machine and its owner's."""
    states, problems = contents.states, []
    taken: set[tuple[int, type]] = set()
    for state in states.values():
        if not state.children:
            continue
        for child, cls in state.chart.declared:
            if child and (host := state.children[child]) in contents.entities:
                own = host in states and (None, cls) in states[host].chart.declared
                if own or (host, cls) in taken:
                    problems.append(f"two machines put a {cls.__name__} on entity {host}.")
                taken.add((host, cls))
    return problems
