"""How much a ladder plays: the length of its rated matches, and whether it has learnt enough to rest."""

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from arena.ranking.match_length import best_deals
from arena.ranking.rating import SETTLED_AFTER, SETTLED_SIGMA
from arena.service.ladders.entries import PLAYING, by_margins
from arena.service.settings import Settings
from arena.store.bots import Bot, Entry, Ladder, LadderState
from arena_sdk.president import Rules

# A ladder's first matches stay short, so that there is soon something to see, and its bots' speed is known.
SHORT_AT_FIRST = 6


def chooses_deals(ladder: Ladder) -> bool:
    """Order alone learns little more from a longer match."""
    return ladder.auto_deals and by_margins(ladder)


def rated_deals(ladder: Ladder) -> int:
    """The deals in each leg of its next rated match."""
    if not chooses_deals(ladder) or ladder.deal_ms is None or ladder.matches < SHORT_AT_FIRST:
        return ladder.deals
    return best_deals(Rules.from_stored(ladder.rules), ladder.mirror, ladder.deal_ms)


def unsettled() -> ColumnElement[bool]:
    """Of active entries, those that keep their ladder awake. One that is not listed has yet to take its bot's place."""
    return ~Entry.listed | ((Entry.sigma > SETTLED_SIGMA) & (Entry.matches < SETTLED_AFTER))


def may_rest(settings: Settings, ladder: Ladder) -> bool:
    return settings.ladder.rest_when_settled and ladder.state == LadderState.OPEN


def is_resting(session: Session, settings: Settings, ladder: Ladder) -> bool:
    playing = exists().where(PLAYING, Entry.ladder_id == ladder.id, Entry.bot_id == Bot.id, ~Bot.house)
    return may_rest(settings, ladder) and bool(session.scalar(select(playing & ~playing.where(unsettled()))))
