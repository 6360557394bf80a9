"""Audits ladders and tournaments, and disqualifies bots from them."""
