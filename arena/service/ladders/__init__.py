"""Ladders, their deadlines, and the entries that play on them."""
