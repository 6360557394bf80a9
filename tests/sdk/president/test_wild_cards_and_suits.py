"""Jokers, wild 2s, sequences and the rules that look at suits."""

from tests.sdk.president.positions import check, table

# fmt: off

WILD = "jokers=2 joker=wild"


@table(
    ("high jokers are a rank", "jokers=2", "JK JK 2C/3C/4C", "", "0> 2C, JK, JK JK"),
    ("and stand for nothing", "jokers=1", "JK 9C/3C/4C", "0:9C JK=9", "! not wild"),
    ("fewest wild cards first", WILD, "9C 9D JK/3C/4C", "", "0> 9C, 9C 9D, 9C JK=9, 9C 9D JK=9, JK"),
    ("a needless suit is ignored", WILD, "9C JK 3D/TC TD/4C", "0:9C JK=9C", "1> TC TD, pass"),
    ("a wrong rank is not", WILD, "9C JK 3D/3C/4C", "0:9C JK=T", "! cannot stand for that"),
    ("a natural card stands for nothing", WILD, "9C 3D/3C/4C", "0:9C=9", "! not wild"),
    ("nor do jokers alone", WILD, "JK JK 3D/3C/4C", "0:JK JK=9", "! played alone"),
    ("no joker joins a royal bomb", f"{WILD} royal_bombs=true", "KH JK/3C/4C", "", "0> KH, JK"),
)
def test_jokers(row):
    check(row)


RED = "preset=red-three"


@table(
    ("black and red 3s", RED, "3C 3D 3H 3S AC/4C/5C", "", "0> 3C, 3C 3S, AC, 3D, 3D 3H"),
    ("a 2 is any rank up to the ace", RED, "QC 3C/2S/5C", "0:QC", "1> 2S=K, 2S=A, pass"),
    ("alone or with others", RED, "KC KD 3C/2S 2C AH 3H/5C", "0:KC KD", "1> AH 2C=A, 2C=A 2S=A, pass"),
    ("bare 2s are aces", RED, "2C 2D 3C/AH AS/5C", "0:2C 2D", "1> pass"),
    ("one 2 speaks for both", RED, "2C 2D 3C/6H 6S/5C", "0:2C 2D=5", "1> 6H 6S, pass"),
    ("they must agree", RED, "2C 2D 3C/6H/5C", "0:2C=4 2D=5", "! cannot stand for that"),
    ("never a 2", RED, "2C 3C/6H/5C", "0:2C=2", "! cannot stand for that"),
    ("never a red 3", RED, "2C 3C/6H/5C", "0:2C=3H", "! cannot stand for that"),
    ("never a joker", f"{RED} jokers=1", "2C JK 3C/6H/5C", "0:2C JK", "! not a set"),
    ("a wild 8 cuts", f"{RED} eight_cut=true", "5C 3C/2C 6H/9C", "0:5C;1:2C=8", "1> 6H"),
)
def test_wild_twos(row):
    check(row)


RUNS = "sequences=true"


