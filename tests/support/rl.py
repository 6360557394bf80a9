"""Rule sets that between them fill every section of the encoding."""

from arena_sdk.president import PRESETS, Rules

SUPPORTED = {name: rules for name, rules in PRESETS.items() if name not in ("uecda", "red-three", "big-two")} | {
    "suits": Rules(suit_lock=True, spade_three=True, jokers=2, pass_locks=True, eight_cut=True),
    "crowd": Rules(players=10, decks=3, jokers=2, spade_three=True, royal_bombs=True, bomb_out_of_turn=True),
    "lead card": Rules(suits="CSHD", first_lead="3S", later_lead="4H", lead_card_played=True),
    "counted": Rules(players=3, ending="count-cards", exchange=(17,), joker="wild", reseat=False),
}
