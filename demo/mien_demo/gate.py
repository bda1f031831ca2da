"""A gate that opens and shuts by the clock."""

from mien import Machine, State
from mien.physics import Body, Solid
from mien.scene import MapObject, Position, Sprite, Tint

shut = State("shut", Body(40, 192), Solid(), Sprite("gate", layer=-1))
wide, warning = State("open"), State("closing", Tint(255, 140, 110))
raised = State("raised", Sprite("gate", layer=-1, offset=(0, 160)), children=[wide, warning])

gate = Machine(
    "gate",
    states=[shut, raised],
    transitions=[
        shut.to(raised).after(2.5),
        wide.to(warning).after(1),
        warning.to(shut).after(0.6),
    ],
)


def make_gate(at: MapObject) -> list[object]:
    return [Position(at.x, at.y), gate.using(start=at.properties.get("start"))]
