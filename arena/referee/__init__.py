"""Plays one match: seats, clocks and verdicts."""
