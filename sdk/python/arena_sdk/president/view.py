"""What a bot knows when it decides."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import Literal, NamedTuple

from arena_sdk.notebook import pictures
from arena_sdk.president.cards import Card, as_card, format_cards
from arena_sdk.president.deal import Deal, resume
from arena_sdk.president.effects import Effect
from arena_sdk.president.errors import IllegalMoveError, PresidentError
from arena_sdk.president.events import CardsGiven, DealStarted, Event, Played
from arena_sdk.president.moves import Move
from arena_sdk.president.rules import Rules
from arena_sdk.president.sampling.given_hands import Hands, fix_hands, read_hands
from arena_sdk.president.sampling.knowledge import Knowledge
from arena_sdk.president.sampling.sampler import Sampler
from arena_sdk.president.simulation.origin import KnownPast, Origin
from arena_sdk.president.titles import title
from arena_sdk.president.trick import Trick

NOTE_LIMIT = 1000
_MOVES_SHOWN = 40


class ClockUse:
    """Whether a bot has looked at its clock since it was last asked something."""

    was_read = False


class LegSoFar(NamedTuple):
    deals: int
    scores: tuple[int, ...]
    """By player."""
    past_deals: tuple[tuple[Event, ...], ...]
    random: Random
    timer: Callable[[], float]
    played_before: tuple[Card, ...] = ()
    """In a position set up for a test, the cards that were played before its history begins."""
    clock_use: ClockUse | None = None


class View:
    """One decision, as the seat sees it. It does not change as the deal goes on. Tuples go by seat.

    An `Observer` makes these; in a test, use `arena_sdk.testing.view_of`.
    """

    def __init__(
        self,
        kind: Literal["turn", "offer", "exchange"],
        trick: Trick,
        hand: int,
        start: DealStarted,
        history: tuple[Event, ...],
        leg: LegSoFar,
        move_ms: float | None,
        bank_ms: float,
    ) -> None:
        self.kind = kind
        self.rules: Rules = trick.rules
        self.seat: int = trick.to_move
        self.history = history
        """This deal's events so far, from its `DealStarted`."""
        self.random = leg.random
        """The bot's own random numbers for this leg. Use only these, and a decision can be run again."""
        self.bank = bank_ms / 1000
        """The seconds of spare time that were left for the leg when this decision began."""
        self.attached_note = ""
        """What `note` has been given."""
        self._trick = trick
        self._hand = hand
        self._start = start
        self._leg = leg
        self._deadline = math.inf if move_ms is None else leg.timer() + move_ms / 1000

    @cached_property
    def hand(self) -> tuple[Card, ...]:
        """This seat's cards, worst first in the order without revolution."""
        return self._trick._book.ranking.unpack(self._hand)

    @cached_property
    def legal_moves(self) -> tuple[Move, ...]:
        """Weakest first, with `PASS` last where it is allowed. An offer has no pass, and an exchange no moves."""
        return () if self.kind == "exchange" else tuple(self._own_cards_only.legal_moves())

    @cached_property
    def leads(self) -> tuple[Effect, ...]:
        """Every play that this hand could lead, whatever is on the table, for planning how to be rid of it."""
        return tuple(self._own_cards_only.leads(self.seat))

    @property
    def table(self) -> Move | None:
        """The play to beat; None on a lead."""
        return self._trick.table

    @property
    def table_effect(self) -> Effect | None:
        """What the play to beat is, and what it did; None on a lead."""
        return self._trick.table_effect

    @property
    def last_player(self) -> int | None:
        """The seat that made the play to beat; None on a lead."""
        return self._trick.last_player

    @property
    def counts(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return self._trick.counts

    @property
    def reversed(self) -> bool:
        """Whether a revolution is in force."""
        return self._trick.reversed

    @property
    def locked_out(self) -> tuple[int, ...]:
        """The seats that have passed in this trick, under `pass_locks`."""
        return self._trick.locked_out

    @property
    def waiting(self) -> tuple[int, ...]:
        """The other seats that are still due a turn on the play to beat, or on this lead."""
        return self._trick.waiting

    @property
    def locked_suits(self) -> str:
        """The suits that every answer must have, such as `DH`, under `suit_lock`; else empty."""
        return self._trick.locked_suits

    @property
    def places(self) -> tuple[int | None, ...]:
        """The place that each seat has taken in this deal, 0 for President; None while it holds cards."""
        return self._trick.places

    @property
    def titles(self) -> tuple[str, ...]:
        """Each seat's title from the last deal; empty in the first."""
        return tuple(title(place, self.rules.players) for place in self._start.places)

    @property
    def players(self) -> tuple[int, ...]:
        """Who sits where. A player is known by the seat that it had in the leg's first deal."""
        return self._start.players

    @property
    def scores(self) -> tuple[int, ...]:
        """The points that each seat's player has from the earlier deals of this leg."""
        return tuple(self._leg.scores[player] for player in self.players)

    @property
    def deal_number(self) -> int:
        """Counts from 0."""
        return self._start.number

    @property
    def deals(self) -> int:
        """The number of deals in the leg."""
        return self._leg.deals

    @property
    def past_deals(self) -> tuple[tuple[Event, ...], ...]:
        """The `history` of each earlier deal of this leg."""
        return self._leg.past_deals

    @cached_property
    def played(self) -> tuple[Card, ...]:
        """The cards played in this deal, oldest first."""
        cards = [card for event in self.history if type(event) is Played for card in event.move.cards]
        return (*self._leg.played_before, *cards)

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that are neither played nor in this hand, and so in the other hands; worst first."""
        book = self._trick._book
        return book.ranking.unpack(book.deck - self._hand - book.ranking.pack(self.played))

    @property
    def received(self) -> tuple[Card, ...]:
        """The cards that this seat was given in this deal's exchange."""
        return next((e.cards for e in self.history if type(e) is CardsGiven and e.receiver == self.seat), ())

    @property
    def given(self) -> tuple[Card, ...]:
        """The cards that this seat gave away in this deal's exchange."""
        return next((e.cards for e in self.history if type(e) is CardsGiven and e.giver == self.seat), ())

    @property
    def time_left(self) -> float:
        """The seconds until this decision starts to draw on the `bank`; infinite if there is no clock."""
        leg = self._leg
        if leg.clock_use and self._deadline < math.inf:
            leg.clock_use.was_read = True
        return max(0.0, self._deadline - leg.timer())

    def strength(self, card: Card | str) -> int:
        """A card's rank in the order now in force, from 0 for the lowest. Suits do not count."""
        ranking = self._trick._book.ranking
        rank = ranking.rank_of[card if type(card) is Card else as_card(card)]
        return ranking.strength(rank, self._trick._target.pile.reversed)

    def is_wild(self, card: Card | str) -> bool:
        return as_card(card) in self._trick._book.catalogue.wild_cards

    def is_legal(self, move: Move | str) -> bool:
        """Whether the referee would accept a move, which need not be one of `legal_moves`."""
        return self.kind != "exchange" and self._own_cards_only.is_legal(move)

    def effect(self, move: Move | str) -> Effect:
        """What a play would be and do. Raises `IllegalMoveError`, with the reason, for an illegal one or a pass."""
        if self.kind == "exchange":
            raise IllegalMoveError("cards must be given back first")
        return self._own_cards_only.effect(move)

    def sample(self, random: Random | None = None) -> Deal:
        """This position as a `Deal` to play on from, with the hidden hands drawn as by `sample_hands`."""
        return self._deal(self._sampler, random)

    def with_hands(self, hands: Hands, random: Random | None = None) -> Deal:
        """This position as a `Deal`, with hands of your choice: a list by seat, or a dict for some of the seats.

        A seat that is left out or None is guessed as by `sample`. Raises `PresidentError` for hands that cannot be.
        """
        named, ranking = read_hands(hands, self.counts), self._trick._book.ranking
        if named.pop(self.seat, Counter(self.hand)) != Counter(self.hand):
            raise PresidentError(f"seat {self.seat} is the seat of this view, and holds {format_cards(self.hand)}")
        knowledge = Knowledge(self.rules, self._start, self.history)
        knowledge.held[self.seat].clear()
        fix_hands(knowledge, ranking, named, self.unseen)
        return self._deal(Sampler(ranking, knowledge, self.unseen, self.counts, self.seat), random)

    def sample_hands(self, random: Random | None = None) -> tuple[tuple[Card, ...], ...]:
        """Every seat's cards, the hidden ones drawn from `unseen` so that they agree with all that this seat knows."""
        return tuple(map(self._trick._book.ranking.unpack, self._draw(self._sampler, random)))

    def note(self, text: object) -> None:
        """Attach a line to this move, which only the bot's owner sees. The first 1,000 characters are kept."""
        self.attached_note = (f"{self.attached_note}\n{text}" if self.attached_note else str(text))[:NOTE_LIMIT]

    def _deal(self, sampler: Sampler, random: Random | None) -> Deal:
        if self.kind == "exchange":
            raise PresidentError("there is no deal to play before the exchange is over: use sample_hands")
        return resume(Origin(self._trick, self._draw(sampler, random), self.kind == "offer", self._known_past))

    def _draw(self, sampler: Sampler, random: Random | None) -> list[int]:
        hands = sampler.draw(random or self.random)
        hands[self.seat] = self._hand
        return hands

    @cached_property
    def _sampler(self) -> Sampler:
        knowledge = Knowledge(self.rules, self._start, self.history)
        return Sampler(self._trick._book.ranking, knowledge, self.unseen, self.counts, self.seat)

    @cached_property
    def _known_past(self) -> KnownPast:
        leg, unplayed = self._leg, self._hand + self._trick._book.ranking.pack(self.unseen)
        return KnownPast(self.history, leg.deals, leg.scores, self.past_deals, leg.played_before, unplayed, self.random)

    @cached_property
    def _own_cards_only(self) -> Deal:
        return resume(Origin(self._trick, [self._hand] * self.rules.players, self.kind == "offer"))

    def _repr_html_(self) -> str:
        more = len(self.legal_moves) - _MOVES_SHOWN
        rows = [
            ("Hand", pictures.cards(format_cards(self.hand))),
            ("To beat", pictures.cards(self.table) if self.table else "Nothing"),
            ("Legal moves", pictures.moves(self.legal_moves[:_MOVES_SHOWN]) + f" and {more:,} more" * (more > 0)),
            ("Cards held", ", ".join(f"seat {seat}: {count}" for seat, count in enumerate(self.counts))),
        ]
        return pictures.table(f"The {self.kind} of seat {self.seat}" + ", in a revolution" * self.reversed, (), rows)

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}, {self.kind}: {format_cards(self.hand)} on {self.table or 'a lead'}>"
