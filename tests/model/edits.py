"""Random edits to a chart, as a game's author makes them between two versions."""

from copy import deepcopy
from dataclasses import replace

from model.charts import (
    EVENTS,
    Declared,
    Node,
    Pause,
    Senses,
    add_random_arrow,
    declarations,
    in_other_regions,
    mend_endings,
    random_aims,
    random_declared,
)


def edited(random, machine):
    """A copy of a machine, with a few edits."""
    machine = deepcopy(machine)
    for node in machine.tree():
        node.former_name = node.name
    for edit in random.choices(list(EDITS), EDITS.values(), k=random.choice([0, 1, 1, 1, 2, 2, 3])):
        edit(random, machine, random.choice(machine.descendants()))
        _mend(machine)
    return machine


def add_state(random, machine, state):
    parent = random.choice([state, state.parent])
    new = Node(_new_name(random, machine), parent, hooked=random.random() < 0.7)
    parent.children.insert(random.randint(0, len(parent.children)), new)
    add_declaration(random, machine, new)


def remove_state(random, machine, state):
    if machine.children != [state]:
        state.parent.children.remove(state)


def rename_state(random, machine, state):
    state.name = _new_name(random, machine)


def move_state(random, machine, state):
    parent = random.choice([node for node in machine.tree() if node not in state.tree()])
    state.parent.children.remove(state)
    parent.children.insert(random.randint(0, len(parent.children)), state)
    state.parent = parent


def reorder_states(random, machine, state):
    random.shuffle(state.parent.children)


def change_initial(random, machine, state):
    random.choice(state.ancestors()).initial = state


def add_arrow(random, machine, state):
    add_random_arrow(random, machine, _new_name(random, machine))


def remove_arrow(random, machine, state):
    if arrow := _timed_arrow(random, machine):
        arrow.source.arrows.remove(arrow)


def copy_arrow(random, machine, state):
    if arrow := _timed_arrow(random, machine):
        twin = replace(arrow, name=_new_name(random, machine), aims=[*arrow.aims])
        arrow.source.arrows.insert(random.randint(0, len(arrow.source.arrows)), twin)
        _change_times(random, twin)


def reorder_arrows(random, machine, state):
    random.shuffle(random.choice([state, state.parent]).arrows)


def change_times(random, machine, state):
    if arrow := _timed_arrow(random, machine):
        _change_times(random, arrow)


def change_target(random, machine, state):
    if arrow := _timed_arrow(random, machine):
        arrow.aims = random_aims(random, arrow.source, machine.descendants())


def change_trigger(random, machine, state):
    if (arrow := _timed_arrow(random, machine)) and arrow.event:
        arrow.event = random.choice(EVENTS)
    elif arrow and arrow.conditions:
        arrow.conditions = [(Senses, random.randrange(3))]


def add_declaration(random, machine, state):
    _declare(state, random_declared(random, 8 * random.randrange(8)), random.random() < 0.4)


def remove_declaration(random, machine, state):
    if state.declares:
        del state.declares[random.choice([*state.declares])]


def move_declaration(random, machine, state):
    if state.declares:
        declared = random.choice([*state.declares])
        _declare(random.choice(machine.descendants()), declared, state.declares.pop(declared))


def split_declaration(random, machine, state):
    for declared, is_fresh in [*state.declares.items()]:
        _declare(state, _with_value(declared, declared.n + random.randrange(2)), is_fresh)


def merge_declarations(random, machine, state):
    for declared, is_fresh in [*state.declares.items()]:
        alike = [other for other in declarations(machine.tree()) if other.key == declared.key]
        _declare(state, random.choice(alike), is_fresh)


def change_value(random, machine, state):
    for declared in [*state.declares]:
        new = _with_value(declared, random.randrange(64))
        for node in machine.tree():
            if declared in node.declares:
                _declare(node, new, node.declares[declared])


def change_freshness(random, machine, state):
    state.declares = {declared: random.random() < 0.5 for declared in state.declares}


#: How often each edit is made. It is given a random state, which it need not use.
EDITS = {add_state: 2, remove_state: 3, rename_state: 1, move_state: 2, reorder_states: 1}
EDITS |= {change_initial: 1, add_arrow: 2, remove_arrow: 1, copy_arrow: 1, reorder_arrows: 1}
EDITS |= {change_times: 3, change_target: 1, change_trigger: 1}
EDITS |= {add_declaration: 2, remove_declaration: 2, move_declaration: 2, split_declaration: 2}
EDITS |= {merge_declarations: 3, change_value: 4, change_freshness: 1}


def _new_name(random, machine):
    return f"{machine}_{random.getrandbits(32):x}"


def _timed_arrow(random, machine):
    return random.choice(
        [a for node in machine.tree() for a in node.arrows if a.is_timed] or [None]
    )


def _change_times(random, arrow):
    if arrow.after is not None and not arrow.asks:
        arrow.after = random.randint(0, 6)
    if arrow.trigger == "condition":
        arrow.held = random.choice([None, 1, 2, 3, 4])


def _with_value(declared, n):
    return Declared(declared.kind, 0 if declared.kind is Pause else n, declared.child)


def _declare(state, declared, is_fresh):
    state.declares = {d: fresh for d, fresh in state.declares.items() if d.key != declared.key}
    state.declares[declared] = is_fresh


def _mend(machine):
    """Takes out whatever refers to a state that is no longer where it was."""
    nodes = machine.tree()
    for node in nodes:
        node.parallel = node.parallel and bool(node.children)
        node.initial = node.initial if node.initial in node.descendants() else None
        node.arrows = [a for a in node.arrows if all(aim.node in nodes for aim in a.aims)]
        for arrow in node.arrows:
            if not in_other_regions([aim.node for aim in arrow.aims]):
                del arrow.aims[1:]
            for aim in [link for first in arrow.aims for link in first.chain()]:
                if aim.default and aim.default.node not in aim.node.descendants():
                    aim.default = None
    mend_endings(machine)
