"""Playing a world's sounds and music."""
