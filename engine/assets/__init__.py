"""A game's own files: where they are, and what its pictures and fonts hold."""
