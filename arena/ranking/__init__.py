"""Rating, matchmaking, tournament formats and comparison: pure functions on results."""

import warnings

# A docstring in the trueskill package has a stray backslash, which Python 3.12 and later report as they compile it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*trueskill")
