"""The states of the pile, and the plays that lead from one to the next."""

from functools import lru_cache, partial
from typing import Any

from arena_sdk.president.cards import Card
from arena_sdk.president.effects import Effect, effect_of, pile_after
from arena_sdk.president.errors import IllegalMoveError
from arena_sdk.president.moves import Move
from arena_sdk.president.plays import answers
from arena_sdk.president.plays.answers import Pile
from arena_sdk.president.plays.five_cards import KINDS
from arena_sdk.president.plays.play import Play, card_likeness
from arena_sdk.president.plays.readings import readings
from arena_sdk.president.rulebook.listing import Catalogue, SetLister
from arena_sdk.president.rules import Rules, ranking_of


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


class Target:
    """One state of the pile: what a hand may play on it, and what each play leads to."""

    __slots__ = ("_book", "in_turn", "is_lead", "offer_mask", "out_of_turn", "pile", "sets_only", "steps")

    def __init__(self, book: "Rulebook", pile: Pile) -> None:
        rules = book.rules
        self._book = book
        self.pile = pile
        self.is_lead = not pile.size
        in_turn = partial(answers.opening_in_turn, rules, book.ranking, pile)
        self.in_turn = SetLister(book.catalogue, pile.reversed, in_turn)
        out_of_turn = partial(answers.opening_out_of_turn, rules, book.ranking, pile)
        has_offers = rules.quick_clear or rules.bomb_out_of_turn
        self.out_of_turn = SetLister(book.catalogue, pile.reversed, out_of_turn) if has_offers else None
        self.offer_mask = self.out_of_turn.mask if self.out_of_turn else 0
        plain_lead = rules.plays == "sets" and rules.lead_bomb and not rules.sequences and not pile.lead_card
        self.sets_only = plain_lead if self.is_lead else pile.kind == "set"
        """Whether `in_turn` alone lists the plays."""
        self.steps: dict[str, Step] = {}
        """By the text of a settled move."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Rulebook.target, (self._book, self.pile)

    def plays(self, hand: int) -> list[Move]:
        """The plays that a hand may make in turn, in the order of `Deal.legal_moves`."""
        moves = self._big_two_plays(hand) if self._book.rules.plays == "big-two" else self._president_plays(hand)
        if card := self.pile.lead_card:
            return [holding for move in moves if (holding := self._holding(card, move))]
        return moves

    def _big_two_plays(self, hand: int) -> list[Move]:
        moves = self.in_turn.moves(hand) if hand & self.in_turn.mask else []
        moves.sort(key=lambda move: len(move.cards))
        if self.pile.kind != "set":
            key = self.pile.key
            moves += [play.move for play in self._book.catalogue.fives(hand) if play.key > key]
        return moves

    def _holding(self, card: Card, move: Move) -> Move | None:
        """The move with `card` in it, if need be in place of one that plays alike."""
        if card in move.cards:
            return move
        rules = self._book.rules
        wanted = card_likeness(rules, card)
        for index in reversed(range(len(move.cards))):
            if card_likeness(rules, move.cards[index]) == wanted:
                return self.step(Move([*move.cards[:index], card, *move.cards[index + 1 :]], move.stands_for)).move
        return None

    def _president_plays(self, hand: int) -> list[Move]:
        book = self._book
        moves = self.in_turn.moves(hand)
        if book.rules.sequences and self.pile.kind != "set" and (sequences := book.catalogue.sequences(hand)):
            moves += [play.move for play in sequences if not answers.sequence_objection(self.pile, play)]
            order = book.catalogue.order[self.pile.reversed]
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
        known = book.catalogue.settled.get(move.text)
        objections = []
        for play in [known] if known else readings(book.rules, book.ranking, move, self.pile.reversed):
            objection = answers.objection(book.rules, book.ranking, self.pile, play, out_of_turn=out_of_turn)
            if objection is None:
                step = self.steps.get(play.move.text) or self._learn(play)
                if bombs or not step.effect.is_bomb:
                    return step
                objection = "a bomb may not be led while the hand has another lead"
            objections.append(objection)
        raise IllegalMoveError(f"{move} cannot be played: {objections[0]}")

    def _learn(self, play: Play) -> Step:
        book = self._book
        if self.pile.kind in KINDS:
            # Five cards do the same on any pile, and a step for each pair of the 20,000 such plays would fill memory.
            return book.leads[False].step(play.move)
        effect = effect_of(book.rules, book.ranking, self.pile, play)
        after = book.target(pile_after(book.rules, book.ranking, self.pile, play, effect))
        last_resort = self.is_lead and effect.is_bomb and not book.rules.lead_bomb
        veto = -1 if last_resort else book.ranking.borrowed
        step = self.steps[play.move.text] = Step(effect, book.ranking.pack(play.move.cards), veto, self, after)
        return step


class Rulebook:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.ranking = ranking_of(rules)
        self.catalogue = Catalogue(rules, self.ranking)
        self.deck = self.ranking.pack(rules.deck())
        self._targets: dict[Pile, Target] = {}
        self.leads = (self.target(Pile(reversed=False)), self.target(Pile(reversed=True)))
        seats = range(rules.players)
        self.next_in = [[_next_in(seat, group) for group in range(1 << rules.players)] for seat in seats]
        """For a seat and a set of seats as bits, the first of them to its left; itself last."""

    def __reduce__(self) -> tuple[Any, ...]:
        return rulebook_for, (self.rules,)

    def first_lead(self, card: Card | None) -> Target:
        """The empty table at the start of a deal whose leader was chosen by `card`, if by any."""
        return self.target(Pile(reversed=False, lead_card=card)) if self.rules.lead_card_played else self.leads[False]

    def target(self, pile: Pile) -> Target:
        if pile not in self._targets:
            self._targets[pile] = Target(self, pile)
        return self._targets[pile]


def _next_in(seat: int, group: int) -> int:
    later = group >> seat + 1 << seat + 1 or group
    return (later & -later).bit_length() - 1 if group else seat


@lru_cache(maxsize=16)
def rulebook_for(rules: Rules) -> Rulebook:
    return Rulebook(rules)
