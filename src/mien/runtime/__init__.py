"""Changing state: what sets a transition off, and carrying it out.

A transition flows one way. `triggers` and `conditions` find the edges that are ready,
`chart.choice` picks among them, `chart.plan` says what to do, `transition` does it, and `changes`
describes it to whoever listens. All of them work on the parts of one world, in `core`.
"""
