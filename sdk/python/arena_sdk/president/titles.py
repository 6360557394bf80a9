"""The title of each place."""

# From the outside in: the fewest players that have the pair, then its upper and lower title.
_PAIRS = ((3, "President", "Scum"), (4, "Vice-President", "High-Scum"), (6, "Secretary", "Clerk"))


def title(place: int, players: int) -> str:
    """The title of a place, which counts from 0 for President."""
    if not 0 <= place < players:
        raise ValueError(f"a table of {players} has no place {place}")
    for depth, (fewest, upper, lower) in enumerate(_PAIRS):
        if players >= fewest and depth in (place, players - 1 - place):
            return upper if depth == place else lower
    return "Citizen"
