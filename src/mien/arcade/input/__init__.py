"""Keys, the mouse and gamepads, turned into a world's `Input`."""
