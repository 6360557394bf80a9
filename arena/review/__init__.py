"""Estimates what each of a bot's decisions cost. It knows no database; docs/improving.md has the method."""
