"""Finds the plays of each family in a packed hand, and remembers them by the few bits that they depend on."""

from collections.abc import Callable
from operator import attrgetter

from arena_sdk.president.cards import SUITS
from arena_sdk.president.effects import strength_of
from arena_sdk.president.moves import Move
from arena_sdk.president.plays.answers import CLOSED, Opening
from arena_sdk.president.plays.five_cards import FIVE, list_fives, read_five
from arena_sdk.president.plays.play import Play
from arena_sdk.president.plays.readings import wild_cards
from arena_sdk.president.plays.sequences import list_sequences
from arena_sdk.president.plays.sets import list_sets
from arena_sdk.president.ranking import RANK_BITS, RANK_MASK, Ranking
from arena_sdk.president.rules import Rules

_SEQUENCES_KEPT = 50_000
_HANDS_KEPT = 5_000

_Row = tuple[int, dict[int, tuple[Move, ...]]]
"""Where one rank's bits start in a packed hand, and the moves that each value of them allows."""


class Catalogue:
    """The plays that a hand can make under a rule set, whatever is on the table."""

    def __init__(self, rules: Rules, ranking: Ranking) -> None:
        self.rules = rules
        self.ranking = ranking
        self.wild_cards = wild_cards(rules, ranking)
        self.wild_mask = 7 * ranking.pack(self.wild_cards)
        self.settled: dict[str, Play] = {}
        """Each play that has been listed, by its text."""
        self.order: tuple[dict[str, tuple[object, ...]], ...] = ({}, {})
        """The sort key of each set and sequence among those, without and with a revolution."""
        self.rows: dict[tuple[int, Opening, int], dict[int, tuple[Move, ...]]] = {}
        self._sets: dict[tuple[int, int, int], list[Play]] = {}
        self._sequences: dict[int, list[Play]] = {}
        self._sequences_kept = 0
        self._fives: dict[int, list[Play]] = {}
        self._five_by_cards: dict[int, Play] = {}
        self._suits = [ranking.pack(card for card in ranking.unit if card.suit == suit) for suit in SUITS]
        self._every_suit = sum(self._suits)

    def sets(self, rank: int, part: int, wilds: int) -> list[Play]:
        """The sets from one rank's bits of a packed hand and its packed wild cards, weakest first."""
        key, ranking = (rank, part, wilds), self.ranking
        if key not in self._sets:
            found = list_sets(self.rules, ranking, rank, ranking.cards_of_rank(rank, part), ranking.unpack(wilds))
            self._sets[key] = sorted(map(self._settle, found), key=lambda play: self.order[0][play.move.text])
        return self._sets[key]

    def sequences(self, hand: int) -> list[Play]:
        """The sequences in a packed hand."""
        held = (hand | hand >> 1) & self._every_suit
        jokers = hand & self.wild_mask
        if not jokers:
            starts = held & held >> RANK_BITS & held >> 2 * RANK_BITS
            if not starts:
                return []
            held = starts | starts << RANK_BITS | starts << 2 * RANK_BITS
        plays: list[Play] = []
        for suit in self._suits:
            if cards := held & suit:
                known = self._sequences.get(cards | jokers)
                plays += self._learn_sequences(cards, jokers) if known is None else known
        return plays

    def _learn_sequences(self, cards: int, jokers: int) -> list[Play]:
        found = list_sequences(self.rules, self.ranking, self.ranking.unpack(cards), len(self.ranking.unpack(jokers)))
        plays = [self._settle(play) for play in found]
        self._sequences_kept += len(plays)
        if self._sequences_kept > _SEQUENCES_KEPT:
            self._sequences, self._sequences_kept = {}, len(plays)
        self._sequences[cards | jokers] = plays
        return plays

    def fives(self, hand: int) -> list[Play]:
        """Big Two's five-card plays in a packed hand, weakest first."""
        if hand.bit_count() < FIVE:
            return []
        if (plays := self._fives.get(hand)) is None:
            if len(self._fives) >= _HANDS_KEPT:
                self._fives.clear()
            found = set(map(self.ranking.pack, list_fives(self.rules, self.ranking.unpack(hand))))
            plays = [self._five_by_cards.get(cards) or self._learn_five(cards) for cards in sorted(found)]
            plays = self._fives[hand] = sorted(plays, key=attrgetter("key"))
        return plays

    def _learn_five(self, cards: int) -> Play:
        (play,) = read_five(self.rules, self.ranking, self.ranking.unpack(cards))
        self._five_by_cards[cards] = self.settled[play.move.text] = play
        return play

    def _settle(self, play: Play) -> Play:
        move = play.move
        if move.text not in self.settled:
            for reversed, order in enumerate(self.order):
                strength = strength_of(self.ranking, play, bool(reversed))
                weight = (strength, play.size, play.wilds, play.kind != "set", play.key)
                order[move.text] = (*weight, [self.ranking.unit[card] for card in move.cards], move.stands_for)
            self.settled[move.text] = play
        return self.settled[move.text]


class SetLister:
    """Lists the sets in a packed hand that each rank's opening admits, weakest first."""

    __slots__ = ("_catalogue", "_openings", "_rows", "_wild_mask", "mask")

    def __init__(self, catalogue: Catalogue, reversed: bool, opening_of: Callable[[int], Opening]) -> None:
        ranking = catalogue.ranking
        ranks = sorted(range(len(ranking.ranks)), key=lambda rank: ranking.strength(rank, reversed))
        if not catalogue.rules.jokers:
            ranks.remove(ranking.joker)
        openings = {rank: opening_of(rank) for rank in ranks if rank != ranking.wild_twos}
        self._catalogue = catalogue
        self._openings = {rank: opening for rank, opening in openings.items() if opening != CLOSED}
        self._wild_mask = catalogue.wild_mask
        self._rows: dict[int, tuple[_Row, ...]] = {}
        self.mask = sum(RANK_MASK << RANK_BITS * rank for rank in self._openings)
        """A hand with none of these bits has no such set."""
        if self.mask:
            self.mask |= catalogue.wild_mask

    def moves(self, hand: int) -> list[Move]:
        moves: list[Move] = []
        try:
            for shift, row in self._rows[hand & self._wild_mask]:
                moves += row[hand >> shift & RANK_MASK]
        except KeyError:
            self._learn(hand)
            return self.moves(hand)
        return moves

    def _learn(self, hand: int) -> None:
        catalogue, wilds = self._catalogue, hand & self._wild_mask
        if wilds not in self._rows:
            self._rows[wilds] = tuple(
                (RANK_BITS * rank, catalogue.rows.setdefault((rank, opening, wilds), {}))
                for rank, opening in self._openings.items()
            )
        for (shift, row), (rank, opening) in zip(self._rows[wilds], self._openings.items(), strict=True):
            part = hand >> shift & RANK_MASK
            if part not in row:
                row[part] = tuple(play.move for play in catalogue.sets(rank, part, wilds) if opening.admits(play))
