"""Rule sets that between them fill every section of the encoding."""

import numpy as np

from arena_sdk.president import PRESETS, Rules

SUPPORTED = dict(PRESETS) | {
    "suits": Rules(suit_lock=True, spade_three=True, jokers=2, pass_locks=True, eight_cut=True),
    "crowd": Rules(players=10, decks=3, jokers=2, spade_three=True, royal_bombs=True, bomb_out_of_turn=True),
    "lead card": Rules(suits="CSHD", first_lead="3S", later_lead="4H", lead_card_played=True),
    "counted": Rules(players=3, ending="count-cards", exchange=(17,), joker="wild", reseat=False),
}


def scrambled(observations):
    """A legal action that depends on the observation alone, for one or for a batch."""
    mask = observations["action_mask"]
    key = np.rint(observations["observation"] * 97).astype(int) @ np.arange(observations["observation"].shape[-1])
    return (mask.cumsum(axis=-1) > (key % mask.sum(axis=-1))[..., None]).argmax(axis=-1)
