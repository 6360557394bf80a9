"""Picks one bot for each owner, for a ladder's final or for a tournament of its bots."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.ladders.entries import RANK_ORDER, RANKED, SEATED
from arena.store.bots import Author, Bot, Entry, EntryState, Ladder
from arena.store.finals import ChosenBot, Finalist


def season_order(session: Session, ladder: Ladder) -> Sequence[Bot]:
    listed = select(Bot).join(Entry, Entry.bot_id == Bot.id).where(Entry.ladder_id == ladder.id, RANKED)
    return session.scalars(listed.order_by(*RANK_ORDER)).all()


class Selection:
    """Each owner's chosen bot, or else their highest one that is not benched.

    A team's bot is also the one bot of each of its authors. With `hopeful`, bots that are being validated count too.
    """

    def __init__(self, session: Session, ladder: Ladder, *, hopeful: bool = False) -> None:
        self._session = session
        self._here = Entry.ladder_id == ladder.id
        waiting = self._in_state(EntryState.VALIDATING) if hopeful else []
        self.candidates = list(dict.fromkeys([*season_order(session, ladder), *waiting]))
        self.chosen = set(session.scalars(select(Bot).join(ChosenBot).where(ChosenBot.ladder_id == ladder.id)))
        self._authors = self._current_authors()
        # A finalist keeps its owner's place even if it is disqualified, so that cheating earns no second try.
        self._picked = list(session.scalars(select(Bot).join(Finalist).where(Finalist.ladder_id == ladder.id)))
        self._pick()

    @property
    def bots(self) -> list[Bot]:
        """In the season's order."""
        picked = set(self._picked)
        return [bot for bot in self.candidates if bot in picked]

    def in_place_of(self, bot: Bot) -> Bot:
        """The bot that has the place of this candidate's owner, which may be the candidate itself."""
        if bot in self._picked:
            return bot
        return min(
            self._picked, key=lambda other: (_owner(other) != _owner(bot), not self._people(other) & self._people(bot))
        )

    def _pick(self) -> None:
        benched = set(self._in_state(EntryState.BENCHED))
        owners, favourites = set(map(_owner, self._picked)), []
        for bot in sorted(self.candidates, key=lambda bot: (bot not in self.chosen, bot in benched)):
            if _owner(bot) not in owners:
                owners.add(_owner(bot))
                favourites.append(bot)
        placed = set[int]().union(*map(self._people, self._picked))
        # Teams go first, so that a member's own bot cannot cost the others their place.
        for bot in sorted(favourites, key=lambda bot: -len(self._people(bot))):
            people = self._people(bot)
            if not people or people - placed:
                self._picked.append(bot)
                placed |= people

    def _people(self, bot: Bot) -> set[int]:
        return {bot.person_id} if bot.person_id else self._authors[bot.id]

    def _current_authors(self) -> defaultdict[int, set[int]]:
        current = select(Entry.bot_id, Author.person_id).join(Author, Author.version_id == Entry.version_id)
        authors = defaultdict[int, set[int]](set)
        for bot_id, person_id in self._session.execute(
            current.where(self._here, Entry.state.in_((*SEATED, EntryState.VALIDATING)))
        ):
            authors[bot_id].add(person_id)
        return authors

    def _in_state(self, state: EntryState) -> Sequence[Bot]:
        entered = select(Bot).join(Entry, Entry.bot_id == Bot.id).where(self._here, Entry.disqualified.is_(None))
        return self._session.scalars(entered.where(Entry.state == state, ~Bot.house).order_by(Entry.id)).all()


def _owner(bot: Bot) -> str | int:
    """A bot with no owner counts alone."""
    return bot.owner_key or bot.id
