"""Writes the source of honest bots, as a class might: many alike, some hardly begun, a few that watch their rivals.

The scoring bots draw on one small stock of ideas and phrases, so they are more alike than people's programs are.
"""

from arena.shipped import example_bots, shipped
from tests.support.pages import code_blocks

# Each idea has two phrasings. They add to `cost`, and {w} is a weight and {n} a small number.
_ANSWERS = [
    ("cost += {w} * rank / 4", "if rank > 5 + {n}:\n    cost += {w} * (rank - 5) / 2"),
    (
        "if sum(1 for c in view.hand if view.strength(c) == rank) > size:\n    cost += {w} * 2",
        "spare = ranks.count(rank) - size\ncost += {w} * spare",
    ),
    ("cost -= {w} * size / 2", "if size >= 2 and view.table is None:\n    cost -= {w}"),
    (
        "if rank == max(ranks) and len(ranks) > 2 + {n}:\n    cost += {w} * 2",
        "above = [r for r in ranks if r > rank]\nif not above and len(set(ranks)) > {n}:\n    cost += {w}",
    ),
    (
        "if min(n for s, n in enumerate(view.counts) if n and s != view.seat) <= {n}:\n    cost -= {w} * rank / 3",
        "for seat, left in enumerate(view.counts):\n    if seat != view.seat and 0 < left < {n}:\n"
        "        cost -= {w} * rank / 5",
    ),
    ("if len(set(ranks)) == 2:\n    cost -= {w} * rank", "cost -= {w} * rank / len(ranks)"),
    (
        "if view.table is None and size in view.counts:\n    cost += {w}",
        "following = view.counts[(view.seat + 1) % len(view.counts)]\ncost += {w} * (following == size)",
    ),
    (
        "if view.table is not None:\n    cost += {w} * (rank - view.strength(view.table.cards[0])) / 4",
        "jump = rank - view.strength(view.table.cards[0]) if view.table else 0\nif jump > {n}:\n    cost += {w}",
    ),
    (
        "rest = [r for r in ranks if r != rank]\nif rest:\n    cost -= {w} * sum(rest) / len(rest)",
        "low = len([r for r in set(ranks) if r < 7 and r != rank])\ncost += {w} * low / 2",
    ),
    (
        "if view.titles and view.titles[(view.seat + 1) % len(view.titles)] == 'President':\n"
        "    cost -= {w} * rank / 4",
        "after = (view.seat + 1) % len(view.scores)\nif view.scores[after] > view.scores[view.seat]:\n"
        "    cost -= {w} * rank / 5",
    ),
]
_PASSES = [
    ("cost += {w} * 6 / len(ranks)", "if len(ranks) <= 2 + {n}:\n    cost += {w} * 3"),
    (
        "if view.counts[view.last_player] <= {n}:\n    cost += {w} * 3",
        "cost += {w} * 4 / (1 + view.counts[view.last_player])",
    ),
    (
        "if view.titles and view.titles[view.last_player] == 'Scum':\n    cost -= {w} * 2",
        "if view.titles[view.last_player : view.last_player + 1] == ('President',):\n    cost += {w} * 2",
    ),
    (
        "if view.scores[view.last_player] == max(view.scores):\n    cost += {w} * 2",
        "gap = view.scores[view.last_player] - view.scores[view.seat]\ncost += {w} * max(-2, min(2, gap / 3))",
    ),
    ("cost += {w} * len([r for r in ranks if r >= 11])", "cost -= {w} * view.strength(view.table.cards[0]) / 6"),
    ("cost += {w} * view.counts.count(0)", "if sum(view.counts) < 8 * {n}:\n    cost += {w}"),
]
_GIFTS = [
    "",
    "",
    "return sorted(view.hand, key=lambda c: (sum(o.rank == c.rank for o in view.hand[:9]) != 1, c))[:count]",
    "start = 0 if view.scores[view.seat] < max(view.scores) else {n}\nreturn view.hand[start : start + count]",
]
_SCORERS = [
    """\
from arena_sdk import Bot, run


def play_cost(view, move, ranks):
    rank, size, cost = view.strength(move.cards[0]), len(move.cards), 0
{answer}
    return cost


def pass_cost(view, ranks):
    cost = {passing}
{passes}
    return cost


class Player(Bot):
    def play(self, view):
        ranks = [view.strength(card) for card in view.hand]
        return min(view.legal_moves, key=lambda m: pass_cost(view, ranks) if m.is_pass else play_cost(view, m, ranks))
""",
    """\
import arena_sdk
from arena_sdk import run


def rate(view, move, ranks):
    size = len(move.cards)
    rank = view.strength(move.cards[-1])
    cost = 0.0
{answer}
    return -cost


def rate_waiting(view, ranks):
    cost = {passing}
{passes}
    return -cost


class Player(arena_sdk.Bot):
    def play(self, view):
        ranks = list(map(view.strength, view.hand))
        best, best_value = None, float("-inf")
        for move in view.legal_moves:
            value = rate(view, move, ranks) if move.cards else rate_waiting(view, ranks)
            if value > best_value:
                best, best_value = move, value
        return best
""",
]
_RULES = [
    "if view.table and len(view.hand) > 3 + {n} and view.legal_moves[0].cards[0].rank in 'A2':\n"
    "    return view.legal_moves[-1]",
    "if len(view.hand) <= 1 + {n}:\n    return [m for m in view.legal_moves if m.cards][-1]",
    "if view.table is None:\n    return max(view.legal_moves, key=lambda m: len(m.cards))",
    "if view.table and 0 < view.counts[view.last_player] <= {n}:\n    return view.legal_moves[-2]",
    "if view.random.random() < {n} / 15:\n    return view.random.choice(view.legal_moves)",
]
_END = '\n\nif __name__ == "__main__":\n    run(Player())\n'


