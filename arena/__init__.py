"""President Arena: a tournament platform for bots that play President."""
