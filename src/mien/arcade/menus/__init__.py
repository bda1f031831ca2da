"""Menus in the window. A `Page` says what one has, a `Pane` lays it out, and `Menus` works it."""
