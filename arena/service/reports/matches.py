"""Finished matches and their replays."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Select, exists, func, select
from sqlalchemy.orm import Session, aliased, joinedload, selectinload

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.records.match import Note, PrivateLog
from arena.records.replay import Fault, Verdict
from arena.records.replay_file import SUFFIX
from arena.service.access import STRANGER, Actor
from arena.service.bots.house import opponent_name
from arena.service.bots.versions import find_bot, find_version
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.views import MatchFilter, MatchView, Page
from arena.service.visibility import hides_cards, known_matches, visible_cards, visible_matches, visible_timing
from arena.store.base import LARGEST_ID
from arena.store.bots import Version
from arena.store.matches import Match, Purpose, SeatResult, StoredLog, StoredReplay

MOST_IN_A_ZIP = 100

_LARGEST_ZIP = 20 * 1024 * 1024
_PURPOSES = [purpose.value for purpose in Purpose if purpose not in (Purpose.BUILD, Purpose.REVIEW)]
_WHOLE = (
    joinedload(Match.ladder),
    selectinload(Match.seats).options(
        joinedload(SeatResult.bot), joinedload(SeatResult.version).load_only(Version.number)
    ),
)


def list_matches(
    home: Home, chosen: MatchFilter, before: int | None = None, limit: int = 50, actor: Actor = STRANGER
) -> Page[MatchView]:
    """Newest first. The page's cursor is the next `before`."""
    with home.db.read() as session:
        ids = list(session.scalars(_newest_ids(session, chosen, before, actor).limit(limit + 1)))
        matches = session.scalars(select(Match).where(Match.id.in_(ids[:limit])).options(*_WHOLE))
        held = _held(session, ids) if actor.staff else set()
        untimed = untimed_matches(session, ids, actor)
        views = sorted((_view(match, actor, held, untimed) for match in matches), key=lambda view: -view.id)
        return Page(items=views, next=ids[limit - 1] if len(ids) > limit else None)


def get_match(home: Home, match_id: int, actor: Actor = STRANGER) -> MatchView:
    with home.db.read() as session:
        return _view(
            _find(session, match_id, actor),
            actor,
            _held(session, [match_id]),
            untimed_matches(session, [match_id], actor),
        )


def replay_data(home: Home, match_id: int, actor: Actor = STRANGER) -> bytes:
    """The replay's file, for `arena.records.replay_file.decode`."""
    with home.db.read() as session:
        if hides_cards(_find(session, match_id, actor), actor):
            raise NotAllowedError(f"The cards of match {match_id} will be dealt again, so it is not public yet.")
        if (stored := session.get(StoredReplay, match_id)) is None:
            raise NotFoundError(f"The replay of match {match_id} is no longer stored.")
        return stored.data


def replays_zip(home: Home, chosen: MatchFilter, actor: Actor) -> bytes:
    """The replays of the latest matches that fit, and that the actor may watch."""
    with home.db.read() as session:
        stored = exists().where(StoredReplay.match_id == Match.id)
        ids = _newest_ids(session, chosen, None, actor).where(visible_cards(actor), stored).limit(MOST_IN_A_ZIP)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for match_id in session.scalars(ids).all():
                if packed.tell() < _LARGEST_ZIP:
                    archive.writestr(replay_name(match_id), session.get_one(StoredReplay, match_id).data)
    if not archive.namelist():
        raise NotFoundError("No match that fits has a replay that you may watch.")
    return packed.getvalue()


def replay_name(match_id: int) -> str:
    return f"match-{match_id}{SUFFIX}"


def why_no_replay(home: Home, match_id: int, actor: Actor) -> str | None:
    with home.db.read() as session:
        if hides_cards(_find(session, match_id, actor), actor):
            return "These cards will be dealt again, so the replay is not public yet."
        stored = session.scalar(select(StoredReplay.match_id).where(StoredReplay.match_id == match_id))
        return "The replay is no longer stored." if stored is None else None


def own_bots(home: Home, match_id: int, actor: Actor) -> set[str]:
    """The bots in a match whose output the actor may read."""
    with home.db.read() as session:
        return {seat.bot.name for seat in _find(session, match_id, actor).seats if actor.may_read(seat.version)}


def replay_notes(home: Home, match_id: int, actor: Actor) -> dict[int, tuple[Note, ...]]:
    """The notes of those bots that are the actor's own, by their index in the replay."""
    with home.db.read() as session:
        match = _find(session, match_id, actor)
        own = [seat for seat in match.seats if actor.may_read(seat.version) and not hides_cards(match, actor)]
        return {seat.position: notes for seat in own if (notes := private_log(session, seat).notes)}


