"""A small platform game in which everything that behaves is a mien machine.

Start with `guard.py`. Each character's file has its components, its machine and its systems.
Only `window` imports arcade.
"""
