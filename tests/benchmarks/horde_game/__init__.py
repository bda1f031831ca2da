"""One survivors game, written three times. `level` has what all the versions share."""
