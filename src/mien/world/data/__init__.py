"""What a world holds, and questions about it. Nothing here runs a command or the game's code."""
