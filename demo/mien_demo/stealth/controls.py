"""The keys and buttons."""

CONTROLS = {
    "left": ["a", "left", "pad leftstick left", "pad dpad left"],
    "right": ["d", "right", "pad leftstick right", "pad dpad right"],
    "up": ["w", "up", "pad leftstick up", "pad dpad up"],
    "down": ["s", "down", "pad leftstick down", "pad dpad down"],
    "confirm": ["enter", "e", "pad a"],
    "smoke": ["space", "pad x"],
    "pause": ["escape", "p", "pad start"],
}
