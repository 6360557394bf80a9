"""Seats a client of the UEC Computer Daihinmin Competition, unchanged: `python -m arena_sdk.uecda COMMAND`."""