def scorer(rng):
    """Weighs every move by five to nine ideas."""
    answers = [_ANSWERS[0], _ANSWERS[1], *rng.sample(_ANSWERS[2:], rng.randint(2, 4))]
    rng.shuffle(answers)
    source = rng.choice(_SCORERS).format(
        answer=_lines([rng.choice(idea) for idea in answers], rng, 1),
        passes=_lines([rng.choice(idea) for idea in rng.sample(_PASSES, rng.randint(1, 3))], rng, 1),
        passing=round(rng.uniform(1, 4), 1),
    )
    if gift := rng.choice(_GIFTS):
        source += f"\n    def give_back(self, view, count):\n{_lines([gift], rng, 2)}\n"
    return source + _END


def public(name):
    """A bot that everyone is given."""
    if name == "tutorial":
        return code_blocks("writing-a-bot.md", "python")[0]
    return ((shipped("starters") / "python" if name == "starter" else example_bots()[name]) / "bot.py").read_text()


def with_a_rule(name, rng):
    """A public bot with one rule put first. There are so few rules that two authors often choose the same."""
    head, signature, rest = public(name).partition("    def play(")
    line, _, rest = rest.partition("\n")
    return f"{head}{signature}{line}\n{_lines([rng.choice(_RULES)], rng, 2)}\n{rest}"


def honest_class(rng):
    """Thirty sources."""
    untouched = ["starter", "starter", "starter", "greedy", "lowest", "tutorial", "tutorial"]
    begun = ["starter", "starter", "starter", "greedy", "tutorial", "tutorial", "thrifty", "thrifty"]
    return [*map(public, untouched), *(with_a_rule(name, rng) for name in begun), *(scorer(rng) for _ in range(15))]


def _lines(snippets, rng, depth):
    filled = (snippet.format(w=round(rng.uniform(0.4, 2), 2), n=rng.randint(2, 4)) for snippet in snippets)
    return "\n".join("    " * depth + line for snippet in filled for line in snippet.splitlines())
