"""The World: its queues, timers and conditions, the swap, and systems.

A transition flows one way: `triggers` reads, `chart.choice` picks, `chart.plan` says what to do,
`swap` does it, and `changes` tells whoever listens. `engine` puts those in order, and `world` is
the public face. All of them work on the data in `core`.
"""
