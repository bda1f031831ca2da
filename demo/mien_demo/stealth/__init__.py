"""The Moonstone: a small top-down stealth game, made with mien."""
