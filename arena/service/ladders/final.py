"""A season's final: when it begins, who plays next, its order, and when it ends."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from random import Random

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from arena.ranking.final import NEW_RATING, Result, fit_ratings, most_matches, place_in_doubt
from arena.ranking.luck import match_scale
from arena.ranking.match_length import match_seconds
from arena.ranking.rating import Rating
from arena.service.home import Home
from arena.service.kept_requests import UPLOADS, waiting
from arena.service.ladders.entries import RANK_ORDER, RANKED, end_holds, last_match_id, set_state
from arena.service.ladders.finalists import Selection
from arena.service.ladders.pace import rated_deals
from arena.service.views import FinalView
from arena.store.bots import Bot, Entry, EntryState, Ladder, LadderState
from arena.store.finals import Final, Finalist
from arena.store.jobs import PENDING, Job
from arena.store.matches import Match, Purpose, SeatResult
from arena_sdk.president import Rules


@dataclass(frozen=True)
class Contestant:
    """A finalist that has a rank, and its share of the final's matches."""

    entry_id: int
    bot_id: int
    version_id: int
    benched: bool
    matches: int
    """Those that were played to the end, and those that its own fault cut short."""
    faults: int


class FinalSoFar:
    """A final that has begun, as it is in this transaction."""

    def __init__(self, session: Session, ladder: Ladder, final: Final) -> None:
        self._session = session
        self._ladder = ladder
        self.counted: ColumnElement[bool] = (
            (Match.ladder_id == ladder.id) & (Match.id > final.after_match) & (Match.purpose == Purpose.LADDER)
        ) & ~Match.annulled
        """The condition that a match is one of the final's."""

    @cached_property
    def contestants(self) -> list[Contestant]:
        """In the season's order."""
        played = (
            select(SeatResult.version_id, func.count(), func.count(SeatResult.verdict))
            .join_from(Match, SeatResult)
            .where(self.counted, ~Match.faulted | SeatResult.verdict.is_not(None))
            .group_by(SeatResult.version_id)
        )
        counts = {version_id: (matches, faults) for version_id, matches, faults in self._session.execute(played)}
        entries = select(Entry.id, Entry.bot_id, Entry.version_id, Entry.state).where(_in_final(self._ladder), RANKED)
        return [
            Contestant(entry_id, bot_id, version_id, state != EntryState.ACTIVE, *counts.get(version_id, (0, 0)))
            for entry_id, bot_id, version_id, state in self._session.execute(entries.order_by(*RANK_ORDER))
        ]

    @cached_property
    def played(self) -> int:
        """The matches that were played to the end."""
        return self._session.scalar(select(func.count(Match.id)).where(self.counted, ~Match.faulted)) or 0

    @cached_property
    def most_matches(self) -> int:
        finalists = self._session.scalar(select(func.count()).where(Finalist.ladder_id == self._ladder.id)) or 0
        return most_matches(finalists, self._ladder.rules["players"], self._ladder.min_matches)

    @cached_property
    def ranked(self) -> list[tuple[Contestant, Rating]]:
        """Best first. Only an exact tie goes by the season."""
        ratings = fit_ratings(self._results())
        rated = [(each, ratings.get(each.version_id, NEW_RATING)) for each in self.contestants]
        return sorted(rated, key=lambda pair: (not self.can_win(pair[0]), not pair[0].matches, -pair[1].mu))

    def can_win(self, contestant: Contestant) -> bool:
        """A bot that was benched before it had played the minimum comes after all the others."""
        return not contestant.benched or contestant.matches >= self._ladder.min_matches

    def is_over(self) -> bool:
        return not self._short_of_matches() and not self._in_doubt(pending=0)

    def next_table(self, rng: Random, without: Collection[int]) -> list[int]:
        """The entries that should play now, other than those in `without`. It may be short, or empty."""
        jobs = select(Job.seats).where(_pending(self._ladder))
        tables = self._session.scalars(jobs).all()
        if not self._short_of_matches():
            wanted = self._in_doubt(len(tables))
            if wanted and wanted[0].entry_id in without:
                return []
        else:
            playing = Counter(entry_id for seats in tables for _, entry_id in seats)
            due = {each: each.matches + playing[each.entry_id] for each in self._able() if each.entry_id not in without}
            if all(matches >= self._ladder.min_matches for matches in due.values()):
                return []
            wanted = sorted(due, key=lambda each: (due[each], rng.random()))
        return [each.entry_id for each in wanted if each.entry_id not in without][: self._ladder.rules["players"]]

    def _able(self) -> list[Contestant]:
        """Whatever the bench's settings, a bot that always has a fault must not keep the others from finishing."""
        return [each for each in self.contestants if not each.benched and each.faults < self._ladder.min_matches]

    def _short_of_matches(self) -> bool:
        return any(each.matches < self._ladder.min_matches for each in self._able())

    def _in_doubt(self, pending: int) -> list[Contestant]:
        if self.played + pending >= self.most_matches:
            return []
        able = set(self._able())
        ranked = [(each, rating) for each, rating in self.ranked if each in able]
        return [ranked[place][0] for place in place_in_doubt([rating for _, rating in ranked])]

    def _results(self) -> list[Result]:
        seats = (SeatResult.version_id, SeatResult.points, SeatResult.verdict)
        rows = self._session.connection().execute(
            select(Match.id, Match.deals, Match.leg_deals, Match.mirror, *seats)
            .join_from(Match, SeatResult)
            .where(self.counted)
            .order_by(Match.id, SeatResult.position)
        )
        rules, scales, results = Rules.from_stored(self._ladder.rules), {}, []
        for (_, deals, leg_deals, mirror), table in groupby(rows.all(), key=itemgetter(0, 1, 2, 3)):
            players, points, verdicts = zip(*(seat[4:] for seat in table), strict=True)
            if (leg_deals, mirror) not in scales:
                scales[leg_deals, mirror] = match_scale(rules, leg_deals, mirror)
            faulted = next((player for player, verdict in zip(players, verdicts, strict=True) if verdict), None)
            a_deal = tuple([own / (deals or 1) for own in points])
            results.append(Result(players, a_deal, scales[leg_deals, mirror], faulted))
        return results


