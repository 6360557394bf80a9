import base64
import zipfile
from hashlib import sha256
from random import Random

import pytest

from arena.audit.shapes import code_of, shapes_of
from arena.audit.source_copies import CodeReader, mostly_common, passages, shared_code
from tests.support.pages import ROOT, code_blocks
from tests.support.seasons.authors import public, scorer
from tests.support.seasons.cheats import DISGUISES, disguised

OWN = (ROOT / "arena/ranking/formats/swiss.py").read_text()
OTHER = (ROOT / "arena/ranking/formats/knockout.py").read_text()
C = """
int pick(const int *held, int table, int size) {
    int best = -1, cheapest = 1000;
    for (int rank = table + 1; rank < 13; rank++) {
        if (held[rank] < size) continue;
        int cost = rank * 3 + (held[rank] - size) * 7;
        while (cost > 40 && held[12] > 0) { cost -= held[12] * 2 + 1; }
        if (cost < cheapest || (cost == cheapest && rank % 2 == 0)) { best = rank; cheapest = cost; }
    }
    return cheapest > 30 && size == 1 ? -1 : best;
}
"""


@pytest.fixture
def compare(tmp_path):
    def compare(*uploads, owners=None, handouts=()):
        reader, codes = CodeReader(handouts), {}
        for number, files in enumerate(uploads):
            bundle = tmp_path / sha256(repr(files).encode()).hexdigest()
            with zipfile.ZipFile(bundle, "w") as written:
                for name, content in ({"bot.py": files} if isinstance(files, str) else files).items():
                    written.writestr(name, content)
            codes[number] = reader.read(bundle)
        compare.codes = codes
        return {(each.first, each.second): each for each in shared_code(codes, dict(enumerate(owners or codes)))}

    return compare


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_is_found_and_a_program_of_the_same_kind_is_not(compare, disguise):
    assert list(compare(OWN, OTHER, disguised(OWN, disguise, Random(1)))) == [(0, 2)]


def test_the_passages_are_the_two_authors_own_lines(compare):
    found = compare(OWN, {"src/other.py": "\n" * 7 + OWN.replace("results", "outcomes").replace("\n", "\r\n")})[0, 1]
    left, right = passages(*compare.codes.values(), found.shapes)[0]
    assert (right.file, right.line, right.text) == (
        "src/other.py",
        left.line + 7,
        left.text.replace("results", "outcomes"),
    )
    assert OWN.splitlines()[left.line - 1] == left.text.splitlines()[0]


def test_c_is_compared_whatever_its_names_comments_and_layout(compare):
    other = C.replace("held", "n").replace("cost", "x").replace(";", "; /* why\n not */\n").replace("40", "41")
    assert compare({"a.c": C}, {"b.cpp": other})[0, 1].share == 1


def test_dead_statements_in_c_hide_nothing(compare):
    padded = C.replace(";\n", "; unused += size; if (0) { abort(); }\n")
    assert compare({"a.c": C}, {"b.c": padded})[0, 1].share == 1


@pytest.mark.parametrize(
    "weights",
    [
        lambda rng: repr([[rng.random() for _ in range(3)] for _ in range(9_000)]).replace("], ", "],\n"),
        lambda rng: repr({(row, "it's"): rng.random() for row in range(14_000)}),
        lambda rng: f"[{', '.join(f'np.float32({rng.random()})' for _ in range(14_000))}]",
        lambda rng: f'b"""{base64.encodebytes(rng.randbytes(400_000)).decode()}"""',
    ],
)
def test_a_copy_is_found_behind_its_weights(compare, weights):
    first, second = (f"WEIGHTS = {weights(Random(seed))}\n" for seed in (1, 2))
    found = compare(OWN, first + OWN, second + OTHER)
    assert list(found) == [(0, 1)]
    left, right = passages(compare.codes[0], compare.codes[1], found[0, 1].shapes)[-1]
    assert (right.line, right.text) == (left.line + first.count("\n"), left.text)


def test_a_handout_is_nobodys_own_but_what_is_added_to_it_is(compare):
    model = Random(1).randbytes(20_000)
    uploads = [{"bot.py": OWN + scorer(Random(seed)), "model": model} for seed in (3, 4, 5, 3)]
    assert len(compare(*uploads)) == 6
    assert list(compare(*uploads, handouts=[[("given/bot.py", OWN.encode()), ("model", model)]])) == [(0, 3)]


def test_public_code_common_code_and_an_owners_own_bots_are_not_suspects(compare):
    tutorial, rl = code_blocks("writing-a-bot.md", "python")[3], (ROOT / "examples/rl/train.py").read_text()
    rust = {
        "main.rs": (ROOT / "starters/rust/src/main.rs").read_text(),
        "v/c.rs": (ROOT / "sdk/rust/rules/src/cards.rs").read_text(),
    }
    assert not compare(*[public("starter"), public("thrifty"), tutorial, rl, rust] * 2)
    assert not compare(OWN, OWN, owners=["ada", "ada"])
    assert len(compare(*[OWN] * 5)) == 10
    assert not compare(*[OWN] * 6, OTHER)
    assert mostly_common(compare.codes, {number: number for number in range(7)}) == list(range(6))


def test_a_small_bot_is_found_inside_public_code(compare):
    small = scorer(Random(3))
    assert list(compare(small, public("thrifty") + small, scorer(Random(4)))) == [(0, 1)]


def test_the_same_program_without_source_is_found(compare):
    program, other = Random(1).randbytes(20_000), Random(2).randbytes(20_000)
    found = compare({"bot": program}, {"renamed": program, "notes.txt": "mine"}, {"bot": other})
    assert {pair: each.same_file for pair, each in found.items()} == {(0, 1): "bot"}


@pytest.mark.parametrize("text", ["(" * 5_000, "a" + ".b" * 5_000, "\0", '"' + "\\" * 5_001, "/*" * 5_000, "'" * 5_001])
def test_source_that_does_not_parse_is_still_read(text):
    for name in ("a.py", "a.c"):
        assert shapes_of(name, C).keys() <= shapes_of(name, C + text).keys()
        assert code_of(name, C + text).startswith(C)
    assert len(shapes_of("a.py", text)) < 30
