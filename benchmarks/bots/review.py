"""Does `arena review` find real mistakes, and can an author act on what it names?

slips: `thrifty` makes every tenth move at random, among those that it would not have made, against three of itself.
       The worst 20 are then played out again with `thrifty` in every seat, which had no part in ranking them.
mend:  `greedy` is reviewed, is made to avoid the costliest kind of decision, and is compared with its old self.
search: `montecarlo` is reviewed, and its worst mistakes are played out again with itself searching in every seat.
       That check shares nothing with a review by the native engine.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import fmean, stdev

from arena.records import replay_file
from arena.records.match import Entrant
from arena.referee.in_process import InProcessSeat
from arena.review.models import BotModel
from arena_sdk import Bot, Deal, Move, View
from arena_sdk.examples import Greedy, MonteCarlo, Thrifty
from arena_sdk.replays import decisions
from tests.support.cli import arena_json
from tests.support.sandboxed_matches import play_here, spec_for

WORST, SLIPS_WANTED, SECONDS_ALLOWED = 20, 14, 20
COSTLY = 0.2

MENDED = """
from arena.review.kinds import kind_of
from arena_sdk import run
from arena_sdk.examples import Greedy


class Mended(Greedy):
    def play(self, view):
        moves = [super().play(view), *view.legal_moves]
        return next((move for move in moves if kind_of(view, move) != {kind!r}), moves[0])


run(Mended())
"""


class Slipping(Thrifty):
    moves = 0

    def play(self, view: View) -> Move:
        usual = super().play(view)
        self.moves += 1
        return usual if self.moves % 10 else view.random.choice([move for move in view.legal_moves if move != usual])


def match_of(bot: type[Bot], seed: str, folder: Path) -> Path:
    spec = spec_for("classic", [Entrant(name="reviewed")], seed=seed, deals=10)
    record = play_here(spec, Thrifty, {0: lambda: InProcessSeat(bot())})
    (file := folder / f"{seed}.replay").write_bytes(replay_file.encode(record.replay))
    return file


def review(*files: Path, home: Path) -> tuple[dict, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    found = arena_json("review", *files, "--bot", "reviewed", "--workers", 1, env={"ARENA_HOME": str(home)})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return found, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def place_among_thrifty(guess: Deal, move: str) -> int:
    deal, seat, thrifty = guess.copy(), guess.to_move, Thrifty()
    deal.play(move)
    while (place := deal.places[seat]) is None:
        moves = deal.legal_moves()
        deal.play(moves[0] if len(moves) == 1 else thrifty.play(deal.view()))
    return place


def loss_among_thrifty(view: View, found: dict, guesses: int) -> float:
    random, played, best = Random(0), found["played"], found["best"]
    deals = [view.sample(random) for _ in range(guesses)]
    return fmean(place_among_thrifty(deal, played) - place_among_thrifty(deal, best) for deal in deals)


def position_of(found: dict) -> tuple[int, int, int | None]:
    return found["leg"], found["deal"], found["move"]


def slips(options: argparse.Namespace, folder: Path) -> bool:
    counts, times, losses = [], [], {True: [], False: []}
    for number in range(options.matches):
        file = match_of(Slipping, f"{options.seed}-{number}", folder)
        turns = {(each.leg, each.deal, each.move): each for each in decisions(file, 0) if each.view.kind == "turn"}
        planted = {at for at, each in turns.items() if each.answer != Thrifty().play(each.view)}
        report, seconds = review(file, home=folder)
        worst = {position_of(each): each for each in report["decisions"][:WORST]}
        for at in worst.keys() & turns.keys():
            checked = loss_among_thrifty(turns[at].view, worst[at], options.guesses)
            losses[at in planted].append((worst[at]["loss"], checked))
        counts.append(len(planted & worst.keys()))
        times.append(seconds)
        costly = sum(position_of(each) in planted and each["loss"] >= COSTLY for each in report["decisions"])
        print(
            f"{counts[-1]} of the worst {WORST} are among {len(planted)} slips, of which {costly} cost {COSTLY} or "
            f"more; {seconds:.1f} CPU s",
            flush=True,
        )
    print(f"Mean: {fmean(counts):.1f} slips (target {SLIPS_WANTED}), {fmean(times):.1f} s (target {SECONDS_ALLOWED})")
    for is_slip, name in ((True, "Slips"), (False, "thrifty's own moves")):
        estimated, checked = map(fmean, zip(*losses[is_slip], strict=True))
        print(f"{name} among the worst: {estimated:.2f} points each by the review, {checked:.2f} when checked")
    return fmean(counts) >= SLIPS_WANTED and fmean(times) <= SECONDS_ALLOWED


def mend(options: argparse.Namespace, folder: Path) -> bool:
    files = [match_of(Greedy, f"{options.seed}-{number}", folder) for number in range(options.matches)]
    report, _ = review(*files, home=folder)
    for kind in report["totals"]["kind"][:3]:
        print(f"{kind['name']}: {kind['loss'] / report['deals']:.2f} points a deal; mostly better: {kind['better']}")
    (mended := folder / "mended.py").write_text(MENDED.format(kind=report["totals"]["kind"][0]["name"]))
    result = arena_json("compare", mended, "greedy", "--fast", "--seed", options.seed, env={"ARENA_HOME": str(folder)})
    interval = f"{result['low']:+.2f} to {result['high']:+.2f}"
    print(f"Mended: {result['verdict']}, {result['difference']:+.2f} ({interval}) in {result['pairs']} pairs")
    return result["verdict"] == "better"


def search(options: argparse.Namespace, folder: Path) -> bool:
    def searcher() -> Bot:
        bot = MonteCarlo()
        bot.most_playouts = options.playouts
        return bot

    files = [match_of(MonteCarlo, f"{options.seed}-{number}", folder) for number in range(options.matches)]
    report, seconds = review(*files, home=folder)
    mistakes = [each for each in report["decisions"] if each["confirmed"]]
    print(f"{len(mistakes)} mistakes in {len(report['decisions'])} decisions; {seconds:.1f} CPU s", flush=True)
    gains = []
    for found in [each for each in mistakes if each["question"] == "turn"][: options.worst]:
        asked = (each for each in decisions(Path(found["replay"]), 0) if each.view.kind == "turn")
        view = next(each.view for each in asked if (each.leg, each.deal, each.move) == position_of(found))
        choices = [Move.parse(found["played"]), Move.parse(found["best"])]
        losses = [made - best for made, best in BotModel(searcher).places(view, choices, options.guesses, Random(0))]
        gains.append((fmean(losses), 1.96 * stdev(losses) / len(losses) ** 0.5))
        print(f"{found['loss']:.2f} by the review, {gains[-1][0]:+.2f} ± {gains[-1][1]:.2f} when checked", flush=True)
    reversals = sum(mean + margin < 0 for mean, margin in gains)
    print(f"{reversals} of {len(gains)} are significantly reversed; mean loss {fmean(mean for mean, _ in gains):.2f}")
    return 10 * reversals <= len(gains)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["slips", "mend", "search"])
    parser.add_argument("--worst", type=int, default=20, help="the mistakes that `search` checks")
    parser.add_argument("--playouts", type=int, default=60, help="for each decision in that check")
    parser.add_argument("--matches", type=int, default=5)
    parser.add_argument("--guesses", type=int, default=25, help="for checking each of the worst")
    parser.add_argument("--seed", default="review")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not {"slips": slips, "mend": mend, "search": search}[options.trial](options, Path(scratch)))


if __name__ == "__main__":
    main()
