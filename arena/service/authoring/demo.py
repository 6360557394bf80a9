"""Enters the example bots for a demonstration, without touching anyone's own bots or contest."""

from dataclasses import dataclass

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.records.jobs import Outcome, Voided
from arena.records.program import SandboxKind
from arena.sandbox import sandbox_class
from arena.sandbox.bundles import pack
from arena.service.access import ORGANISER
from arena.service.bots.house import HOUSE_BOTS
from arena.service.bots.submissions import submit
from arena.service.bots.versions import bot_named
from arena.service.home import Home
from arena.service.ladders.ladders import create_ladder, list_ladders
from arena.service.new_ladder import MAIN
from arena.service.scheduling.agendas import LadderPlay, Requests
from arena.service.scheduling.pools import local_pool
from arena.shipped import example_bots
from arena.store.bots import Bot, Entry, EntryState, Ladder, Version
from arena.store.jobs import Job
from arena.workers.local import LocalPool
from arena_sdk.president import Rules

_SPARE_LADDER = "demo"


@dataclass(frozen=True)
class Demo:
    ladder: str
    version_ids: frozenset[int]


class DemoSandboxError(ArenaError):
    """The sandbox failed in some way. A ladder would wait for that to be put right; a demonstration does without."""


class DemoPool(LocalPool):
    """Raises `DemoSandboxError` at the first void."""

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        outcomes = super().collect(timeout)
        for _, outcome in outcomes:
            if isinstance(outcome, Voided):
                raise DemoSandboxError(outcome.reason)
        return outcomes


def demo_pool(home: Home, kind: SandboxKind) -> LocalPool:
    """Raises `DemoSandboxError`, now or in play, if a sandbox that isolates cannot run the examples."""
    if not sandbox_class(kind).isolates:
        return local_pool(home, kind)
    try:
        return local_pool(home, kind, pool_class=DemoPool)
    except (ArenaError, OSError) as error:
        raise DemoSandboxError(str(error)) from error


def enter_examples(home: Home) -> Demo:
    """They go on `main` while it has no other bots. Those that are there already are left as they are."""
    digests = {name: _digest(home, name) for name in HOUSE_BOTS}
    ladder = _ladder_for(home, set(digests.values()))
    return Demo(ladder, frozenset(_entered(home, name, digest, ladder) for name, digest in digests.items()))


class DemoPlay(LadderPlay):
    """Validates all the examples, and then plays them. A demonstration may have no sandbox, so it runs no other bot."""

    def __init__(self, home: Home, demo: Demo, matches: int) -> None:
        super().__init__(home.settings, demo.ladder, matches)
        self._validations = Requests(demo.version_ids)
        self._ours = {_digest(home, name) for name in HOUSE_BOTS}

    def next_job(self, session: Session) -> Job | None:
        if not self._validations.finished(session):
            return self._validations.next_job(session)
        job = super().next_job(session)
        for version_id, _ in job.seats if job else ():
            if (version := session.get_one(Version, version_id)).digest not in self._ours:
                raise ArenaError(f"{version.bot.name} has entered the demo's ladder. Play on with `arena ladder run`.")
        return job


def _digest(home: Home, name: str) -> str:
    with home.blobs.scratch() as scratch:
        return pack(example_bots()[name], scratch / "bundle", home.settings.sandbox).digest


def _ladder_for(home: Home, digests: set[str]) -> str:
    ladders = {ladder.name.casefold(): ladder for ladder in list_ladders(home)}
    for name in (MAIN, _SPARE_LADDER, *(f"{_SPARE_LADDER}-{number}" for number in range(2, len(ladders) + 2))):
        if name not in ladders:
            break
        others = exists().where(
            (Entry.ladder_id == Ladder.id) & (Ladder.name == ladders[name].name),
            (Entry.version_id == Version.id) & Version.digest.not_in(digests),
            Entry.state.in_((EntryState.VALIDATING, EntryState.ACTIVE, EntryState.BENCHED)),
        )
        with home.db.read() as session:
            if ladders[name].accepts_entries and ladders[name].deadline is None and not session.scalar(select(others)):
                return ladders[name].name
    return create_ladder(home, ORGANISER, name, Rules.preset("classic")).name


def _entered(home: Home, example: str, digest: str, ladder: str) -> int:
    with home.db.read() as session:
        name, number = example, 1
        while (bot := bot_named(session, name)) and (bot.owner_key or bot.disabled_reason or _differs(bot, digest)):
            name, number = f"{example}-{number + 1}", number + 1
        playing = (Ladder.name == ladder, Entry.state.in_((EntryState.VALIDATING, EntryState.ACTIVE)))
        if bot and (found := session.scalar(select(Entry).join(Ladder).where(Entry.bot_id == bot.id, *playing))):
            return found.version_id
    return submit(home, example_bots()[example], name, [ladder], actor=ORGANISER).version_id


def _differs(bot: Bot, digest: str) -> bool:
    return any(version.digest != digest for version in bot.versions)
