"""Chooses the public replays that matter most, for an archive that cannot hold them all."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

from sqlalchemy import ColumnElement, exists, select

from arena.service.access import STRANGER
from arena.service.home import Home
from arena.service.ladders.ladders import ladder_names
from arena.service.reports.leaderboard import leaderboard
from arena.service.tournaments.reports import list_tournaments, tournament_report
from arena.service.tournaments.views import RoundView, TournamentReport
from arena.service.visibility import visible_cards
from arena.store.bots import Bot, Ladder
from arena.store.matches import Match, Purpose, SeatResult, StoredReplay

_HAS_REPLAY = exists().where(StoredReplay.match_id == Match.id)


def highlights(home: Home, most: int, wanted: Iterable[int] = ()) -> Iterator[int]:
    """Matches' ids, each once: the knockouts' finals, `wanted`, and then one from each tournament and ladder in turn.

    At least `most` of them have a replay, if the arena has so many. The caller checks each for itself.
    """
    reports = [tournament_report(home, each.name, STRANGER) for each in list_tournaments(home, STRANGER)]
    finals = [_matches_of(each.bracket[-1]) for each in reports if each.format == "knockout" and each.bracket]
    contests = [_of_tournament(home, each, most) for each in reports]
    contests += [_of_ladder(home, name, most) for name in ladder_names(home)]
    seen: set[int | None] = {None}
    for match_id in chain(*zip_longest(*finals), wanted, chain.from_iterable(zip_longest(*contests))):
        if match_id not in seen:
            seen.add(match_id)
            yield match_id


def _of_tournament(home: Home, report: TournamentReport, most: int) -> Iterator[int]:
    if report.format == "knockout":
        return chain.from_iterable(map(_matches_of, reversed(report.bracket)))
    bots = [row.stored_as for row in report.standings if row.stored_as and row.rank]
    return _best_bots_first(
        home, (Match.tournament_id == report.id) & (Match.purpose == Purpose.TOURNAMENT), bots, most
    )


def _of_ladder(home: Home, name: str, most: int) -> Iterator[int]:
    ladder_id = select(Ladder.id).where(Ladder.name == name).scalar_subquery()
    rated = (Match.ladder_id == ladder_id) & (Match.purpose == Purpose.LADDER) & ~Match.annulled
    return _best_bots_first(home, rated, [row.bot for row in leaderboard(home, name, 0, most).items], most)


def _matches_of(played: RoundView) -> list[int]:
    return [match_id for table in played.tables for match_id in table.matches]


def _best_bots_first(home: Home, among: ColumnElement[bool], bots: list[str], most: int) -> Iterator[int]:
    """The last match of each bot, and then the newest of all."""
    chosen = among, _HAS_REPLAY, visible_cards(STRANGER)
    seats = select(SeatResult.match_id).join(Match).where(*chosen).order_by(SeatResult.match_id.desc()).limit(1)
    bot_ids = (select(Bot.id).where(Bot.name == name).scalar_subquery() for name in bots)
    last_matches = (seats.where(SeatResult.bot_id == bot_id) for bot_id in bot_ids)
    newest = select(Match.id).where(*chosen).order_by(Match.id.desc()).limit(most)
    for query in chain(last_matches, [newest]):
        with home.db.read() as session:
            found = session.scalars(query).all()
        yield from found
