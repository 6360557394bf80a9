"""Looks for copies and collusion in sources and replays. It knows no database; docs/cheating.md has the methods."""
