"""A rule set in plain sentences, for contestants."""

from collections.abc import Iterator

from arena_sdk.president.moves import Move
from arena_sdk.president.plays.five_cards import read_five
from arena_sdk.president.rules import Rules, as_rules, ranking_of
from arena_sdk.president.titles import title

_ORDERS = {
    "two-high": "From low to high, the ranks are 3 to 10, J, Q, K, A, 2.",
    "ace-high": "From low to high, the ranks are 2 to 10, J, Q, K, A.",
    "red-three-high": "From low to high, the ranks are black 3s, 4 to 10, J, Q, K, A, red 3s. "
    "A 2 is wild: it stands for any rank from black 3 to ace, alone or with others.",
}
_TOP_RANKS = {"two-high": "2s", "ace-high": "aces", "red-three-high": "red 3s"}
_SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}

# Under each heading, the sentence that an option adds when it has this value.
_SENTENCES: dict[str, dict[tuple[str, object], str]] = {
    "five cards": {
        ("straights", "two-high"): "A straight is five ranks in a row, from 3-4-5-6-7 up to J-Q-K-A-2.",
        ("straights", "hong-kong"): "A straight is five ranks in a row, from 3-4-5-6-7 up to 10-J-Q-K-A. "
        "Above those come 2-3-4-5-6 and then A-2-3-4-5, whose top card is the 2.",
        ("straights", "poker"): "A straight is five ranks in a row, from A-2-3-4-5 and 2-3-4-5-6, "
        "whose top cards are the 5 and the 6, up to 10-J-Q-K-A.",
        ("plays", "big-two"): "Straights, and straight flushes, go by that order and then by the top card's suit. "
        "A full house goes by the rank of its three, and four of a kind by the rank of its four.",
        ("flush", "top-card"): "A flush is five cards of one suit. It goes by its best card's rank, then by its suit.",
        (
            "flush",
            "suit-first",
        ): "A flush is five cards of one suit. It goes by its suit, then by its best card's rank.",
    },
    "trick": {
        ("sequences", True): "Three or more cards of one suit in a row may also be led. Only a sequence beats one: "
        "it must be as long, with every card higher than every card of the last.",
        ("equal_rank", "allowed"): "A set may also be answered with the same rank and size.",
        ("equal_rank", "skips"): "A set may also be answered with the same rank and size, "
        "and the next seat then loses its turn.",
        ("suit_lock", True): "Once an answer has exactly the suits of the play that it beats, "
        "every later answer in the trick must have them too.",
        ("trick", "until-all-pass"): "The trick clears once every other seat has passed on the last play.",
        ("trick", "one-lap"): "Each seat has one turn, the lead included; then the trick clears.",
        ("pass_locks", True): "A seat that passes is out of the trick.",
        ("beat_own", True): "When nobody else is left to answer, the last player may play on its own cards, "
        "or pass to clear the trick.",
        ("eight_cut", True): "A play that holds an 8 clears the trick at once.",
        ("spade_three", True): "A lone 3S beats a lone joker, and clears the trick at once.",
        ("quick_clear", True): "Any seat, in or out of turn, may play the natural cards that bring the rank on top "
        "of the pile to four in a row. That clears the trick at once.",
        ("revolution", "lead"): "A led set of four or more reverses the order, until any set of four or more "
        "turns it back or the deal ends.",
        ("revolution", "any"): "Each set of four or more, and each sequence of five or more, reverses the order, "
        "until another turns it back or the deal ends.",
    },
    "bombs": {
        ("bomb_count", "one-fewer"): "A bomb may beat a larger set: it needs one card fewer for the top rank, "
        "and one fewer again for each rank above that.",
        ("bomb_count", "single"): "One bomb card beats a lower set of any size.",
        ("bomb_clears", True): "A bomb clears the trick at once.",
        ("bomb_out_of_turn", True): "A set of the top rank that beats a lower rank may be played out of turn, "
        "straight after that play.",
        ("pair_tops_bomb", True): "One card of the top rank can be topped by a pair of that rank.",
        ("lead_bomb", False): "A bomb may not be led, unless the hand has no other lead.",
        ("finish_on_bomb", "scum"): "A seat that goes out on a card of the top rank or above, on a wild card, "
        "or on a play that clears at once takes the lowest place left.",
    },
    "ending": {
        ("ending", "play-out"): "A seat with no cards takes the best place left, "
        "and the deal ends when one seat alone holds cards.",
        ("ending", "count-cards"): "The deal ends when the first seat goes out. The others are placed by fewest "
        "cards, and a tie goes to the seat nearer its left.",
        ("ending", "count-values"): "The deal ends when the first seat goes out. The others are placed by the lowest "
        "total of face values, and a tie goes to the seat nearer its left.",
    },
}


def explain(rules: Rules | str) -> list[str]:
    """The whole game under these rules, in order of play. Each item is one or two sentences."""
    rules = as_rules(rules)
    return [*_cards(rules), *_trick(rules), *_bombs(rules), *_ending(rules), *_next_deal(rules)]


