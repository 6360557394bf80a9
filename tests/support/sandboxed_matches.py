"""Plays matches for the referee's tests: between bots in this process, or with some of them in a sandbox."""

import asyncio
from pathlib import Path

from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.sandbox.bundles import pack
from arena.shipped import example_bots
from arena_sdk import Bot, Rules

TEST_BOTS = Path(__file__).parents[1] / "referee" / "bots"


class Lowest(Bot):
    def play(self, view):
        return view.legal_moves[0]


class Whimsical(Bot):
    """Makes every kind of choice, by its seed."""

    def play(self, view):
        return view.random.choice(view.legal_moves)

    def give_back(self, view, count):
        return view.random.sample(view.hand, count)

    def interject(self, view):
        return view.random.choice([None, *view.legal_moves])


def spec_for(rules="classic", entrants=(), **options):
    """`entrants` come first, and bots with no program fill the table."""
    rules = Rules.preset(rules) if isinstance(rules, str) else rules
    rest = [Entrant(name=f"bot{index}") for index in range(len(entrants), rules.players)]
    return MatchSpec(rules=rules, entrants=(*entrants, *rest), **{"seed": "test", "deals": 2} | options)


def seats_for(spec, bot=Lowest):
    return {index: lambda: InProcessSeat(bot()) for index, entrant in enumerate(spec.entrants) if not entrant.program}


def play_here(spec, bot=Lowest, seats=None, sink=None):
    return asyncio.run(play_match(spec, None, seats=seats_for(spec, bot) | (seats or {}), sink=sink))


class SandboxedMatches:
    def __init__(self, sandbox, scratch):
        self.sandbox = sandbox
        self._scratch = scratch
        self._programs = {}

    def entrant(self, bot, *arguments, **options):
        """An example, a path, or one of tests/referee/bots with the way in which it is to misbehave."""
        if bot not in self._programs:
            bundle, artifact = (self._scratch / f"{len(self._programs)}.{kind}" for kind in ("bundle", "artifact"))
            pack(example_bots().get(bot, TEST_BOTS / bot), bundle, self.sandbox.settings)
            self._programs[bot] = self.sandbox.build(bundle, artifact).program
            self.sandbox.install(self._programs[bot], lambda: artifact)
        program = self._programs[bot]
        program = program.model_copy(update={"command": (*program.command, *arguments)})
        return Entrant(name=" ".join([bot, *arguments]), program=program, **options)

    def match(self, spec, **options):
        return play_match(spec, self.sandbox, **{"seats": seats_for(spec)} | options)

    def play(self, *entrants, rules="classic", deals=2, **limits):
        """Play one leg, and check that it left nothing behind."""
        spec = spec_for(rules, entrants, deals=deals, mirror=False, limits=Limits(**limits))
        record = asyncio.run(self.match(spec))
        assert self.leftovers() == []
        return record

    def leftovers(self):
        return leftovers(self.sandbox.socket_folder(), containers=self.sandbox.kind == "docker")

    def close(self):
        for program in self._programs.values():
            self.sandbox.uninstall(program.artifact)


def leftovers(socket_folder, containers=True):
    """The sockets in a sandbox's folder, and the containers that were given one of them."""
    found = [path.name for path in socket_folder.glob("*")]
    if containers:
        import docker

        with docker.from_env().api as api:
            mounts = [(one["Id"], mount["Source"]) for one in api.containers(all=True) for mount in one["Mounts"] or ()]
        found += [container for container, source in mounts if Path(source).parent == socket_folder]
    return found


def only_fault(record):
    """The verdict and detail of a match that its first entrant lost."""
    (fault,) = record.replay.faults
    assert fault.bot == 0, fault
    return fault.verdict, fault.detail
