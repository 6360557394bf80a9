"""Tunes a bot: rounds of candidates on shared deals, saved as they go, and then a comparison on unseen deals."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, Literal

from pydantic import Field, ValidationError

from arena.records.base import ParameterValues, Record, RulesField
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import Entrant, MatchRecord, MatchSpec
from arena.service.authoring.compare import Comparison, ComparisonOptions, ComparisonView, score_of, table_of
from arena.service.authoring.parameters import split_reference, written
from arena.service.authoring.search import Round, Search, round_size
from arena.service.views import ApiModel
from arena.service.whole_file import whole_file
from arena_sdk import Parameter

_LARGEST_FILE = 64 * 1024 * 1024

Play = Callable[[Iterable[MatchSpec]], Generator[MatchRecord, None, None]]


class Setting(Record):
    """All that scores depend on, so a search may go on only while none of it has changed."""

    files: str | None
    packages: tuple[str, ...]
    starting_values: ParameterValues
    parameters: dict[str, tuple[float, float]]
    opponents: tuple[tuple[str | None, ParameterValues], ...]
    rules: RulesField
    limits: Limits
    deals: int
    mirroring: bool
    seed: str


_CHANGES = {name: f"the {name}".replace("_", " ") for name in Setting.model_fields} | {"files": "the bot's files"}


class Progress(Record):
    """What the file holds."""

    format: Literal[1] = 1
    setting: Setting
    rounds: tuple[Round, ...] = ()
    finished: bool = False


class TuningView(ApiModel):
    bot: str
    gain: bool = Field(description="Whether the winner proved better than the start, on deals that were not searched")
    start: ParameterValues
    winner: ParameterValues
    rounds: int
    matches: int = Field(description="In the search")
    faults: int = Field(description="The matches of the search that a fault ended")
    seed: str
    confirmation: ComparisonView = Field(description="The winner as the new bot, and the start as the old")


class FaultyRoundError(ArenaError):
    def __init__(self, record: MatchRecord) -> None:
        super().__init__("The search cannot go on, as a fault ended every match of a round.")
        self.record = record


def read_progress(file: Path) -> Progress | None:
    """None if there is no such file."""
    if not file.exists():
        return None
    try:
        with file.open("rb") as opened:
            progress = Progress.model_validate_json(opened.read(_LARGEST_FILE))
    except ValidationError:
        progress = None
    if (
        progress is None
        or not progress.setting.parameters
        or not all(_fits(progress, each) for each in progress.rounds)
    ):
        raise ArenaError(
            f"{file} is not the state of a search, or is damaged. Remove it, or name another with --state."
        )
    return progress


def _fits(progress: Progress, played: Round) -> bool:
    count = len(progress.setting.parameters)
    in_cube = all(len(point) == count and all(0 <= share <= 1 for share in point) for point in played.points)
    return in_cube and len(played.points) == len(played.scores) == round_size(count)


class Tuning:
    """Saves itself to `file` after each round."""

    def __init__(
        self,
        bot: Entrant,
        parameters: Mapping[str, Parameter[Any]],
        opponents: Sequence[Entrant],
        options: ComparisonOptions,
        file: Path,
    ) -> None:
        self._bot, self._opponents, self._options, self._file = bot, opponents, options, file
        self.start = {name: bot.parameters.get(name, each.default) for name, each in parameters.items()}
        self._setting = Setting(
            files=bot.digest,
            packages=bot.program.pins if bot.program else (),
            starting_values=bot.parameters,
            parameters={name: (each.low, each.high) for name, each in parameters.items()},
            opponents=tuple((each.digest, each.parameters) for each in opponents),
            rules=options.rules,
            limits=options.limits,
            deals=options.deals,
            mirroring=options.mirror,
            seed=options.seed,
        )
        self.rounds: list[Round] = []
        self._parameters = parameters
        self._search = Search(parameters, self.start, options.seed)
        self.matches_a_round = round_size(len(parameters))
        self.first_fault: MatchRecord | None = None

    def go_on_from(self, earlier: Progress, *, any_seed: bool) -> None:
        """Take over a saved search of the same setting. Another is refused, or left behind if it had finished."""
        setting = self._setting.model_copy(update={"seed": earlier.setting.seed} if any_seed else {})
        changed = [
            words for name, words in _CHANGES.items() if getattr(earlier.setting, name) != getattr(setting, name)
        ]
        if changed and earlier.finished:
            return
        if changed:
            raise ArenaError(
                f"The unfinished search of {self._bot.name} cannot go on, as there is a change in "
                f"{' and '.join(changed)}. Undo it, or add --restart to begin again."
            )
        self._setting, self._options = setting, replace(self._options, seed=setting.seed)
        self.rounds = list(earlier.rounds)
        self._search = Search(self._parameters, self.start, setting.seed)
        for played in self.rounds:
            self._search.tell(played)

    def search(self, play: Play, matches: int) -> Iterator[int]:
        """Play whole rounds until about `matches` have been played in all. Gives the count after each match.

        Each candidate plays one match, since many rounds on few deals teach more than few on many.
        """
        options = replace(self._options, seed=f"{self._options.seed}/search")
        while (number := len(self.rounds)) < self.rounds_in(matches):
            points, records = self._search.ask(), []
            specs = [options.spec(self._with(self._search.values(at)), self._opponents, number) for at in points]
            with closing(play(specs)) as played:
                for record in played:
                    records.append(record)
                    if len(records) < len(specs):
                        yield number * self.matches_a_round + len(records)
            self.rounds.append(self._scored(points, records))
            self._search.tell(self.rounds[-1])
            self.save(finished=False)
            # Only now, so that a round which is said to be over is never played again.
            yield len(self.rounds) * self.matches_a_round

    def rounds_in(self, matches: int) -> int:
        return max(1, len(self.rounds), round(matches / self.matches_a_round))

    def confirmation(self) -> Comparison:
        """Its deals are new to the search, and to the confirmation of any shorter search that this one goes on from."""
        options = replace(self._options, seed=f"{self._options.seed}/confirm-{len(self.rounds)}")
        return Comparison(self._with(self._search.winner()), self._bot, self._opponents, options)

    def view(self, confirmation: ComparisonView) -> TuningView:
        return TuningView(
            bot=self._bot.name,
            gain=confirmation.verdict == "better",
            start=self.start,
            winner=self._search.winner(),
            rounds=len(self.rounds),
            matches=len(self.rounds) * self.matches_a_round,
            faults=sum(played.faults for played in self.rounds),
            seed=self._options.seed,
            confirmation=confirmation,
        )

    def save(self, *, finished: bool) -> None:
        """A kill at any moment leaves the old file or the new one, whole."""
        progress = Progress(setting=self._setting, rounds=tuple(self.rounds), finished=finished)
        with whole_file(self._file, ".tuning-") as file:
            file.write(progress.model_dump_json().encode())

    def _with(self, values: ParameterValues) -> Entrant:
        values = self._bot.parameters | values
        name = f"{split_reference(self._bot.name)[0]}:{written(values)}"
        return self._bot.model_copy(update={"name": name, "parameters": values})

    def _scored(self, points: Sequence[tuple[float, ...]], records: Sequence[MatchRecord]) -> Round:
        """A candidate whose match an opponent's fault ended is taken to be middling."""
        faulty = [record for record in records if record.replay.faults]
        if len(faulty) == len(records):
            raise FaultyRoundError(faulty[0])
        self.first_fault = self.first_fault or next(iter(faulty), None)
        seat = table_of(len(self._opponents), self._options.rules.players, len(self.rounds)).index(None)
        scores = [score_of(record.replay, seat) for record in records]
        middling = median(score for score in scores if score is not None)
        known = tuple(middling if score is None else score for score in scores)
        return Round(points=tuple(points), scores=known, faults=len(faulty))
