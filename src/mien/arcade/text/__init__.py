"""Text: fonts, lines of glyphs, and the glyphs' pictures."""
