"""A rule set worked out into tables, each entry the first time that it is needed, so that a turn is a few look-ups.

No rule is decided here: `plays`, `answers` and `effects` do that, and this remembers what they said. A copy or a
pickle of anything here is a look-up again, and carries no tables.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from arena_sdk.president import answers
from arena_sdk.president.answers import CLOSED, Opening, Pile
from arena_sdk.president.cards import SUITS
from arena_sdk.president.effects import Effect, effect_of, pile_after, strength_of
from arena_sdk.president.errors import IllegalMoveError
from arena_sdk.president.moves import Move
from arena_sdk.president.plays import Play, Shapes
from arena_sdk.president.ranking import RANK_BITS, RANK_MASK, Ranking, ranking_for
from arena_sdk.president.rules import Rules

_SEQUENCES_KEPT = 50_000

_Row = tuple[int, dict[int, tuple[Move, ...]]]
"""Where one rank's bits start in a packed hand, and the moves that each value of them allows."""


class Step:
    """One legal play on one pile."""

    __slots__ = ("_before", "after", "cards", "effect", "move", "plain", "size", "veto")

    def __init__(self, effect: Effect, cards: int, veto: int, before: "Target", after: "Target") -> None:
        self._before = before
        self.effect = effect
        self.move = effect.move
        self.cards = cards
        """Packed."""
        self.veto = veto
        """If the packed hand that it leaves has any of these bits, this seat may not be allowed the play."""
        self.size = len(effect.move.cards)
        self.after = after
        self.plain = not (effect.clears or effect.skips or after.offer_mask)
        """Whether the turn simply moves on."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Target.step, (self._before, self.move)


class SetLister:
    """Lists the sets in a packed hand that some openings admit, weakest first."""

    __slots__ = ("_book", "_openings", "_rows", "_wild_mask", "mask")

    def __init__(self, book: "Rulebook", pile: Pile, rule: Callable[[Rules, Ranking, Pile, int], Opening]) -> None:
        ranking = book.ranking
        ranks = sorted(range(len(ranking.ranks)), key=lambda rank: ranking.strength(rank, pile.reversed))
        if not book.rules.jokers:
            ranks.remove(ranking.joker)
        openings = {rank: rule(book.rules, ranking, pile, rank) for rank in ranks if rank != ranking.wild_twos}
        self._book = book
        self._openings = {rank: opening for rank, opening in openings.items() if opening != CLOSED}
        self._wild_mask = book.wild_mask
        self._rows: dict[int, tuple[_Row, ...]] = {}
        self.mask = sum(RANK_MASK << RANK_BITS * rank for rank in self._openings)
        """A hand with none of these bits has no such set."""
        if self.mask:
            self.mask |= book.wild_mask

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
        book, wilds = self._book, hand & self._wild_mask
        if wilds not in self._rows:
            self._rows[wilds] = tuple(
                (RANK_BITS * rank, book.rows.setdefault((rank, opening, wilds), {}))
                for rank, opening in self._openings.items()
            )
        for (shift, row), (rank, opening) in zip(self._rows[wilds], self._openings.items(), strict=True):
            part = hand >> shift & RANK_MASK
            if part not in row:
                row[part] = tuple(play.move for play in book.sets(rank, part, wilds) if opening.admits(play))


class Target:
    """One state of the pile: what a hand may play on it, and what each play leads to."""

    __slots__ = ("_book", "in_turn", "is_lead", "offer_mask", "out_of_turn", "pile", "sets_only", "steps")

    def __init__(self, book: "Rulebook", pile: Pile) -> None:
        rules = book.rules
        self._book = book
        self.pile = pile
        self.is_lead = not pile.size
        self.in_turn = SetLister(book, pile, answers.opening_in_turn)
        has_offers = rules.quick_clear or rules.bomb_out_of_turn
        self.out_of_turn = SetLister(book, pile, answers.opening_out_of_turn) if has_offers else None
        self.offer_mask = self.out_of_turn.mask if self.out_of_turn else 0
        self.sets_only = pile.is_set or (self.is_lead and rules.lead_bomb and not rules.sequences)
        """Whether `in_turn` alone lists the plays."""
        self.steps: dict[str, Step] = {}
        """By the text of a settled move."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Rulebook.target, (self._book, self.pile)

    def plays(self, hand: int) -> list[Move]:
        """The plays that a hand may make in turn, weakest first."""
        book = self._book
        moves = self.in_turn.moves(hand)
        if book.rules.sequences and not self.pile.is_set and (sequences := book.sequences(hand)):
            moves += [play.move for play in sequences if not answers.sequence_objection(self.pile, play)]
            order = book.order[self.pile.reversed]
            moves.sort(key=lambda move: order[move.text])
        if self.is_lead and not book.rules.lead_bomb:
            # Bombs are the strongest moves, but a sequence can be as strong.
            weaker = len(moves)
            while weaker and self.step(moves[weaker - 1]).effect.strength >= book.ranking.top:
                weaker -= 1
            return moves[:weaker] + [move for move in moves[weaker:] if not self.step(move).effect.is_bomb] or moves
        return moves

    def offers(self, hand: int) -> list[Move]:
        """The plays that a hand may make out of turn, weakest first."""
        return self.out_of_turn.moves(hand) if self.out_of_turn and hand & self.offer_mask else []

    def step(self, move: Move) -> Step:
        """The step for a move that is known to be legal."""
        return self.steps.get(move.text) or self.judge(move)

    def judge(self, move: Move, *, out_of_turn: bool = False, bombs: bool = True) -> Step:
        """The strongest legal reading of cards that a seat holds. Raises `IllegalMoveError` if there is none."""
        book = self._book
        known = book.settled.get(move.text)
        objections = []
        for play in [known] if known else book.shapes.readings(move, self.pile.reversed):
            objection = self._objection(play, out_of_turn)
            if objection is None:
                step = self.steps.get(play.move.text) or self._learn(play)
                if bombs or not step.effect.is_bomb:
                    return step
                objection = "a bomb may not be led while the hand has another lead"
            objections.append(objection)
        raise IllegalMoveError(f"{move} cannot be played: {objections[0]}")

    def _objection(self, play: Play, out_of_turn: bool) -> str | None:
        rules, ranking, rank = self._book.rules, self._book.ranking, play.ranks[0]
        if out_of_turn:
            allowed = not play.is_sequence and answers.opening_out_of_turn(rules, ranking, self.pile, rank).admits(play)
            return None if allowed else "it is not a play that may be made out of turn"
        if play.is_sequence:
            return answers.sequence_objection(self.pile, play)
        return answers.set_objection(answers.opening_in_turn(rules, ranking, self.pile, rank), self.pile, play)

    def _learn(self, play: Play) -> Step:
        book = self._book
        effect = effect_of(book.rules, book.ranking, self.pile, play)
        after = book.target(pile_after(book.rules, book.ranking, self.pile, play, effect))
        last_resort = self.is_lead and effect.is_bomb and not book.rules.lead_bomb
        veto = -1 if last_resort else book.ranking.borrowed
        step = self.steps[play.move.text] = Step(effect, book.ranking.pack(play.move.cards), veto, self, after)
        return step


