"""What each feature of a move is worth in Daihinmin, in points of the deal. A name such as `hold_few` is a product.

Features overlap, so one number means little alone. The four columns are the stages of a deal: three or more opponents
and over 24 unseen cards, three or more and fewer cards, two opponents, and one.

The numbers were fitted from zero by natural policy gradient, over 1.5 million deals in which every seat chose by a
softmax of its scores, at a temperature that fell from 0.2 to 0.02. The fitter was a separate C++ copy of the game and
of these features, and is not kept. Judge a change with `arena compare --fast`, giving both bots `most_playouts=0`.
"""

from types import SimpleNamespace

WEIGHTS = {
    # For each group that a move leaves. `low` is the share of the unseen cards that are stronger than the group.
    "single": (0.12, 0.13, 0.06, 0.00),
    "single_low": (-1.02, -0.90, -0.54, -0.16),
    "single_hold": (0.12, 0.08, 0.04, 0.04),
    "pair": (0.11, 0.06, 0.06, -0.02),
    "pair_low": (-0.48, -0.19, -0.06, 0.01),
    "pair_hold": (0.14, 0.18, 0.09, 0.09),
    "triple": (0.03, 0.01, 0.09, 0.03),
    "triple_low": (-0.27, -0.11, -0.04, 0.00),
    "triple_hold": (0.24, 0.19, 0.07, 0.06),
    "sequence": (0.23, 0.08, 0.00, -0.03),
    "sequence_low": (-0.46, -0.26, -0.08, 0.03),
    "sequence_hold": (0.03, 0.13, 0.04, 0.10),
    "single_low_squared": (0.45, 0.31, 0.12, 0.06),
    "set_low_squared": (0.07, -0.13, -0.14, -0.02),
    "spare_high": (0.15, 0.13, 0.07, 0.02),  # Each further card of a high set, which can be played apart.
    "eight": (0.11, 0.07, 0.09, 0.04),  # A group with an 8 always holds, and has this in place of the above.
    "spare_eight": (0.17, 0.15, 0.11, 0.05),
    "revolution_in_hand": (0.09, 0.10, 0.11, 0.05),
    # For the hand that it leaves. `few` is one over the number of groups.
    "joker": (0.53, 0.44, 0.37, 0.27),
    "joker_few": (-0.12, -0.04, -0.10, 0.02),
    "spade_three": (0.06, 0.08, 0.06, 0.10),  # While the joker is unseen.
    "worst": (-0.01, 0.04, 0.14, 0.10),  # The greatest risk of being beaten, since the last play need not hold.
    "lowest": (0.15, 0.23, 0.22, 0.06),  # The `low` of the lowest single, for the same reason.
    "way_out": (0.30, 0.31, 0.19, 0.20),  # Roughly the chance that every group but the last holds.
    "sure": (-0.11, -0.14, -0.10, -0.11),  # That to the fourth power.
    "control": (0.28, 0.08, 0.24, -0.04),  # The groups' average chance to hold.
    # For the chance that the move wins the lead. `hurry` is one over the size of the smallest other hand.
    "hold": (0.20, 0.16, 0.03, -0.09),
    "hold_way_out": (0.32, 0.24, -0.04, -0.12),
    "hold_sure": (0.21, 0.65, 0.43, 0.42),  # Here the chance counts twice.
    "hold_control": (-0.24, -0.06, 0.01, 0.13),
    "hold_few": (0.41, 0.10, 0.23, 0.09),
    "hold_hurry": (0.10, 0.08, 0.10, 0.19),
    # For a pass on another seat's play.
    "passing": (0.12, 0.12, 0.11, 0.03),
    "pass_way_out": (0.17, 0.19, 0.11, -0.02),
    "pass_control": (-0.58, -0.46, -0.32, -0.12),
    "pass_hurry": (0.19, 0.05, 0.11, 0.21),
    "pass_feeds": (-0.17, -0.14, -0.36, -0.42),  # One over the size of the hand that would lead next.
    # For a play. `cover` is the best chance to hold of a like group in hand, which could win the trick back.
    "lead_single": (-0.15, -0.09, -0.11, -0.04),
    "lead_pair": (-0.08, -0.01, -0.02, 0.00),
    "lead_hold": (-0.08, -0.12, -0.09, 0.01),
    "lead_low_control": (-0.42, -0.57, -0.40, -0.07),
    "lead_cover": (0.14, 0.22, 0.20, 0.13),
    "answer_low": (0.02, 0.05, 0.11, 0.07),
    "answer_hold_on_low": (0.08, 0.07, 0.12, 0.06),  # Winning a trick that others could have shed low cards on.
    "answer_cover": (0.12, 0.25, 0.19, 0.07),
    "lock_with_best": (0.12, 0.15, 0.09, 0.04),  # A single under a lock, with the suit's best card still in hand.
    "revolution": (0.12, 0.13, 0.15, 0.07),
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