def final_of(session: Session, ladder: Ladder) -> FinalSoFar | None:
    """None until it begins, and for a ladder that was closed without one."""
    final = session.get(Final, ladder.id) if ladder.state != LadderState.OPEN else None
    return FinalSoFar(session, ladder, final) if final else None


def final_view(session: Session, ladder: Ladder) -> FinalView | None:
    if final := final_of(session, ladder):
        finalists, played, most = len(final.contestants), final.played, final.most_matches
    elif ladder.state == LadderState.CLOSING and ladder.min_matches:
        finalists, played = len(Selection(session, ladder, hopeful=True).bots), 0
        most = most_matches(finalists, ladder.rules["players"], ladder.min_matches)
    else:
        return None
    seconds = match_seconds(Rules.from_stored(ladder.rules), rated_deals(ladder), ladder.mirror, ladder.deal_ms)
    return FinalView(
        begun=bool(final), bots=finalists, played=played, most_matches=most, match_seconds=round(seconds, 1)
    )


def best_first(session: Session, ladder: Ladder, *, all_bots: bool, hopeful: bool = False) -> list[Bot]:
    """A ladder's bots for a tournament: one for each owner, or all. A final that is over comes before the season."""
    selection = Selection(session, ladder, hopeful=hopeful)
    bots = selection.candidates if all_bots else selection.bots
    if ladder.state == LadderState.CLOSED and (final := final_of(session, ladder)):
        ranks = {contestant.bot_id: rank for rank, (contestant, _) in enumerate(final.ranked)}
        bots.sort(key=lambda bot: ranks.get(bot.id, len(ranks)))
    return bots


def upload_times(home: Home) -> list[datetime]:
    """When each upload arrived that the server has yet to store."""
    return [each.asked_at for each in waiting(home.path / UPLOADS)]


def advance_closing(session: Session, ladder: Ladder, unstored: Collection[datetime]) -> None:
    """Begin a closing ladder's final, or freeze its standings, if either is due. `unstored` are `upload_times`."""
    newest, validating = session.execute(
        select(func.max(Entry.id), func.count().filter(Entry.state == EntryState.VALIDATING)).where(
            Entry.ladder_id == ladder.id, Entry.bot_id == Bot.id, ~Bot.house
        )
    ).one()
    if validating or ladder.rebuilds_due or any(moment < (ladder.locked_at or moment) for moment in unstored):
        return
    playing, final = session.scalar(select(exists().where(_pending(ladder)))), session.get(Final, ladder.id)
    if final is None and ladder.min_matches and newest and not playing:
        session.add(final := Final(ladder_id=ladder.id, after_match=last_match_id(session), newest_entry=0))
    if final and final.newest_entry < newest:
        final.newest_entry = newest
        _admit_finalists(session, ladder)
    if not playing and (final is None or FinalSoFar(session, ladder, final).is_over()):
        end_holds(session, ladder)
        ladder.state = LadderState.CLOSED


def _admit_finalists(session: Session, ladder: Ladder) -> None:
    # An owner's best bot is picked while older versions still hold their ranks, so a late upload costs it nothing.
    new = {bot.id for bot in Selection(session, ladder).bots}
    new -= set(session.scalars(select(Finalist.bot_id).where(Finalist.ladder_id == ladder.id)))
    session.add_all(Finalist(ladder_id=ladder.id, bot_id=bot_id) for bot_id in new)
    end_holds(session, ladder)
    forgiven = last_match_id(session)
    for entry in session.scalars(select(Entry).where(_in_final(ladder), RANKED)).all():
        if entry.bot_id in new:
            entry.forgiven_until = forgiven
            if entry.state == EntryState.BENCHED:
                set_state(entry, EntryState.ACTIVE)


def _in_final(ladder: Ladder) -> ColumnElement[bool]:
    finalists = select(Finalist.bot_id).where(Finalist.ladder_id == ladder.id)
    return (Entry.ladder_id == ladder.id) & Entry.bot_id.in_(finalists)


def _pending(ladder: Ladder) -> ColumnElement[bool]:
    return PENDING & (Job.purpose == Purpose.LADDER) & (Job.ladder_id == ladder.id)