class Rulebook:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.ranking = ranking = ranking_for(rules.order, rules.royal_bombs)
        self.shapes = Shapes(rules, ranking)
        self.deck = ranking.pack(rules.deck())
        self.wild_mask = 7 * ranking.pack(self.shapes.wild_cards)
        self.settled: dict[str, Play] = {}
        """Each play that has been listed, by its text."""
        self.order: tuple[dict[str, tuple[object, ...]], ...] = ({}, {})
        """The sort key of each of those, without and with a revolution."""
        self.rows: dict[tuple[int, Opening, int], dict[int, tuple[Move, ...]]] = {}
        self._sets: dict[tuple[int, int, int], list[Play]] = {}
        self._sequences: dict[int, list[Play]] = {}
        self._sequences_kept = 0
        self._targets: dict[Pile, Target] = {}
        self._suits = [ranking.pack(card for card in ranking.unit if card.suit == suit) for suit in SUITS]
        self._every_suit = sum(self._suits)
        self.leads = (self.target(Pile(reversed=False)), self.target(Pile(reversed=True)))
        seats = range(rules.players)
        self.next_in = [[_next_in(seat, group) for group in range(1 << rules.players)] for seat in seats]
        """For a seat and a set of seats as bits, the first of them to its left; itself last."""

    def __reduce__(self) -> tuple[Any, ...]:
        return rulebook_for, (self.rules,)

    def target(self, pile: Pile) -> Target:
        if pile not in self._targets:
            self._targets[pile] = Target(self, pile)
        return self._targets[pile]

    def sets(self, rank: int, part: int, wilds: int) -> list[Play]:
        """The sets from one rank's bits of a packed hand and its packed wild cards, weakest first."""
        key = (rank, part, wilds)
        if key not in self._sets:
            found = self.shapes.sets(rank, self.ranking.cards_of_rank(rank, part), self.ranking.unpack(wilds))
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
        found = self.shapes.sequences(self.ranking.unpack(cards), len(self.ranking.unpack(jokers)))
        plays = [self._settle(play) for play in found]
        self._sequences_kept += len(plays)
        if self._sequences_kept > _SEQUENCES_KEPT:
            self._sequences, self._sequences_kept = {}, len(plays)
        self._sequences[cards | jokers] = plays
        return plays

    def _settle(self, play: Play) -> Play:
        move = play.move
        if move.text not in self.settled:
            for reversed, order in enumerate(self.order):
                strength = strength_of(self.ranking, play, bool(reversed))
                order[move.text] = (strength, play.size, play.wilds, play.is_sequence, move.cards, move.stands_for)
            self.settled[move.text] = play
        return self.settled[move.text]


def _next_in(seat: int, group: int) -> int:
    later = group >> seat + 1 << seat + 1 or group
    return (later & -later).bit_length() - 1 if group else seat


@lru_cache(maxsize=16)
def rulebook_for(rules: Rules) -> Rulebook:
    return Rulebook(rules)
