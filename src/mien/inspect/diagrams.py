"""A machine as Mermaid or Graphviz text. Ids are made up, so any name is only ever a label."""

import html
from collections.abc import Iterator
from typing import Literal

from mien.chart.graph import Edge, Node, Target
from mien.chart.machine import Machine
from mien.errors import MienError, name_of


def diagram(machine: Machine, format: Literal["mermaid", "dot"] = "mermaid") -> str:
    """A picture of the states, their components and the transitions, as source text."""
    writers = {"mermaid": _mermaid, "dot": _dot}
    if format not in writers:
        raise MienError(f"A diagram's format is 'mermaid' or 'dot', not {format!r}.")
    return "\n".join(writers[format](machine)) + "\n"


def _details(node: Node) -> list[str]:
    """Its components, then its reactions."""
    components = []
    for slot, fresh in node.slots.items():
        name = f"fresh {slot.type.__name__}" if fresh else slot.type.__name__
        components.append(f"{slot.child}: {name}" if slot.child else name)
    lines = [", ".join(components[at : at + 3]) for at in range(0, len(components), 3)]
    return lines + [_label(edge, None) for edge in node.edges if not edge.targets]


def _label(edge: Edge, target: Target | None) -> str:
    transition = edge.transition
    words = [transition.trigger]
    if transition.buffers:
        words.append("(buffered)")
    if transition.actions:
        words.append("/ " + ", ".join(map(name_of, transition.actions)))
    if target and target.returns:
        if target.resumes:
            words.append("(resume)")
        else:
            words.append("(deep history)" if target.deep else "(history)")
    return " ".join(words)


def _first(node: Node) -> Node | None:
    if node.parallel or not node.children:
        return None
    return node.initial or node.children[0]


def _arrows(machine: Machine) -> Iterator[tuple[Edge, Node, str]]:
    for edge in machine.chart.edges:
        for target in edge.targets:
            yield edge, target.node, _label(edge, target)


def _mermaid(machine: Machine) -> Iterator[str]:
    """A flowchart: Mermaid's state diagrams cannot draw an arrow between two nested states."""

    def text(*lines: str) -> str:
        safe = (
            "".join(c if c.isalnum() or c in " ,./()_" else f"#{ord(c)};" for c in line)
            for line in lines
        )
        return '"' + "<br>".join(safe) + '"'

    def states(parent: Node, indent: str) -> Iterator[str]:
        if first := _first(parent):
            yield f"{indent}i{parent.index}@{{ shape: f-circ }} --> s{first.index}"
        for node in parent.children:
            if node.children:
                title = f"{node.name} (parallel)" if node.parallel else node.name
                yield f"{indent}subgraph s{node.index}[{text(title)}]"
                yield f"{indent}  direction TB"
                if details := _details(node):
                    yield f"{indent}  d{node.index}[{text(*details)}]:::details"
                yield from states(node, indent + "  ")
                yield f"{indent}end"
                if parent.parallel:
                    yield f"{indent}style s{node.index} stroke-dasharray: 6 4"
            elif node.state.final:
                yield f"{indent}s{node.index}((({text(node.name, *_details(node))})))"
            else:
                yield f"{indent}s{node.index}({text(node.name, *_details(node))})"

    (root,) = machine.chart.roots
    yield "flowchart TB"
    yield "  classDef details fill:none,stroke:none,font-style:italic"
    if root.edges:
        yield '  s0{{"ANY"}}'
    yield from states(root, "  ")
    for edge, target, label in _arrows(machine):
        yield f"  s{edge.source.index} -->|{text(label)}| s{target.index}"


def _dot(machine: Machine) -> Iterator[str]:
    def escaped(line: str) -> str:
        printable = "".join(c if c.isprintable() else " " for c in line)
        return html.escape(printable).replace("\\", "\\\\")

    def text(name: str, details: list[str]) -> str:
        small = "".join(f'<br/><font point-size="10">{escaped(line)}</font>' for line in details)
        return f"<<b>{escaped(name)} </b>{small}>"

    def clip(end: str, node: Node, other: Node) -> str:
        """An arrow stops at a cluster's border, unless its other end is inside."""
        is_cluster = node.children and node.parent
        outside = node is not other and not node.contains(other)
        return f" {end}=cluster{node.index}" if is_cluster and outside else ""

    def states(parent: Node, indent: str) -> Iterator[str]:
        # Arrows cannot end on a cluster, so each has a point: its start, if it has one.
        point = f"s{parent.index}" if parent.parent else "start"
        first = _first(parent)
        yield f"{indent}{point} [shape=point width=0.12{'' if first else ' style=invis'}]"
        for node in parent.children:
            if node.children:
                title = f"{node.name} (parallel)" if node.parallel else node.name
                style = "rounded,dashed" if parent.parallel else "rounded"
                yield f"{indent}subgraph cluster{node.index} {{"
                yield f'{indent}  label={text(title, _details(node))} style="{style}"'
                yield from states(node, indent + "  ")
                yield f"{indent}}}"
            else:
                border = " peripheries=2" if node.state.final else ""
                yield f"{indent}s{node.index} [label={text(node.name, _details(node))}{border}]"
        if first:
            yield f"{indent}{point} -> s{first.index} [{clip('lhead', first, parent).strip()}]"

    (root,) = machine.chart.roots
    yield "digraph {"
    yield f"  graph [compound=true fontname=Helvetica labelloc=t label={text(machine.name, [])}]"
    yield '  node [shape=box style="rounded,filled" fillcolor="#eef3fb" fontname=Helvetica]'
    yield "  edge [fontname=Helvetica fontsize=10]"
    if root.edges:
        yield '  s0 [label="ANY" shape=hexagon style=dashed]'
    yield from states(root, "  ")
    for edge, target, label in _arrows(machine):
        ends = clip("ltail", edge.source, target) + clip("lhead", target, edge.source)
        yield f"  s{edge.source.index} -> s{target.index} [label=< {escaped(label)} >{ends}]"
    yield "}"
