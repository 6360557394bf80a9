"""Readings that several commands share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from arena.cli.calling import call, every
from arena.records.errors import NotAllowedError, NotFoundError
from arena.service.actions import MOST_ON_A_PAGE
from arena.service.reports.actions import get_replay, list_matches, show_about, show_ladder, show_leaderboard
from arena.service.views import LadderView, MatchFilter, MatchView, Standing


def ladder_named(name: str | None) -> LadderView:
    """With no name, the default ladder."""
    return call(show_ladder, name or call(show_about).default_ladder)


def standings_of(ladder: str, season: bool = False) -> list[Standing]:
    # A bot that falls between two requests is on both pages.
    return list({row.bot: row for row in every(show_leaderboard, ladder, season=season)}.values())


def latest_matches(chosen: MatchFilter, last: int | None) -> list[MatchView]:
    """Oldest first."""
    limit = min(MOST_ON_A_PAGE, last or MOST_ON_A_PAGE)
    return list(islice(every(list_matches, **dict(chosen), limit=limit), last))[::-1]


def replays_of(matches: Iterable[MatchView], skipped: Counter[str]) -> Iterator[tuple[MatchView, bytes]]:
    """One request at a time, so that a server is asked no more of than by someone who watches replays.

    `skipped` counts the matches that have no replay to give, by the words for why.
    """
    for match in matches:
        try:
            yield match, call(get_replay, match.id).data
        except NotFoundError:
            skipped["whose replay is no longer stored"] += 1
        except NotAllowedError:
            # Any other refusal, as of a token that was revoked meanwhile, would be the same for all the rest.
            if not match.secret:
                raise
            skipped["whose cards are not public yet"] += 1
