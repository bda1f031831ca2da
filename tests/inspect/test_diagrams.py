import html
import re
import subprocess
from xml.etree import ElementTree

from machine_needs import need
from mien import ANY, Machine, State, fresh
from mien.inspect import diagram
from mien_demo.boss import boss
from parts import Go, Hit, Swing, Walk, near

ODD = ['say "hi"', "a --> b", "<b>&amp;</b>", "end", "x;y|z#1", "back\\N", "{}[]()", "%%é`*_"]


def odd_machine():
    states = [State(name) for name in ODD]
    outer = State('"outer"', children=states)
    return Machine("m}", states=[outer], transitions=[ANY.to(states[1]).on(Go)])


def rendered_texts(machine):
    need("dot")
    source = diagram(machine, "dot").encode()
    svg = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    assert svg.stderr == b""
    texts = ElementTree.fromstring(svg.stdout).iter("{http://www.w3.org/2000/svg}text")
    return [text.text.strip() for text in texts]


def test_mermaid_has_nesting_components_and_labelled_edges():
    a, b = State("a", Walk()), State("b", fresh(Swing()))
    outer, out = State("outer", children=[a, b]), State("out")
    ways = [a.to(b).when(near), outer.to(out).on(Hit), out.to(outer.resume()).after(1)]
    assert diagram(Machine("m", states=[outer, out], transitions=ways)).splitlines()[2:] == [
        "  i0@{ shape: f-circ } --> s1",
        '  subgraph s1["outer"]',
        "    direction TB",
        "    i1@{ shape: f-circ } --> s2",
        '    s2("a<br>Walk")',
        '    s3("b<br>fresh Swing")',
        "  end",
        '  s4("out")',
        '  s2 -->|"when near"| s3',
        '  s1 -->|"on Hit"| s4',
        '  s4 -->|"after 1s (resume)"| s1',
    ]


def test_odd_names_are_only_entities_and_letters_in_mermaid():
    labels = re.findall(r's\d+\("(.*)"\)', diagram(odd_machine()))
    assert [html.unescape(label.replace("#", "&#")) for label in labels] == ODD
    assert not set('"<>|{}[]`%*\\').intersection("".join(labels))


def test_graphviz_draws_odd_names_as_they_are():
    assert set(rendered_texts(odd_machine())) >= {*ODD, '"outer"', "m}"}


def test_graphviz_draws_the_boss():
    texts = rendered_texts(boss)
    assert {"fighting (parallel)", "Clip, Chase", "after 0.8s (resume)"} <= set(texts)