def fault_of(seat: SeatResult, actor: Actor) -> Fault | None:
    if seat.verdict is None:
        return None
    # The detail of an illegal move names cards.
    detail = "Not public yet." if hides_cards(seat.match, actor) else seat.detail or ""
    return Fault(bot=seat.position, leg=seat.fault_leg or 0, verdict=Verdict(seat.verdict), detail=detail)


def private_log(session: Session, seat: SeatResult) -> PrivateLog:
    stored = session.get(StoredLog, (seat.match_id, seat.position))
    return PrivateLog() if stored is None else PrivateLog.model_validate_json(zlib.decompress(stored.data))


def untimed_matches(session: Session, ids: Sequence[int], actor: Actor) -> set[int]:
    return set(session.scalars(select(Match.id).where(Match.id.in_(ids), ~visible_timing(actor))))


def _find(session: Session, match_id: int, actor: Actor) -> Match:
    query = select(Match).where(Match.id == match_id, visible_matches(actor)).options(*_WHOLE)
    match = session.scalar(query) if 0 < match_id <= LARGEST_ID else None
    if match is None:
        raise NotFoundError(f"There is no match {match_id}.")
    return match


def _newest_ids(session: Session, chosen: MatchFilter, before: int | None, actor: Actor) -> Select[int]:
    query, order = select(Match.id), Match.id
    if chosen.bot is not None:
        # Starting from the bot's own seats keeps this quick however many matches there are.
        query = select(SeatResult.match_id).distinct().join(Match).where(*_own_seats(session, chosen, actor))
        order = SeatResult.match_id
    elif chosen.opponent is not None or chosen.version is not None or chosen.lost:
        raise ArenaError("To choose matches by an opponent, a version or a loss, also say which bot they are about.")
    query = query.where(visible_matches(actor))
    if chosen.ladder is not None:
        query = query.where(Match.ladder_id == find_ladder(session, chosen.ladder).id)
    if chosen.tournament_id is not None:
        query = query.where(Match.tournament_id == max(0, min(chosen.tournament_id, LARGEST_ID)))
    if chosen.faulted:
        query = query.where(Match.faulted.is_(True))
    if before is not None:
        query = query.where(order < max(0, min(before, LARGEST_ID)))
    if chosen.purpose is None:
        return query.where(Match.purpose != Purpose.VALIDATION).order_by(order.desc())
    if chosen.purpose not in _PURPOSES:
        raise NotFoundError(f"A match's purpose is one of {', '.join(_PURPOSES)}, not {chosen.purpose!r}.")
    return query.where(Match.purpose == Purpose(chosen.purpose)).order_by(order.desc())


def _held(session: Session, ids: Sequence[int]) -> set[int]:
    return set(session.scalars(select(Match.id).where(Match.id.in_(ids), ~known_matches(STRANGER))))


def _own_seats(session: Session, chosen: MatchFilter, actor: Actor) -> Iterator[ColumnElement[bool]]:
    """A loss is the bot's own fault, or else fewer points than the opponent or, with none named, than the average."""
    bot, other = find_bot(session, chosen.bot or "", actor), aliased(SeatResult)
    at_the_table = (other.match_id == SeatResult.match_id,)
    yield SeatResult.bot_id == bot.id
    if chosen.version is not None:
        yield SeatResult.version_id == find_version(session, bot, chosen.version).id
    if chosen.opponent is None:
        behind = SeatResult.points < select(func.avg(other.points)).where(*at_the_table).scalar_subquery()
    else:
        rival = find_bot(session, opponent_name(session, chosen.opponent, actor), actor)
        met = exists().where(*at_the_table, other.position != SeatResult.position, other.bot_id == rival.id)
        behind = met.where(other.points > SeatResult.points)
        yield met
    if chosen.lost:
        yield SeatResult.verdict.is_not(None) | (~Match.faulted & behind)


def _view(match: Match, actor: Actor, held: set[int], untimed: set[int]) -> MatchView:
    return MatchView(
        id=match.id,
        purpose=match.purpose.value,
        ladder=match.ladder.name if match.ladder else None,
        tournament_id=match.tournament_id,
        finished_at=None if match.id in untimed else match.finished_at,
        bots=[seat.bot.name for seat in match.seats],
        versions=[seat.version.number for seat in match.seats],
        points=[seat.points for seat in match.seats],
        deals=match.deals,
        faults=[fault for seat in match.seats if (fault := fault_of(seat, actor))],
        annulled=match.annulled,
        secret=match.secret,
        held=match.id in held,
    )
