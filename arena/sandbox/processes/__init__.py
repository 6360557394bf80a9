"""Runs an author's own bots as plain processes, with no isolation."""
