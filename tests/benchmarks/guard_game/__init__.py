"""One game, written twice. `level` has what both versions share."""
