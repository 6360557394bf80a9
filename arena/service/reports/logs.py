"""What a bot printed, and its faults: for its authors and the staff alone."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, contains_eager

from arena.records.errors import NotFoundError
from arena.records.match import PrivateLog
from arena.service.access import Actor
from arena.service.bots.versions import find_bot, find_version
from arena.service.home import Home
from arena.service.reports.matches import fault_of, private_log, untimed_matches
from arena.service.views import BotLogs, MatchLog
from arena.service.visibility import hides_cards, known_matches, visible_matches
from arena.store.base import LARGEST_ID
from arena.store.matches import Match, SeatResult

# Every fault is listed, but the output of hundreds would make a report of many megabytes.
_FAULTS_WITH_OUTPUT = 20


def bot_logs(
    home: Home, actor: Actor, name: str, number: int | None = None, match: int | None = None, latest: int = 1
) -> BotLogs:
    """One version's faults and its `latest` other matches; by default the last that the actor may read.

    `match` picks just one.
    """
    with home.db.read() as session:
        bot = find_bot(session, name, actor)
        readable = [each for each in bot.versions if actor.may_read(each)]
        actor.require_reading((readable or bot.versions)[-1], "see a bot's output")
        own = (
            select(SeatResult).join(Match).options(contains_eager(SeatResult.match)).where(SeatResult.bot_id == bot.id)
        )
        own = own.where(known_matches(actor))
        if match is None:
            version = readable[-1] if number is None else find_version(session, bot, number)
        else:
            own = own.where(SeatResult.match_id == max(0, min(match, LARGEST_ID)))
            seats = session.scalars(own).all()
            if (seat := max(seats, key=lambda each: each.version in readable, default=None)) is None:
                raise NotFoundError(f"{bot.name} did not play in match {match}.")
            version = seat.version
        actor.require_reading(version, "see that version's output")
        own = own.where(SeatResult.version_id == version.id).order_by(SeatResult.match_id.desc())
        faults = session.scalars(own.where(SeatResult.verdict.is_not(None))).all()
        others = session.scalars(own.where(SeatResult.verdict.is_(None)).limit(latest)).all()
        return BotLogs(
            bot=bot.name,
            version=version.number,
            failure=version.failure,
            build_log="".join(f"Arena warning: {each}\n" for each in version.warnings) + version.build_log,
            faults=[_log(session, seat, actor, age < _FAULTS_WITH_OUTPUT) for age, seat in enumerate(faults)][::-1],
            matches=[_log(session, seat, actor, with_output=True) for seat in reversed(others)],
        )


def _log(session: Session, seat: SeatResult, actor: Actor, with_output: bool) -> MatchLog:
    # A bot can print its hand, so its output is as secret as the cards.
    log = private_log(session, seat) if with_output and not hides_cards(seat.match, actor) else PrivateLog()
    return MatchLog(
        match=seat.match_id,
        purpose=seat.match.purpose.value,
        finished_at=None if untimed_matches(session, [seat.match_id], actor) else seat.match.finished_at,
        fault=fault_of(seat, actor),
        output=list(log.output),
        notes=list(log.notes),
        viewable=bool(session.scalar(select(exists().where(Match.id == seat.match_id, visible_matches(actor))))),
    )
