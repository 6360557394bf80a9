"""Turns matches into the states that the viewer draws."""
