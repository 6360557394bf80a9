"""Feeds a local bot what a seat was sent in a replay, for `arena debug`."""
