"""The rule book again, as slowly and plainly as possible and sharing no code with the engine, to check it against.

Cards are text. A play is a sorted tuple of (card, rank that it counts as, suit that it counts as).
"""

from itertools import combinations, product

FACES = "3456789TJQKA2"
ABOVE = ["one-eyed", "suicide", "joker"]


class Reference:
    def __init__(self, options, hands, leader):
        self.o = options
        self.hands = [list(hand) for hand in hands]
        self.n = len(hands)
        self.ordinary = {
            "two-high": list(FACES),
            "ace-high": list("23456789TJQKA"),
            "red-three-high": [*"3456789TJQKA", "red3"],
        }[options["order"]]
        self.reversed = False
        self.places = [None] * self.n
        self.offers, self.skip = [], False
        self.big_two = options["plays"] == "big-two"
        self.must_play = options["first_lead"] if options["lead_card_played"] else None
        if self.must_play not in self.hands[leader]:
            self.must_play = None
        self.new_trick(leader)

    # ---- Cards ----

    def rank(self, card):
        if card == "JK":
            return "joker"
        if self.o["royal_bombs"] and card in ("JS", "JH", "KH"):
            return "suicide" if card == "KH" else "one-eyed"
        return "red3" if self.o["order"] == "red-three-high" and card in ("3D", "3H") else card[0]

    def is_wild(self, card):
        return self.o["joker"] == "wild" if card == "JK" else card[0] == "2" and self.o["order"] == "red-three-high"

    def order(self):
        above = ABOVE if self.o["royal_bombs"] else ["joker"]
        return (self.ordinary[::-1] if self.reversed else self.ordinary) + above

    def height(self, rank):
        return self.order().index(rank)

    def tier(self, rank):
        return max(0, self.height(rank) - 11)

    # ---- Big Two ----

    def worth(self, cards):
        """What the cards are compared by; None if they are no play."""
        faces, suit = [card[0] for card in cards], {card[0]: self.o["suits"].index(card[1]) for card in cards}
        best = max((FACES.index(card[0]), self.o["suits"].index(card[1])) for card in cards)
        shape = sorted(faces.count(face) for face in set(faces))
        if shape in ([1], [2]) or (shape == [3] and self.o["triples"]):
            return best
        if shape in ([2, 3], [1, 4]):
            return max(shape), FACES.index(max(faces, key=faces.count))
        if shape != [1] * 5:
            return None
        line = "A23456789TJQKA" if self.o["straights"] == "poker" else FACES
        runs = [(line[low : low + 5], line[low + 4]) for low in range(len(line) - 4)]
        if self.o["straights"] == "hong-kong":
            runs[-1:] = [("23456", "2"), ("A2345", "2")]
        flush = len(set(suit.values())) == 1
        for place, (run, top) in enumerate(runs):
            if set(run) == set(faces):
                return 5 if flush else 1, place, suit[top]
        return (2, *(best if self.o["flush"] == "top-card" else best[::-1])) if flush else None

    def big_two_plays(self, hand):
        picks = [cards for size in (1, 2, 3, 4, 5) for cards in combinations(sorted(hand), size)]
        return {tuple((card, card[0], card[1]) for card in cards) for cards in picks if self.worth(cards)}

    # ---- Plays ----

    def readings(self, cards):
        """Every set and sequence that exactly these cards can be."""
        if set(cards) == {"JK"}:
            return {tuple(("JK", "joker", "") for _ in cards)}
        wilds = [card for card in cards if self.is_wild(card)]
        naturals = [(card, self.rank(card), card[1] if card != "JK" else "") for card in cards if card not in wilds]
        found = set()
        for rank in self.ordinary + ABOVE:
            if all(r == rank for _, r, _ in naturals) and not (wilds and rank in [*ABOVE, "red3"]):
                lacking = [s for s in "CDHS" if self.o["suit_lock"] and s not in [suit for _, _, suit in naturals]]
                for suits in combinations(lacking + [""] * max(0, len(wilds) - len(lacking)), len(wilds)):
                    found.add(tuple(sorted(naturals + [(w, rank, s) for w, s in zip(wilds, suits, strict=True)])))
        if self.o["sequences"] and len(cards) >= 3 and len({suit for _, _, suit in naturals}) == 1:
            for low in range(14 - len(cards)):
                gaps = [r for r in self.ordinary[low : low + len(cards)] if r not in [r for _, r, _ in naturals]]
                if len(gaps) == len(wilds):
                    found.add(tuple(sorted(naturals + [("JK", rank, naturals[0][2]) for rank in gaps])))
        return found

    def all_plays(self, hand):
        if self.big_two:
            return self.big_two_plays(hand)
        wilds = [card for card in hand if self.is_wild(card)]
        groups = [[c for c in hand if c not in wilds and self.rank(c) == rank] for rank in self.ordinary + ABOVE]
        if self.o["sequences"]:
            groups += [[c for c in hand if c not in wilds and c[1] == suit] for suit in "CDHS"]
        picks = {
            tuple(sorted(some + more)) for group in groups for some, more in product(subsets(group), subsets(wilds))
        }
        return {play for cards in picks if cards for play in self.readings(cards)}

    def wilds_in(self, play):
        return sum(self.is_wild(card) and rank != "joker" for card, rank, _ in play)

    def is_bomb(self, play):
        return is_set(play) and self.tier(play[0][1]) > 0

    def is_quick_clear(self, play):
        def natural(other):
            return all(r == self.pile[-1][0][1] and c != "JK" and not self.is_wild(c) for c, r, _ in other)

        if not (self.o["quick_clear"] and self.pile and natural(play)):
            return False
        count = 0
        for earlier in self.pile[::-1]:
            if not natural(earlier):
                break
            count += len(earlier)
        return count > 0 and count + len(play) == 4

    def is_spade_three(self, play):
        return self.o["spade_three"] and self.pile[-1:] == [(("JK", "joker", ""),)] and cards_of(play) == ["3S"]

    def answers(self, play):
        top = self.pile[-1]
        if self.big_two:
            return len(play) == len(top) and self.worth(cards_of(play)) > self.worth(cards_of(top))
        if self.is_quick_clear(play) or self.is_spade_three(play):
            return True
        if is_set(play) != is_set(top) or (self.lock and play[0][1] != "joker" and suits_of(play) != self.lock):
            return False
        if not is_set(play):
            heights = [[self.height(rank) for _, rank, _ in each] for each in (play, top)]
            return len(play) == len(top) and min(heights[0]) > max(heights[1])
        rank, other, size = play[0][1], top[0][1], len(top)
        if rank == other:
            pair_tops = self.o["pair_tops_bomb"] and self.tier(rank) == 1 and (size, len(play)) == (1, 2)
            return pair_tops or (self.o["equal_rank"] != "no" and len(play) == size)
        gap = self.tier(rank) - self.tier(other)
        fewest = {"same": size, "single": 1, "one-fewer": max(1, size - gap)}[self.o["bomb_count"]] if gap > 0 else size
        return self.height(rank) > self.height(other) and fewest <= len(play) <= size

    def out_of_turn(self, seat):
        def bomb(play):
            top_on_lower = is_set(play) and self.tier(play[0][1]) == 1 and self.tier(self.pile[-1][0][1]) == 0
            return self.o["bomb_out_of_turn"] and top_on_lower and self.answers(play)

        return {play for play in self.all_plays(self.hands[seat]) if self.is_quick_clear(play) or bomb(play)}

    def legal(self):
        """The plays open to `to_move`."""
        if self.offers:
            return self.out_of_turn(self.offers[0])
        plays = self.all_plays(self.hands[self.turn])
        if self.pile:
            return set(filter(self.answers, plays))
        if self.must_play:
            return {play for play in plays if self.must_play in cards_of(play)}
        return plays if self.o["lead_bomb"] else {play for play in plays if not self.is_bomb(play)} or plays

    def sort_key(self, play):
        if self.big_two:
            return len(play), self.worth(cards_of(play))
        return max(self.height(rank) for _, rank, _ in play), len(play), self.wilds_in(play), not is_set(play)

    def choice(self, play):
        """A play without the suits that no rule looks at."""
        if self.big_two or self.o["sequences"] or self.o["suit_lock"]:
            return play
        return play[0][1], len(play), self.wilds_in(play), self.o["spade_three"] and cards_of(play).count("3S")

    def text(self, play):
        def word(card, rank, suit):
            return f"{card}={rank}{suit}" if self.is_wild(card) and rank != "joker" else card

        return " ".join(word(*part) for part in play)

    # ---- Turns ----

    @property
    def to_move(self):
        return self.offers[0] if self.offers else self.turn

    @property
    def finish(self):
        return None if None in self.places else self.places

    def left_of(self, seat):
        return [(seat + step) % self.n for step in range(1, self.n)]

    def new_trick(self, leader):
        self.turn = next(seat for seat in [leader, *self.left_of(leader)] if self.hands[seat])
        self.pile, self.lock, self.last = [], None, None
        self.passed, self.locked, self.had_turn = set(), set(), set()

    def play(self, play):
        seat, o = self.to_move, self.o
        top = self.pile[-1] if self.pile else None
        clears = (
            self.is_quick_clear(play)
            or self.is_spade_three(play)
            or (o["bomb_clears"] and self.is_bomb(play))
            or (o["eight_cut"] and any(rank == "8" for _, rank, _ in play))
        )
        offends = clears or any(self.tier(rank) or self.is_wild(card) for card, rank, _ in play)
        if o["revolution"] == "any" and len(play) >= (4 if is_set(play) else 5):
            self.reversed = not self.reversed
        elif o["revolution"] == "lead" and is_set(play) and len(play) >= 4:
            self.reversed = not self.reversed and top is None
        if o["suit_lock"] and top and suits_of(play) and suits_of(play) == suits_of(top):
            self.lock = suits_of(play)
        same = top and is_set(play) and (play[0][1], len(play)) == (top[0][1], len(top))
        self.skip = o["equal_rank"] == "skips" and same
        self.pile.append(play)
        self.must_play = None
        self.last, self.passed, self.offers = seat, set(), []
        self.had_turn.add(seat)
        for card in cards_of(play):
            self.hands[seat].remove(card)
        if not self.hands[seat]:
            self.go_out(seat, offends and o["finish_on_bomb"] == "scum")
        if self.finish:
            return
        if clears:
            self.new_trick(seat)
            return
        self.offers = [other for other in self.left_of(seat) if other not in self.locked and self.out_of_turn(other)]
        if not self.offers:
            self.after_offers()

    def decline(self):
        del self.offers[0]
        if not self.offers:
            self.after_offers()

    def due(self, seat):
        done = self.had_turn if self.o["trick"] == "one-lap" else self.passed | self.locked | {self.last}
        return [other for other in self.left_of(seat) if self.hands[other] and other not in done]

    def after_offers(self):
        if self.skip and self.due(self.last):
            skipped = self.due(self.last)[0]
            self.passed.add(skipped)
            self.had_turn.add(skipped)
        self.next_turn(self.last)

    def pass_turn(self):
        seat = self.turn
        if seat == self.last:
            self.new_trick(seat)
            return
        self.passed.add(seat)
        self.had_turn.add(seat)
        if self.o["pass_locks"]:
            self.locked.add(seat)
        self.next_turn(seat)

    def next_turn(self, seat):
        if self.due(seat):
            self.turn = self.due(seat)[0]
        elif self.o["beat_own"] and self.hands[self.last]:
            self.turn = self.last
        else:
            self.new_trick(self.last)

    def go_out(self, seat, offends):
        free = [place for place, holder in enumerate(self.places) if holder is None]
        self.places[free[-1 if offends else 0]] = seat
        others = [other for other in self.left_of(seat) if self.hands[other]]
        if self.o["ending"] != "play-out" or len(others) == 1:
            for other in sorted(others, key=lambda other: sum(map(self.value, self.hands[other]))):
                self.places[self.places.index(None)] = other

    def value(self, card):
        if self.o["ending"] == "count-cards":
            return 1
        if card == "JK":
            return 16
        return 2 if card[0] == "2" and self.o["order"] == "ace-high" else FACES.index(card[0]) + 3


def subsets(cards):
    return [chosen for size in range(len(cards) + 1) for chosen in combinations(cards, size)]


def is_set(play):
    return len({rank for _, rank, _ in play}) == 1


def cards_of(play):
    return [card for card, _, _ in play]


def suits_of(play):
    return {suit for _, _, suit in play if suit}
