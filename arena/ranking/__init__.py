"""Rating, matchmaking, tournament formats and comparison: pure functions on results."""
