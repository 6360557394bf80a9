"""Plays a deal out on a guess at the hidden hands. `arena review` judges moves by these playouts too."""

from collections import Counter
from collections.abc import Callable, Sequence

from daihinmin import DaihinminPlayouts, best_move, hands_of, is_daihinmin, play_on

from arena_sdk import PASS, Deal, Move, View
from arena_sdk.president import Effect

MOST_CANDIDATES = 12
MOST_PLANS, MOST_FINALISTS = 60, 8  # In Big Two: the moves to plan after, and those of them to play out.

HIGH = 10  # The strength of a king in the classic game. From here up, a set may be broken.
JACK, TWO = 8, 12
FEW_GROUPS = 4  # With this few ranks in hand, a seat plans its way out.


# ---- How every seat plays in a playout. Random play would be faster, but it judges positions badly. ----


def is_safe(size: int, higher_unseen: int) -> bool:
    """Whether a set is likely to hold the trick."""
    return size > 3 or higher_unseen <= (0, 0, 7, 12)[size]


def losers_and_winners(held: bytes, unseen: bytes) -> tuple[int, int]:
    """How many of a hand's sets are likely to be beaten, and how many of its cards cannot be."""
    losers = winners = higher = 0
    for own, others in zip(held[::-1], unseen[::-1], strict=True):
        if not higher:
            winners += own
        elif own and not is_safe(own, higher):
            losers += 1
        higher += others
    return losers, winners


def quick_move(deal: Deal, moves: Sequence[Move]) -> Move:
    """The weakest answer that keeps sets whole and saves the winners. Hands are counts by strength here."""
    held = deal.rank_counts(deal.to_move)
    groups = len(held) - held.count(0)
    if deal.table is None:
        return quick_lead(deal, moves, held, groups)
    unseen = deal.unseen_counts(deal.to_move)
    if groups <= FEW_GROUPS and (move := finishing_answer(deal, moves, held, unseen)):
        return move
    broken_set = PASS
    for move in moves:
        if move is PASS:
            break
        effect, size = deal.effect(move), len(move.cards)
        if (effect.wilds and groups > FEW_GROUPS) or (effect.demotes and groups == 1):
            continue
        if not any(unseen[effect.strength + 1 :]):
            # A winner is spent to go out, or if enough winners are left for the losers.
            losers, winners = losers_and_winners(held, unseen)
            return move if losers <= 1 or (broken_set is PASS and losers <= 3 * (winners - size) + 1) else broken_set
        if held[effect.strength] == size - effect.wilds or effect.is_sequence or effect.clears:
            return move
        if effect.strength >= HIGH and broken_set is PASS:
            broken_set = move
    return broken_set


def finishing_answer(deal: Deal, moves: Sequence[Move], held: bytes, unseen: bytes) -> Move | None:
    """The strongest answer, if it should win the lead for the last set, or if it must not be the last play."""
    move = moves[-2] if moves[-1] is PASS else moves[-1]
    effect, size = deal.effect(move), len(move.cards)
    if effect.demotes and effect.is_bomb:
        return move
    one_set_left = len(held) - held.count(0) == 2 and held[effect.strength] == size
    return move if one_set_left and is_safe(size, sum(unseen[effect.strength + 1 :])) else None


def quick_lead(deal: Deal, moves: Sequence[Move], held: bytes, groups: int) -> Move:
    """The lowest whole set or a low sequence; but with one loser left, the safe sets first."""
    if groups <= FEW_GROUPS:
        total = sum(held)
        unseen = deal.unseen_counts(deal.to_move)
        going_out = losers_and_winners(held, unseen)[0] <= 1
        for move in moves if going_out or deal.rules.jokers else ():
            effect, size = deal.effect(move), len(move.cards)
            safe = effect.clears or is_safe(size, sum(unseen[effect.strength + 1 :]))
            if size == total or (going_out and safe and held[effect.strength] == size and not effect.wilds):
                return move
    best = moves[0]
    lowest = deal.effect(best).strength
    reach = lowest + (4 if deal.rules.sequences else 0)
    for move in moves[1:]:
        effect = deal.effect(move)
        if effect.strength > reach:
            break
        if len(move.cards) > len(best.cards) and not effect.wilds and (effect.strength == lowest or effect.is_sequence):
            best = move
    return best


def play_out(deal: Deal, move: Move, seat: int) -> int:
    """The place that `seat` comes to after `move`. At an offer, `PASS` stands for declining it."""
    while True:
        mover = deal.to_move
        if move is PASS and deal.is_offer:
            deal.decline()
        else:
            deal.play(move)
        if deal.is_over or (mover == seat and move is not PASS and not deal.counts[seat]):
            return deal.places[seat]
        moves = deal.legal_moves()
        move = moves[0] if len(moves) == 1 and not deal.is_offer else quick_move(deal, moves)


class SetPlayouts:
    def __init__(self, view: View) -> None:
        self.view = view

    def candidates(self, moves: Sequence[Move]) -> list[Move]:
        """The moves worth trying, starting with the usual one. Those that spend wild cards or break sets come last."""
        view, usual = self.view, quick_move(self.view.sample(), moves)
        held = Counter(view.strength(card) for card in view.hand)

        def waste(move: Move) -> int:
            if move in (usual, PASS) or len(move.cards) == len(view.hand):
                return -2 if move == usual else -1
            effect = view.effect(move)
            breaks = not effect.is_sequence and held[effect.strength] > len(move.cards) - effect.wilds
            return effect.wilds + breaks * (2 if effect.strength < HIGH else 1)

        return sorted(moves, key=waste)[:MOST_CANDIDATES]

    def on(self, guess: Deal) -> Callable[[Move], int]:
        """Gives the place that each move leads to, if the hidden hands are as in `guess`."""
        return lambda move: play_out(guess.copy(), move, guess.to_move)


