"""The benchmark. docs/performance.md has its command and method."""

import argparse
import platform

import bodies
import composing
import crowd
import effects
import fog
import frames
import horde
import lights
import memory
import netplay
import phases
import rollback
import scaling
import single
import sprites
import ticks
from timing import alone

import saves

PARTS = {
    "frames": frames.run,
    "horde": horde.run,
    "crowd": crowd.run,
    "scaling": scaling.run,
    "ticks": ticks.run,
    "phases": phases.run,
    "events": single.events,
    "spawning": single.spawning,
    "despawning": single.despawning,
    "attaching": composing.attaching,
    "parking": composing.parking,
    "effects": composing.effects,
    "memory": memory.run,
    "saves": saves.run,
    "rollback": rollback.run,
    "netplay": netplay.run,
    "cells": saves.cells,
    "rewind": saves.rewind,
    "sprites": sprites.run,
    "particles": effects.particles,
    "texts": effects.texts,
    "lights": lights.run,
    "fog": fog.run,
    "maps": sprites.maps,
    "physics": bodies.beside_arcade,
    "guards": bodies.guards,
}

parser = argparse.ArgumentParser(description="Measure mien beside what one would use instead.")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
parser.add_argument("--attaches", type=int, default=100_000, help="how many for `effects`")
parser.add_argument(
    "--no-peers", action="store_true", help="leave out slow libraries and rival hordes"
)
parser.add_argument("--plot", metavar="FILE", help="draw tick time against entity count")
options = parser.parse_args()
print(f"Python {platform.python_version()} on {platform.machine()}")
for name in options.only:
    print(f"\n## {name}\n", flush=True)
    alone(PARTS[name], options)
