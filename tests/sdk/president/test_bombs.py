"""Bombs, and plays out of turn."""

from tests.sdk.president.positions import check, table

# fmt: off

TENS = "TC TD TH 3C"
LED = "0:TC TD TH"
BOMBS = "2C 2D 2H 2S JH JS KH"


@table(
    ("same", "royal_bombs=true", f"{TENS}/{BOMBS}/4C", LED, "1> 2C 2D 2H, pass"),
    ("one fewer for each tier", "preset=royal", f"{TENS}/{BOMBS}/4C", LED, "1> 2C 2D, 2C 2D 2H, JH, JH JS, KH, pass"),
    ("single", "bomb_count=single", f"{TENS}/2C 2D 2H 2S/4C", LED, "1> 2C, 2C 2D, 2C 2D 2H, pass"),
    ("tiers count from the table's", "preset=royal", "2C 2D 2H 3C/JH JS KH/4C", "0:2C 2D 2H", "1> JH JS, KH, pass"),
    ("jokers are the next tier", "bomb_count=one-fewer jokers=2", "2C 2D 2H 3C/JK JK/4C", "0:2C 2D 2H",
     "1> JK JK, pass"),
    ("or the fourth", "preset=royal jokers=1", "2C 2D 2H 2S 3C/JK KH/4C", "0:2C 2D 2H 2S", "1> JK, pass"),
    ("the next answer has the new size", "bomb_count=single jokers=2", f"{TENS}/2C 4D/JK JK", f"{LED};1:2C",
     "2> JK, pass"),
    ("an equal bomb is not smaller", "bomb_count=single equal_rank=allowed", "2C 2D 3C/2H/4C", "0:2C 2D", "1> pass"),
    ("aces under ace-high", "bomb_count=single order=ace-high", f"{TENS}/AC 2C/4C", LED, "1> AC, pass"),
    ("red 3s", "bomb_count=single order=red-three-high", f"{TENS}/3H AC 2C/4C", LED, "1> 3H, pass"),
    ("royal bombs leave their ranks", "royal_bombs=true", "JC JD JH KH KS/4C/5C", "", "0> JC, JC JD, KS, JH, KH"),
    ("a bomb clears", "bomb_clears=true", "9C 3C/2C 5C/4C", "0:9C;1:2C", "1> 5C"),
    ("an ace does not", "bomb_clears=true", "9C 3C/AC 5C/4C", "0:9C;1:AC", "2>"),
    ("nor a sequence up to 2", "bomb_clears=true sequences=true", "KC AC 2C 3C/5C/4C", "0:KC AC 2C", "1> pass"),
    ("a pair tops one", "pair_tops_bomb=true", "2C 3C/2D 2H 2S/4C", "0:2C", "1> 2D 2H, pass"),
    ("with a joker too", "pair_tops_bomb=true jokers=1 joker=wild", "2C 3C/2D JK/4C", "0:2C", "1> 2D JK=2, JK, pass"),
    ("and skips nobody", "pair_tops_bomb=true equal_rank=skips", "2C 3C/2D 2H 5C/4C", "0:2C;1:2D 2H", "2>"),
    ("but not one joker", "pair_tops_bomb=true jokers=2 decks=2", "JK 3C/JK JK/4C", "0:JK", "1> pass"),
    ("no bomb is led", "lead_bomb=false jokers=1", "2C JK AC/5C/4C", "", "0> AC"),
    ("with a reason", "lead_bomb=false", "2C AC/5C/4C", "0:2C", "! bomb may not be led"),
    ("unless there is no other lead", "lead_bomb=false jokers=1", "2C JK/5C/4C", "", "0> 2C, JK"),
    ("a wild 2 is another lead", "lead_bomb=false preset=red-three", "3H 2C/5C/4C", "0:3H", "! bomb may not be led"),
    ("and so is a sequence", "lead_bomb=false jokers=2 joker=wild sequences=true", "2C JK JK/5C/4C", "",
     "0> JK=KC JK=AC 2C"),
    ("a bomb may still answer", "lead_bomb=false", "9C 3C/2C 5C/4C", "0:9C", "1> 2C, pass"),
)
def test_bombs(row):
    check(row)