# ---- In Big Two, each seat of a playout splits its hand into plays once, and then follows that plan. ----

Plan = list[Effect]


def plan_of(plays: Sequence[Effect]) -> Plan:
    """From every play in a hand: five cards together while that saves plays, then whole sets. Fives come first."""
    held = Counter(play.strength for play in plays if len(play.move.cards) == 1)
    rank_of = {play.move.cards[0]: play.strength for play in plays if len(play.move.cards) == 1}

    def saving(five: Effect) -> float:
        taken = [rank_of[card] for card in five.move.cards]
        # High cards win tricks by themselves, and a set that is broken still has to be played.
        return sum((held[rank] == taken.count(rank)) * (rank < HIGH) - max(0, rank - HIGH) / 2 for rank in set(taken))

    fives, plan, used = [play for play in plays if play.kind != "set"], [], set()
    while fives and saving(best := max(fives, key=saving)) > 1:
        plan.append(best)
        used.update(best.move.cards)
        held.subtract(rank_of[card] for card in best.move.cards)
        fives = [five for five in fives if used.isdisjoint(five.move.cards)]
    for play in reversed(plays):
        if (
            play.kind == "set"
            and used.isdisjoint(play.move.cards)
            and (len(play.move.cards) == 1 or play.strength < TWO)
        ):
            plan.append(play)
            used.update(play.move.cards)
    return sorted(plan, key=lambda play: (play.kind == "set", play.key))


def planned_move(deal: Deal, plan: Plan) -> Effect | None:
    """The lowest planned play that is allowed; but with one loser left, the winners first. None is a pass."""
    allowed = plan
    if top := deal.table_effect:
        key, size = top.key, len(top.move.cards)
        allowed = [play for play in plan if play.key > key and len(play.move.cards) == size]
        if not allowed:
            return part_of_a_set(deal, plan, key, size) if size < 3 else None
    if len(allowed) > 1 and len(plan) <= FEW_GROUPS:
        unseen = deal.unseen_counts(deal.to_move)
        winners = [play for play in plan if is_safe(len(play.move.cards), sum(unseen[play.strength + 1 :]))]
        if len(plan) - len(winners) <= 1:
            return next((play for play in winners if play in allowed), allowed[0])
    return allowed[0]


def part_of_a_set(deal: Deal, plan: Plan, key: tuple[int, ...], size: int) -> Effect | None:
    """An answer from the highest larger set, if that is high or a seat is about to go out."""
    for play in reversed(plan):
        if play.kind != "set" or play.key < key:
            break
        if len(play.move.cards) > size and (play.strength >= JACK or min(filter(None, deal.counts)) <= 3):
            return deal.effect(Move(play.move.cards[-size:]))
    return None


def follow_plans(deal: Deal, plans: list[Plan], seat: int) -> int:
    """The place that `seat` comes to."""
    while plans[seat] and not deal.is_over:
        mover = deal.to_move
        play = planned_move(deal, plans[mover])
        deal.play(play.move if play else PASS)
        if play:
            rest = [other for other in plans[mover] if other.move is not play.move]
            plans[mover] = rest if len(rest) < len(plans[mover]) else plan_of(deal.leads(mover))
    return deal.places[seat]


class BigTwoPlayouts:
    def __init__(self, view: View) -> None:
        self.view, self.plan = view, plan_of(view.leads)
        self.plans: dict[Move, Plan] = {}

    def plan_after(self, move: Move) -> Plan:
        if move not in self.plans:
            spent = set(move.cards)
            self.plans[move] = plan_of([play for play in self.view.leads if spent.isdisjoint(play.move.cards)])
        return self.plans[move]

    def candidates(self, moves: Sequence[Move]) -> list[Move]:
        """The planned move first, and then those that leave the fewest plays to make."""
        planned = planned_move(self.view.sample(), self.plan)
        usual = planned.move if planned else PASS
        # A large hand has hundreds of five-card plays, and there is no time to plan after each of them.
        few = [*moves[:MOST_PLANS], *[move for move in moves[MOST_PLANS:] if move in (usual, PASS)]]
        return sorted(few, key=lambda move: (move != usual, move != PASS, len(self.plan_after(move))))[:MOST_FINALISTS]

    def on(self, guess: Deal) -> Callable[[Move], int]:
        seat = guess.to_move
        others = [[] if other == seat else plan_of(guess.leads(other)) for other in range(guess.rules.players)]

        def place_after(move: Move) -> int:
            deal, plans = guess.copy(), others[:]
            plans[seat] = self.plan_after(move)
            deal.play(move)
            return follow_plans(deal, plans, seat)

        return place_after


def playouts(view: View) -> SetPlayouts | BigTwoPlayouts | DaihinminPlayouts:
    if is_daihinmin(view.rules):
        return DaihinminPlayouts(view)
    return BigTwoPlayouts(view) if view.rules.plays == "big-two" else SetPlayouts(view)


def play_deal(deal: Deal, seat: int) -> int:
    """The place that `seat` comes to in a deal that has not begun."""
    if is_daihinmin(deal.rules):
        hands = hands_of(deal)
        return play_on(deal, hands, best_move(deal, hands), seat)
    if deal.rules.plays != "big-two":
        return play_out(deal, quick_move(deal, deal.legal_moves()), seat)
    plans = [plan_of(deal.leads(other)) for other in range(deal.rules.players)]
    # The rules may ask for a certain card in the first lead.
    lead = next(play for play in plans[deal.to_move] if deal.is_legal(play.move))
    plans[deal.to_move].remove(lead)
    deal.play(lead.move)
    return follow_plans(deal, plans, seat)
