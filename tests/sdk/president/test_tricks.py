"""Leading, answering, passing and clearing."""

from tests.sdk.president.positions import check, table

# fmt: off


@table(
    ("leads are sets, weakest first", "", "KD 6S 6C 6H/3C/3D", "", "0> 6C, 6C 6H, 6C 6H 6S, KD"),
    ("any suits may be played", "", "6S 6C 6H/7C 7S/3D", "0:6S 6H", "1> 7C 7S, pass"),
    ("the leader may not pass", "", "6S/3C/3D", "0:pass", "! leader may not pass"),
    ("a set is one rank", "", "6S 7S/3C/3D", "0:6S 7S", "! not a set"),
    ("a card cannot be played twice", "", "6S 7S/3C/3D", "0:6S 6S", "! does not hold 6S"),
    ("an answer is as large", "", "6S 4C/9C 9D/3D", "0:6S;1:9C 9D", "! must have 1 card"),
    ("an answer is higher", "", "6S 4C/6C 9D/3D", "0:6S;1:6C", "! not higher"),
    ("2 is above the ace", "", "AS 4C/2C KD/3D", "0:AS", "1> 2C, pass"),
    ("seats keep their turn", "", "6S 4C/9C/TD", "0:6S;2:TD", "! turn of seat 1"),
    ("a pass does not lock", "", "4S 4C/QC/6D 3D", "0:4S;1:pass;2:6D;0:pass", "1> QC, pass"),
    ("the last player leads", "", "4S 4C/QC 5C/6D", "0:4S;1:QC;2:pass;0:pass", "1> 5C"),
    ("all answer a seat that is out", "", "AS/5C/6D/2D 3D", "0:AS;1:pass;2:pass", "3> 2D, pass"),
    ("the lead passes over seats that are out", "", "4S 3C/5C/6D/7D", "0:4S;1:5C;2:6D;3:pass;0:pass", "3> 7D"),
    ("nothing follows the end", "", "4S/5C/6D", "0:4S;1:5C;2:pass", "! over"),
    ("three decks make long sets", "decks=3", "9C 9C 9C 9S 9S/3C/3C", "0:9S 9C 9C 9S 9C;1:pass;2:pass", "1> 3C"),
    ("ace-high", "order=ace-high", "2S AS 3S/4C/4D", "", "0> 2S, 3S, AS"),
)
def test_the_classic_game(row):
    check(row)


@table(
    ("one lap ends with the last seat", "trick=one-lap", "4S AS/5C 3C/6D 3D", "0:4S;1:5C;2:6D", "2> 3D"),
    ("one lap of passes", "trick=one-lap", "4S AS/5C/6D", "0:4S;1:pass;2:pass", "0> AS"),
    ("a skip uses up the lap's turn", "trick=one-lap equal_rank=skips", "4S AS/4C 3C/6D", "0:4S;1:4C", "1> 3C"),
    ("no skip into the next trick", "trick=one-lap equal_rank=skips", "4S AS/5C/4D", "0:4S;1:pass;2:4D", "0> AS"),
    ("a pass locks", "pass_locks=true", "4S TS 3S/AC/6D 3D", "0:4S;1:pass;2:6D;0:TS;2:pass", "0> 3S"),
    ("a clear unlocks", "pass_locks=true", "4S 5S 3S/AC/6D", "0:4S;1:pass;2:pass;0:5S", "1> AC, pass"),
    ("a turn on one's own play", "beat_own=true", "4S 5S 3S/AC/6D", "0:4S;1:pass;2:pass", "0> 5S, pass"),
    ("which others may answer", "beat_own=true", "4S 5S 3S/AC/6D", "0:4S;1:pass;2:pass;0:5S", "1> AC, pass"),
    ("or a pass to clear", "beat_own=true", "4S 5S 3S/AC/6D", "0:4S;1:pass;2:pass;0:pass", "0> 3S, 5S"),
    ("but not for a seat that is out", "beat_own=true", "KS/5C/6D", "0:KS;1:pass;2:pass", "1> 5C"),
    ("an own play is no lead", "beat_own=true revolution=lead decks=2 pass_locks=true",
     "3C 3D 3H 3S 4C 4D 4H 4S 3C 3D 3H 3S 9C/5C/6D", "0:4C 4D 4H 4S;1:pass;2:pass;0:3C 3D 3H 3S;0:3C 3D 3H 3S",
     "! not higher"),
    ("equal rank", "equal_rank=allowed", "9S 3S/9C 8C 3C/9D", "0:9S;1:9C", "2> 9D, pass"),
    ("equal jokers", "equal_rank=allowed jokers=2", "JK 3S/JK 2C/9D", "0:JK", "1> JK, pass"),
    ("equal rank skips", "equal_rank=skips", "9S 3S/9C 3C/AD/KD", "0:9S;1:9C", "3> KD, pass"),
    ("a higher rank does not", "equal_rank=skips", "9S 3S/TC 3C/AD/KD", "0:9S;1:TC", "2>"),
    ("a skipped seat has passed", "equal_rank=skips", "9S 3S/9C 3C/AD", "0:9S;1:9C;0:pass", "1> 3C"),
    ("but may play later", "equal_rank=skips pass_locks=true", "9S TS 3S/9C 3C/AD", "0:9S;1:9C;0:TS;1:pass", "2>"),
    ("a seat that goes out still skips", "equal_rank=skips", "9S 3S/9C/AD/KD", "0:9S;1:9C", "3>"),
)
def test_how_the_turn_goes_round(row):
    check(row)