def five_card_kind(rules: Rules, move: Move) -> str:
    """What Big Two calls a move, such as `full house`; empty for any other move, and under other rules."""
    if rules.plays != "big-two":
        return ""
    ranking = ranking_of(rules)
    return next((play.kind for play in read_five(rules, ranking, ranking.worst_first(move.cards))), "")


def _sentences(rules: Rules, heading: str) -> list[str]:
    return [text for (name, value), text in _SENTENCES[heading].items() if getattr(rules, name) == value]


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def _cards(rules: Rules) -> Iterator[str]:
    jokers = f" with {_count(rules.jokers * rules.decks, 'joker')}" if rules.jokers else ""
    yield f"{rules.players} players share {_count(rules.decks, 'deck')}{jokers}, {len(rules.deck())} cards in all."
    yield _ORDERS[rules.order]
    if rules.plays == "big-two" or rules.suits != Rules.suits:
        use = "Suits break ties" if rules.plays == "big-two" else "In an exchange, suits break ties"
        yield f"{use}. From low to high, they are {', '.join(_SUIT_NAMES[suit] for suit in rules.suits)}."
    if rules.royal_bombs:
        yield "Above those are the one-eyed jacks (JS, JH), then the suicide king (KH). They are not jacks or a king."
    if rules.jokers:
        yield "Jokers are a rank above all others." + (
            " With other cards, a joker stands for any ordinary card." if rules.joker == "wild" else ""
        )


def _leader(rule: str) -> str:
    named = {"left-of-dealer": "the seat left of the dealer", "president": "the President", "scum": "the Scum"}
    return named.get(rule, f"whoever holds {'a joker' if rule == 'JK' else rule}")


def _trick(rules: Rules) -> Iterator[str]:
    yield f"The last seat deals first, and {_leader(rules.first_lead)} leads."
    if rules.lead_card_played:
        yield "Where a card chose the leader, the first play must hold that card."
    if rules.plays == "big-two":
        yield from _big_two_plays(rules)
    else:
        yield "A lead is a set: one or more cards of one rank. The leader may not pass."
        yield "In turn, each seat answers with a set of the same size and a higher rank, or passes."
    if not rules.pass_locks and rules.trick == "until-all-pass":
        yield "A seat that has passed may play again later in the trick."
    yield from _sentences(rules, "trick")
    yield "Whoever made the last play leads the next trick; if it is out, the next seat to its left that holds cards."


def _big_two_plays(rules: Rules) -> Iterator[str]:
    sets = "a single card, a pair, a triple" if rules.triples else "a single card, a pair"
    yield f"A lead is {sets} or five cards. The leader may not pass."
    yield "In turn, each seat answers with as many cards that are higher, or passes."
    yield "A single or a pair goes by its best card: the rank, then the suit." + (
        " A triple goes by its rank." if rules.triples else ""
    )
    yield (
        "From low to high, five cards may be a straight, a flush, a full house, four of a kind with any fifth card, "
        "or a straight flush. Any of a higher kind beats any of a lower."
    )
    yield from _sentences(rules, "five cards")


def _bombs(rules: Rules) -> Iterator[str]:
    sentences = _sentences(rules, "bombs")
    if sentences:
        turned = ", or the lowest rank in a revolution" if rules.revolution != "no" else ""
        yield f"A bomb is a set of the top rank ({_TOP_RANKS[rules.order]}{turned}) or of a rank above it."
    yield from sentences


def _ending(rules: Rules) -> Iterator[str]:
    yield from _sentences(rules, "ending")
    yield f"The places score {rules.players - 1} points for the President, down to 0 for the Scum."


def _next_deal(rules: Rules) -> Iterator[str]:
    seats = "The players then sit in order of place" if rules.reseat else "The players keep their seats"
    yield f"{seats}, and {_leader(rules.dealer)} deals."
    for place, count in enumerate(rules.exchange):
        if count:
            yield _trade(rules, place, count)
    if not any(rules.exchange):
        yield "No cards are exchanged."
    yield f"In each later deal, {_leader(rules.later_lead)} leads."


def _trade(rules: Rules, place: int, count: int) -> str:
    def holder(place: int) -> str:
        name = title(place, rules.players)
        return f"the Citizen in place {place + 1}" if name == "Citizen" else f"the {name}"

    def cards(which: str) -> str:
        return f"its {which} card" if count == 1 else f"its {count} {which} cards"

    upper, lower = holder(place), holder(rules.players - 1 - place)
    if rules.communism:
        return f"T{upper[1:]} gives {lower} {cards('best')}, and at the same time {lower} gives {cards('worst')}."
    back = (
        cards("lowest")
        if rules.exchange_return == "lowest"
        else f"any {'one card' if count == 1 else f'{count} cards'}"
    )
    return f"T{lower[1:]} gives {upper} {cards('best')}, and {upper} then gives back {back}."
