"""Plays an author's own bots inside the referee's process, or as its children. Nothing here confines them."""