OUT = "bomb_out_of_turn=true"


@table(
    ("the trick goes on from the bomber", OUT, "9C 3C/TC/2C 5C/4C", "0:9C;2:2C;3:pass;0:pass;1:pass", "2> 5C"),
    ("an offer not taken", OUT, "9C 3C/TC/2C 5C/4C", "0:9C", "1> TC, pass"),
    ("a later seat may take it", OUT, "9C 3C/TC/2C 5C/2D 4C", "0:9C;3:2D", "0> pass"),
    ("it must be a legal answer", OUT, "9C 9D 3C/TC/2C 5C", "0:9C 9D;2:2C", "! turn of seat 1"),
    ("a wild card may help", f"{OUT} jokers=1 joker=wild", "9C 9D 3C/TC/2C JK 5C", "0:9C 9D;2:2C JK", "0>"),
    ("not on its own rank", f"{OUT} equal_rank=allowed", "2D 3C/TC/2C 5C", "0:2D;2:2C", "! turn of seat 1"),
    ("not a royal bomb", f"{OUT} royal_bombs=true", "9C 3C/TC/KH 5C", "0:9C;2:KH", "! turn of seat 1"),
    ("not against a lock", f"{OUT} suit_lock=true", "9C 2D 3C/TC 4C/5C", "0:9C;1:TC;0:2D", "! turn of seat 2"),
    ("not after a pass", OUT, "9C 3C/TC/4C/2C 5C", "0:9C;1:pass;3:2C", "! turn of seat 2"),
    ("not by the player", OUT, "9C 2C 3C/TC/4C", "0:9C;0:2C", "! turn of seat 1"),
    ("by the seat due to be skipped", f"{OUT} equal_rank=skips", "9C 3C/9D 4D/2C 5C", "0:9C;1:9D;2:2C", "0>"),
    ("to decline is not to pass", f"{OUT} pass_locks=true", "9C 3C/2C TC/4C", "0:9C;1:decline", "1> TC, 2C, pass"),
    ("a declined offer is gone", OUT, "9C 3C/TC/2C 5C", "0:9C;2:decline;2:2C", "! turn of seat 1"),
    ("only an offer is declined", OUT, "9C 3C/TC/4C", "0:9C;1:decline", "! no offer"),
)
def test_bombs_out_of_turn(row):
    check(row)


QUICK = "quick_clear=true"


@table(
    ("three on one", QUICK, "6C 3C/6D 6H 6S 9C/4C", "0:6C", "1> 6D 6H 6S, 9C, pass"),
    ("one on three", QUICK, "6C 6D 6H 3C/9C/6S 4C", "0:6C 6D 6H;2:6S", "2> 4C"),
    ("exactly four", f"{QUICK} decks=2", "6C 6D 3C/9C/6S 6S 6H 4C", "0:6C 6D;2:6S 6S 6H", "! turn of seat 1"),
    ("never from four", f"{QUICK} decks=2", "6C 6D 6H 6S 3C/6C 6D 6H 6S/4C", "0:6C 6D 6H 6S", "1> pass"),
    ("the count runs down the pile", f"{QUICK} equal_rank=allowed", "6C 6S 3C/6D 9C/6H 4C",
     "0:6C;1:6D;2:6H;0:6S", "0> 3C"),
    ("a wild card on top stops it", f"{QUICK} jokers=1 joker=wild", "6C JK 3C/6D 6H 6S/4C", "0:6C JK", "1> pass"),
    ("on one's own play", f"{QUICK} beat_own=true", "6C 6D 6H 6S 3C/9C/4C", "0:6C;1:pass;2:pass",
     "0> 6D 6H 6S, pass"),
    ("not when locked out", f"{QUICK} pass_locks=true", "5C 3C/6D 6H 6S/6C 4C", "0:5C;1:pass;2:6C;1:6D 6H 6S",
     "! turn of seat 0"),
    ("on a seat that just went out", QUICK, "6C/9C/6D 6H 6S 4C", "0:6C;2:6D 6H 6S", "2> 4C"),
    ("not after the end", QUICK, "5C/6C/6D 6H 6S", "0:5C;1:6C;2:6D 6H 6S", "! over"),
)
def test_quick_clear(row):
    check(row)
