"""Seats a program in any language that reads and writes JSON lines: `python -m arena_sdk.bridge COMMAND`."""