FOUR = "0:7C 7D 7H 7S"


@table(
    ("none by default", "", "7C 7D 7H 7S 3C AC/4C/5C", f"{FOUR};1:pass;2:pass", "0> 3C, AC"),
    ("a lead starts one", "revolution=lead", "7C 7D 7H 7S 3C AC/4C/5C", f"{FOUR};1:pass;2:pass", "0> AC, 3C"),
    ("at once", "revolution=lead", "7C 7D 7H 7S 3C/4C 4D 4H 4S 9C 9D 9H 9S/5C", FOUR, "1> 4C 4D 4H 4S, pass"),
    ("an answer ends it", "revolution=lead", "7C 7D 7H 7S 3C/4C 4D 4H 4S 9C KC/5C",
     f"{FOUR};1:4C 4D 4H 4S;2:pass;0:pass", "1> 9C, KC"),
    ("bombs stay on top", "revolution=any jokers=1 royal_bombs=true", "7C 7D 7H 7S JK KH JS 3C 2C/4C/5C",
     f"{FOUR};1:pass;2:pass", "0> 2C, 3C, JS, KH, JK"),
    ("a joker counts", "revolution=any jokers=1 joker=wild", "7C 7D 7H JK 3C AC/4C/5C",
     "0:7C 7D 7H JK;1:pass;2:pass", "0> AC, 3C"),
    ("four in a row do not", "revolution=any sequences=true", "4S 5S 6S 7S 3C AC/4C/5C",
     "0:4S 5S 6S 7S;1:pass;2:pass", "0> 3C, AC"),
    ("five in a row do", "revolution=any sequences=true", "3S 4S 5S 6S 7S 3C AC/4C/5C",
     "0:3S 4S 5S 6S 7S;1:pass;2:pass", "0> AC, 3C"),
    ("but not under lead", "revolution=lead sequences=true", "3S 4S 5S 6S 7S 3C AC/4C/5C",
     "0:3S 4S 5S 6S 7S;1:pass;2:pass", "0> 3C, AC"),
    ("a play that clears still reverses", "revolution=any eight_cut=true", "8C 8D 8H 8S 3C AC/4C/5C",
     "0:8C 8D 8H 8S", "0> AC, 3C"),
)
def test_revolution(row):
    check(row)


@table(
    ("out on an 8", "eight_cut=true", "8S/4C 9C/5C", "0:8S", "1> 4C, 9C"),
    ("out on a bomb that clears", "bomb_clears=true", "5S 4S/2C/6C", "0:5S;1:2C", "2> 6C"),
    ("out on a quick clear", "quick_clear=true", "5S 4S/6C/5C 5D 5H/7C", "0:5S;2:5C 5D 5H", "3> 7C"),
    ("out on the 3 of spades", "spade_three=true jokers=1", "JK 4S/3S/6C", "0:JK;1:3S", "2> 6C"),
    ("out on a clear, with no own turn", "eight_cut=true beat_own=true", "8S/4C/5C", "0:8S", "1> 4C"),
    ("a clear ends locks of both kinds", "preset=uecda", "4H 5S 3C/AC/6H 3D/8H 4D",
     "0:4H;1:pass;2:6H;3:8H;3:4D;0:5S", "1> AC, pass"),
    ("a clear ends the count", "quick_clear=true", "5S 5H 4S/6C/5C 5D 3C", "0:5S;1:pass;2:pass;0:5H;2:5C 5D",
     "! turn of seat 1"),
    ("a clear ends a skip", "preset=party", "5S 4S/5H 6C/5C 5D 3C 3D/9C", "0:5S;1:5H;2:5C 5D;2:3C", "3> 9C, pass"),
)
def test_nothing_is_left_over_after_a_clear(row):
    check(row)


@table(
    ("places go in order", "", "4S/3C/9D/KD", "0:4S;1:pass;2:9D;3:KD", "= 0 2 3 1"),
    ("a last 2 is scum", "finish_on_bomb=scum", "2S/3C/9D", "0:2S;1:pass;2:pass;1:3C", "= 1 2 0"),
    ("the first offender is last", "finish_on_bomb=scum jokers=1", "2S/JK/9D", "0:2S;1:JK", "= 2 1 0"),
    ("a last wild 2", "finish_on_bomb=scum preset=red-three", "2S/5C/9D", "0:2S=4;1:5C", "= 1 2 0"),
    ("a sequence with a 2", "finish_on_bomb=scum sequences=true", "KS AS 2S/5C/9D",
     "0:KS AS 2S;1:pass;2:pass;1:5C", "= 1 2 0"),
    ("four 3s are judged before they reverse", "finish_on_bomb=scum revolution=any ending=count-cards",
     "3C 3D 3H 3S/5C/9D", "0:3C 3D 3H 3S", "= 0 1 2"),
    ("fewest cards", "ending=count-cards", "4S/5C 6C 7C/2D 2C/AD", "0:4S", "= 0 3 2 1"),
    ("ties go left of the winner", "ending=count-cards", "4S 3S/5C/6D/7D", "0:4S;1:5C", "= 1 2 3 0"),
    ("lowest total", "ending=count-values jokers=1", "4S/JK/TD 4C/2D/KD", "0:4S", "= 0 4 2 3 1"),
    ("a low 2 is worth 2", "ending=count-values order=ace-high", "4S/5C/2D 2C", "0:4S", "= 0 2 1"),
    ("a counted offender", "ending=count-values finish_on_bomb=scum", "2S/9C/5D", "0:2S", "= 2 1 0"),
)
def test_endings(row):
    check(row)
