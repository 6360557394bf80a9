"""What each feature of a move is worth in Daihinmin, in points of the deal. A name such as `hold_few` is a product.

Features overlap, so one number means little alone. The four columns are the stages of a deal: three or more opponents
and over 24 unseen cards, three or more and fewer cards, two opponents, and one.

`examples/train_montecarlo` fits the numbers from zero by self-play, and writes them here. It has these features again
in Rust, so change both together. Judge a change with `arena compare --fast`, giving both bots `most_playouts=0`.
"""

from types import SimpleNamespace

WEIGHTS = {
    # For each group that a move leaves. `low` is the share of the unseen cards that are stronger than the group.
    "single": (0.15, 0.17, 0.10, 0.01),
    "single_low": (-0.94, -1.04, -0.65, -0.18),
    "single_hold": (0.01, 0.04, 0.00, 0.04),
    "pair": (0.26, 0.16, 0.12, 0.00),
    "pair_low": (-0.66, -0.52, -0.13, -0.06),
    "pair_hold": (-0.01, 0.07, 0.10, 0.12),
    "triple": (0.27, 0.13, 0.17, -0.01),
    "triple_low": (-0.55, -0.38, -0.17, -0.04),
    "triple_hold": (0.03, 0.05, 0.08, 0.17),
    "sequence": (0.48, 0.08, -0.10, -0.03),
    "sequence_low": (-0.69, -0.36, 0.04, 0.04),
    "sequence_hold": (-0.28, 0.03, 0.14, 0.12),
    "single_low_squared": (0.38, 0.33, 0.19, 0.06),
    "set_low_squared": (0.20, 0.04, -0.13, 0.02),
    "spare_high": (0.07, 0.16, 0.02, 0.00),  # Each further card of a high set, which can be played apart.
    "eight": (0.01, -0.01, 0.06, 0.03),  # A group with an 8 always holds, and has this in place of the above.
    "spare_eight": (0.17, 0.15, 0.13, 0.04),
    "revolution_in_hand": (0.13, 0.13, 0.21, 0.08),
    # For the hand that it leaves. `few` is one over the number of groups.
    "joker": (0.54, 0.36, 0.37, 0.26),
    "joker_few": (-0.89, 0.55, -0.11, -0.20),
    "spade_three": (0.06, 0.03, 0.03, 0.12),  # While the joker is unseen.
    "worst": (0.56, 0.28, 0.35, 0.30),  # The greatest risk of being beaten, since the last play need not hold.
    "lowest": (0.17, 0.28, 0.22, 0.01),  # The `low` of the lowest single, for the same reason.
    "way_out": (0.25, 0.29, 0.26, 0.41),  # Roughly the chance that every group but the last holds.
    "sure": (-0.12, -0.13, -0.13, -0.27),  # That to the fourth power.
    "control": (1.10, 0.47, 0.37, -0.05),  # The groups' average chance to hold.
    # For the chance that the move wins the lead. `hurry` is one over the size of the smallest other hand.
    "hold": (0.10, 0.15, 0.00, -0.16),
    "hold_way_out": (0.12, 0.33, -0.11, -0.28),
    "hold_sure": (0.25, 0.84, 0.50, 0.59),  # Here the chance counts twice.
    "hold_control": (-0.19, -0.10, 0.04, 0.14),
    "hold_few": (0.70, 0.15, 0.22, 0.14),
    "hold_hurry": (0.11, 0.09, 0.18, 0.30),
    # For a pass on another seat's play.
    "passing": (0.16, 0.16, 0.11, 0.01),
    "pass_way_out": (0.21, 0.17, 0.05, -0.05),
    "pass_control": (-0.69, -0.59, -0.40, -0.24),
    "pass_hurry": (0.21, 0.09, 0.18, 0.31),
    "pass_feeds": (-0.24, -0.21, -0.31, -0.54),  # One over the size of the hand that would lead next.
    # For a play. `cover` is the best chance to hold of a like group in hand, which could win the trick back.
    "lead_single": (-0.19, -0.14, -0.15, -0.09),
    "lead_pair": (-0.07, -0.05, -0.04, -0.04),
    "lead_hold": (-0.10, -0.20, -0.12, 0.07),
    "lead_low_control": (-0.61, -0.88, -0.51, -0.08),
    "lead_cover": (0.08, 0.21, 0.19, 0.17),
    "answer_low": (0.08, 0.01, 0.12, 0.00),
    "answer_hold_on_low": (0.10, 0.10, 0.13, 0.08),  # Winning a trick that others could have shed low cards on.
    "answer_cover": (0.15, 0.30, 0.11, 0.10),
    "lock_with_best": (0.09, 0.14, 0.06, 0.06),  # A single under a lock, with the suit's best card still in hand.
    "revolution": (0.17, 0.17, 0.16, 0.13),
}
GIVING_THE_LEAD = -0.32  # Giving away the 3D, whose holder leads first.


def _stage(column: int) -> SimpleNamespace:
    weights = {name: row[column] for name, row in WEIGHTS.items()}
    by_kind = [
        (
            weights[kind],
            weights[f"{kind}_low"],
            weights["single_low_squared" if kind == "single" else "set_low_squared"],
            weights[f"{kind}_hold"],
        )
        for kind in ("single", "pair", "triple", "sequence")
    ]
    return SimpleNamespace(**weights, by_kind=by_kind)


EARLY, LATER, THREE_LEFT, TWO_LEFT = map(_stage, range(4))
