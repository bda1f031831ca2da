"""Text. `layout` says where each glyph goes, and `glyphs` makes its picture. Neither needs GL."""
