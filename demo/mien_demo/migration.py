"""Quick-saves from version 1, when the demo had physics and senses of its own."""

from typing import Any

from mien import Migration


def _pair(x: float, y: float) -> dict[str, Any]:
    return {"$type": "tuple", "$value": [x, y]}


def _upgrade(save: dict[str, Any], version: int) -> None:
    """This comes before the renames, so it sees the old names."""
    live = save["components"]
    places, bodies = live["mien.Position"], live["Body"]
    for body in bodies.values():
        body["on_floor"] = body["airtime"] == 0
    for shot, flight in live.pop("Flight", {}).items():
        bodies[shot] = {"width": 8, "height": 8, **flight}
    for enemy, senses in live.get("Senses", {}).items():
        prey = _pair(places[enemy]["x"] + senses["dx"], places[enemy]["y"] + senses["dy"])
        live["Senses"][enemy] = {"last_seen": prey}

    guards = {
        e
        for it in save["behaviours"]
        if "guard" in it["machines"]
        for e in it["states"][0]["since"]
    }
    declared = (
        d for it in save["behaviours"] for d in it.get("declarations", ()) if d["type"] == "Route"
    )
    stored = (each.get(kind, {}) for each in declared for kind in ("parked", "starting"))
    for routes in (live.get("Route", {}), *stored):
        for walker, route in routes.items():
            route["speed"] = 70 if walker in guards else 60
            route["points"] = [_pair(x, places[walker]["y"]) for x in route.pop("stops")]


MIGRATION = Migration(
    version=2,
    upgrade=_upgrade,
    renamed={
        "Body": "mien.Body",
        "Gravity": "mien.Gravity",
        "Route": "mien.Patrol",
        "Senses": "mien.Target",
    },
    removed=[
        # What these held is now in their states' templates.
        *("Carried", "Cone", "Hitbox", "Pursuit", "Rising", "Solid", "Steer", "Struck", "Walk"),
        *("Body.airtime", "Hurtbox.side", "player.ground -> player.fall"),
        *(f"player.alive.mien.{part}" for part in ("Position", "Facing", "Sprite")),
        *(
            f"{state}.mien.Tint"
            for state in ("player.dash", "guard.hurt", "mortal.hurt", "armour.shielded")
        ),
    ],
)
