"""What the commands and the site say about a final."""

from collections.abc import Sequence
from itertools import groupby

from arena.records.text import counted
from arena.service.views import FinalView, Standing


def chance_text(chance: float) -> str:
    """Nothing is certain, so it never says 0% or 100%."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def too_close_text(standings: Sequence[Standing]) -> str | None:
    runs = [list(rows) for close, rows in groupby(standings, key=lambda row: row.too_close_to_next) if close]
    places = [f"{run[0].rank} {'to' if run[1:] else 'and'} {run[-1].rank + 1}" for run in runs]
    return f"Too close to call: places {', places '.join(places)}." if places else None


def time_left_text(final: FinalView, workers: int) -> str:
    minutes = max(0, final.most_matches - final.played) * final.match_seconds / max(1, workers) / 60
    if minutes < 90:
        return f"about {counted(max(1, round(minutes)), 'minute')}"
    return f"about {counted(round(minutes / 60), 'hour')}"
