"""Which states, timers and declarations of a new chart stand for those of an old one."""

from model.charts import Pause, declarations


class Unclear(Exception):
    """The rules do not say what this edit does, so it is not tried."""


def targets(arrow, states):
    return {states.get(aim.node, aim.node) for aim in arrow.aims}


def untimed(arrow):
    return arrow.event, arrow.conditions


def trigger(arrow):
    return *untimed(arrow), arrow.held, "a function" if arrow.asks else arrow.after


#: What two timers may have in common, surest first, and whether several pair off in order.
LIKENESSES = [
    (lambda arrow, states: (targets(arrow, states), trigger(arrow)), True),
    (lambda arrow, states: trigger(arrow), False),
    (lambda arrow, states: (targets(arrow, states), untimed(arrow)), False),
    (lambda arrow, states: (targets(arrow, states), arrow.trigger), False),
]


class Matching:
    """`old` and `new` are all the states of one entity's machines.

    `renamed` and `removed` are as in a `Migration`.
    """

    def __init__(self, old, new, renamed, removed):
        self.old, self.new, self.removed = old, new, removed
        by_path = {node.path: node for node in new}
        paths = {node: renamed.get(node.path, node.path) for node in old}
        #: Each of these is by the old one. A declaration has a list: its parts, if it was split.
        self.states = {node: by_path[path] for node, path in paths.items() if path in by_path}
        self.arrows = {}
        for node in self.states:
            self._match_arrows(node)
        self.parts = {declared: self._parts(declared) for declared in declarations(old)}

    def holders(self, declared):
        """The old states that declared it, and are still there."""
        return [node for node in self.states if declared in node.declares]

    def sources(self, part):
        """The old declarations that a new one stands for: several, if they were merged."""
        return [declared for declared, parts in self.parts.items() if part in parts]

    def has_heir(self, declared):
        """Whether it is gone, and a declaration of its type is new."""
        new = (part for part in declarations(self.new) if not self.sources(part))
        return not self.parts[declared] and any(part.kind is declared.kind for part in new)

    def names(self, declared):
        """What a Migration calls an old declaration."""
        return {declaration_name(node, declared) for node in self.holders(declared)}

    def losses(self):
        """What a Migration has to list as removed, if all that is unmatched is in use."""
        names = {node.path for node in self.old if node not in self.states}
        for declared, parts in self.parts.items():
            names |= set() if parts else self.names(declared)
        for arrow in (a for node in self.states for a in node.arrows if a.is_timed):
            if arrow not in self.arrows and all(aim.node in self.states for aim in arrow.aims):
                names.add(timer_name(arrow))
        return names

    def _match_arrows(self, node):
        olds = [a for a in node.arrows if a.is_timed and timer_name(a) not in self.removed]
        news = [a for a in self.states[node].arrows if a.is_timed]
        for likeness, in_order in LIKENESSES:
            for old in [*olds]:
                like = likeness(old, self.states)
                if alike := [new for new in news if likeness(new, {}) == like]:
                    rivals = [other for other in olds if likeness(other, self.states) == like]
                    if not in_order and len(alike + rivals) > 2:
                        continue
                    self.arrows[old] = alike[0]
                    olds.remove(old)
                    news.remove(alike[0])

    def _parts(self, declared):
        holders = self.holders(declared)
        kept = [node for node in holders if declaration_name(node, declared) not in self.removed]
        return self._declared_in(map(self.states.get, kept), declared.key)

    def _declared_in(self, nodes, key):
        return [declared for declared in declarations(nodes) if declared.key == key]


def declaration_name(state, declared):
    return f"{state.path}.{'mien.Pause' if declared.kind is Pause else declared.kind.__name__}"


def timer_name(arrow):
    return f"{arrow.source.path} -> {', '.join(sorted(aim.node.path for aim in arrow.aims))}"
