"""Drawing a world: sprites, maps, labels and effects."""
