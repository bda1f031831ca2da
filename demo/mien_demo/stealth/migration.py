"""Saves from version 1. Its lines were Texts in numbered steps, and its powers had Steers."""

from mien import Migration

STEPS = {"intro": ["hush", "theft", "key", "tips", "deal"], "uproar": ["quake", "shout", "plan"]}
RENAMED = {
    f"{scene}.step {number}": f"{scene}.{name}"
    for scene, names in STEPS.items()
    for number, name in enumerate(names, 1)
}
REMOVED = [
    *(f"{step}.mien.Text" for step in RENAMED),
    *(f"{step}.mien.Steer" for step in ("poison.step 1", "poison.step 2", "haste.step 1")),
]
MIGRATION = Migration(version=2, renamed=RENAMED, removed=REMOVED)