@table(
    ("sets before sequences", RUNS, "4C 5C 6C 6D 6H/3C/3D", "",
     "0> 4C, 5C, 6C, 6D, 6H, 6C 6D, 6C 6H, 6D 6H, 6C 6D 6H, 4C 5C 6C"),
    ("two cards are too few", RUNS, "4C 5C/3C/3D", "0:4C 5C", "! not a set"),
    ("no gaps", RUNS, "4C 5C 7C/3C/3D", "0:4C 5C 7C", "! not a set"),
    ("no wrapping", RUNS, "AC 2C 3C/4C/3D", "0:AC 2C 3C", "! not a set"),
    ("2 3 4 under ace-high", f"{RUNS} order=ace-high", "2C 3C 4C 9D/4H 5H 6H 7H/3D", "0:4C 2C 3C", "1> 5H 6H 7H, pass"),
    ("no set beats one", RUNS, "3C 4C 5C 9D/KC KD KH/3D", "0:3C 4C 5C;1:KC KD KH", "! only a sequence"),
    ("and it beats no set", RUNS, "3C 3H 3S 9D/TC JC QC/3D", "0:3C 3H 3S;1:TC JC QC", "! cannot answer a set"),
    ("equal ranks do not count", f"{RUNS} equal_rank=allowed", "3C 4C 5C 9D/3H 4H 5H/3D", "0:3C 4C 5C", "1> pass"),
    ("a joker at either end, or for a kept card", f"{RUNS} {WILD}", "3C 4C 5C 9D/9H TH JH JK/3D", "0:3C 4C 5C",
     "1> JK=8H 9H TH, 9H TH JH, 9H TH JK=JH, 9H JK=TH JH, JK=9H TH JH, TH JH JK=QH, pass"),
    ("in the sequence's suit", f"{RUNS} {WILD}", "3C 4C JK 9D/9H/3D", "0:3C 4C JK=5D", "! cannot stand for that"),
    ("a bare joker turns back at the top", f"{RUNS} {WILD} eight_cut=true", "AC 2C JK 9D/9H/3D", "0:AC 2C JK", "1>"),
    ("a set if it can be, else a sequence", f"{RUNS} {WILD}", "3C 4C 5C 9D/9H JK JK 4H/QD KD AD JD",
     "0:3C 4C 5C;1:9H JK JK", "2> QD KD AD, pass"),
    ("strongest in a revolution is lowest", "preset=uecda", "KC KD KH KS 9C TC JK 3D/4H/4D",
     "0:KC KD KH KS;1:pass;2:pass;0:pass;0:9C TC JK", "0> 3D"),
    ("an 8 within cuts", f"{RUNS} eight_cut=true", "7C 8C 9C 3D/4H/4D", "0:7C 8C 9C", "0> 3D"),
)
def test_sequences(row):
    check(row)


LOCK = "suit_lock=true"


@table(
    ("a lead locks nothing", LOCK, "4D 3C/9C 9D/5C", "0:4D", "1> 9C, 9D, pass"),
    ("a matching answer does", LOCK, "4D 3C/9D 5D/KC KD", "0:4D;1:9D", "2> KD, pass"),
    ("with a reason", LOCK, "4D 3C/9D 5D/KC KD", "0:4D;1:9D;2:KC", "! locked to D"),
    ("later in the trick too", LOCK, "4D AC AS/9S 5D/KS 3C", "0:4D;1:9S;2:KS", "0> AS, pass"),
    ("sequences lock", f"{LOCK} {RUNS}", "3D 4D 5D 3C/6D 7D 8D 4C/9C TC JC QD KD AD", "0:3D 4D 5D;1:6D 7D 8D",
     "2> QD KD AD, pass"),
    ("a joker chooses its suit", f"{LOCK} {WILD}", "4D 4H 3C/9D JK/5C", "0:4D 4H",
     "1> 9D JK=9C, 9D JK=9H, 9D JK=9S, pass"),
    ("a bare one fits the lock", f"{LOCK} {WILD}", "4D 4S AC AD AS/9D 9S 3C/KD JK 5C", "0:4D 4S;1:9D 9S;2:KD JK",
     "0> AD AS, pass"),
    ("a rank alone leaves the suit open", f"{LOCK} {WILD}", "4C 4D 3C/9D JK 3D/KH KS", "0:4C 4D;1:9D JK=9", "2> pass"),
    ("jokers alone go on any lock", f"{LOCK} {WILD}", "4D 4S 3C/9D 9S 3D/JK JK", "0:4D 4S;1:9D 9S", "2> JK JK, pass"),
    ("3S beats one joker", "spade_three=true jokers=1", "JK 4C/3C 3S 5C/6C", "0:JK;1:3S", "1> 3C, 5C"),
    ("but not two", "spade_three=true jokers=2", "JK JK 4C/3C 3S/6C", "0:JK JK", "1> pass"),
    ("nor a 2", "spade_three=true jokers=1", "2C 4C/3S/6C", "0:2C", "1> pass"),
    ("so it is a choice of its own", "spade_three=true jokers=1", "3C 3D 3S/5C/6C", "",
     "0> 3C, 3S, 3C 3D, 3C 3S, 3C 3D 3S"),
)
def test_suits(row):
    check(row)
