"""The named rule sets, each as its differences from the classic game."""

from typing import Any

PRESET_OPTIONS: dict[str, dict[str, Any]] = {
    "classic": {},
    "office": {"players": 6, "exchange": (3, 2, 1)},
    "communism": {"communism": True, "exchange": (2, 2)},
    "west-coast": {"order": "ace-high"},
    "red-three": {"order": "red-three-high"},
    "revolution": {"revolution": "lead", "jokers": 2, "exchange": (2, 1)},
    "royal": {"royal_bombs": True, "bomb_count": "one-fewer"},
    "party": {
        "first_lead": "3S",
        "bomb_count": "single",
        "bomb_clears": True,
        "lead_bomb": False,
        "finish_on_bomb": "scum",
        "equal_rank": "skips",
        "quick_clear": True,
        "beat_own": True,
    },
    "uecda": {
        "players": 5,
        "jokers": 1,
        "joker": "wild",
        "exchange": (2, 1),
        "reseat": False,
        "first_lead": "3D",
        "later_lead": "3D",
        "pass_locks": True,
        "beat_own": True,
        "revolution": "any",
        "sequences": True,
        "eight_cut": True,
        "suit_lock": True,
        "spade_three": True,
    },
    "big-two": {"plays": "big-two", "suits": "DCHS", "exchange": (2, 1), "first_lead": "3D", "lead_card_played": True},
}

PRESET_SUMMARIES = {
    "classic": "The plain game: sets, 2s high, one card exchanged.",
    "office": "Six players, and three pairs of them exchange cards.",
    "communism": "The winners give their best cards to the losers.",
    "west-coast": "Aces are high and 2s are low.",
    "red-three": "Red 3s are highest and 2s are wild.",
    "revolution": "Two jokers, and a lead of four of a kind reverses the order.",
    "royal": "Fewer 2s beat more cards; the one-eyed jacks and the suicide king beat 2s.",
    "party": "A 2 clears, equal ranks skip, and anyone may complete four of a kind.",
    "uecda": "The card play of the UEC Computer Daihinmin Competition: sequences, locks and a wild joker.",
    "big-two": "Suits break ties, and five cards make a straight, a flush or better.",
}
