"""Plays an author's own Python bots inside the referee's process. Nothing here confines them."""
