"""Presents a finished tournament to a room, one step at a time."""
