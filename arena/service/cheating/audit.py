"""Audits a ladder or a tournament for copies and collusion. It changes nothing: people judge."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from sqlalchemy import select

from arena.audit.collusion import Favour, favours_by, tests_among
from arena.audit.decisions import Decisions, read_match
from arena.audit.habits import LEAST_TURNS, shared_habits
from arena.audit.sampling import ReadingOrder
from arena.audit.source_copies import Code, CodeReader, mostly_common, shared_code
from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.text import counted
from arena.service.cheating.evidence import Findings
from arena.service.cheating.field import AuditedBot, AuditedField, add_earlier, field_of, stored_handouts
from arena.service.cheating.handouts import code_in, handout_files
from arena.service.cheating.views import AuditReport
from arena.service.home import Home
from arena.store.matches import StoredReplay
from arena_sdk.president import PresidentError

# In deals times seats: 400 matches of the usual length. A quarter is kept for the pairs that then look worst.
_BUDGET = 64_000
_FOLLOWED_UP = 15
_NAMED = 5


def audit(
    home: Home,
    ladder: str | None = None,
    tournament: str | None = None,
    *,
    everything: bool = False,
    handouts: Sequence[Path] = (),
    earlier: Sequence[str] = (),
    progress: Callable[[str], None] = lambda _: None,
) -> AuditReport:
    """For the staff alone. With neither name, it is the default ladder. `everything` reads every stored replay.

    What is in the `handouts`, or an assignment's own, is nobody's code. Sources are also compared with those of the
    `earlier` tournaments.
    """
    if ladder is not None and tournament is not None:
        raise ArenaError("Name either a ladder or a tournament.")
    with home.db.read() as session:
        field = field_of(session, ladder, tournament)
        add_earlier(session, field, earlier)
        stored = stored_handouts(session, [*filter(None, [tournament]), *earlier])
    findings, replays = Findings(field), _Replays(home, field, progress)
    progress("Comparing sources")
    reader = CodeReader(
        [*(handout_files(home, each) for each in handouts), *(code_in(home, *each, findings.gaps) for each in stored)]
    )
    if unread := [handout.name for handout, size in zip(handouts, reader.handout_sizes, strict=False) if not size]:
        findings.gaps.append(f"These handouts have no source code beyond the arena's own: {_some(unread)}.")
    codes = _read_code(home, reader, field, findings.gaps)
    bots = {upload.version_id: bot for bot, member in field.members.items() for upload in member.uploads}
    owners = {version: field.members[bots[version]].side for version in codes}
    for shared in shared_code(codes, owners):
        findings.add_code(shared, bots, codes)
    if common := [field.members[bots[version]].name for version in mostly_common(codes, owners)]:
        findings.gaps.append(f"So many owners have the code of these that it was taken for a handout: {_some(common)}.")
    written = [
        bot
        for bot, each in field.members.items()
        if not each.earlier and not _all_code(field, bot, codes, lambda code: code.is_slight)
    ]
    favours = replays.favours(everything, written)
    tests = tests_among(replays.reading_order.pairs_read)
    findings.add_favours(
        [favour for favour in favours if favour.is_suspect(tests)], tests, replays.reading_order.pairs_read
    )
    progress("Comparing decisions")
    decisions = {bot: replays.decisions[bot] for bot in written}
    sides = {bot: member.side for bot, member in field.members.items()}
    for habits in shared_habits(decisions, sides, lru_cache(32)(replays.with_bots)):
        # A handout is never run, so what it would play is unknown. Bots that build on it are judged by source.
        if not all(_all_code(field, bot, codes, _is_readable_handout) for bot in (habits.first, habits.second)):
            findings.add_habits(habits)
    if few := [field.members[bot].name for bot, each in decisions.items() if len(each.turns) < LEAST_TURNS]:
        findings.gaps.append(
            f"Too few decisions were read to compare {counted(len(few), 'bot')} by them: {_some(few)}."
        )
    if replays.unreadable:
        findings.gaps.append(f"The replays of these matches could not be read: {_some(replays.unreadable)}.")
    named = {member.name: member for member in field.members.values()}
    return AuditReport(
        ladder=field.ladder,
        tournament=field.tournament,
        suspects=[each for each in findings.suspects() if _is_news(named[each.bots[0]], named[each.bots[1]])],
        bots=len(field.members),
        matches=len(field.matches),
        matches_read=len(replays.reading_order.taken),
        pairs=replays.reading_order.pairs_read,
        gaps=findings.gaps,
    )


def _is_news(one: AuditedBot, other: AuditedBot) -> bool:
    """Earlier work is not judged again, and anyone may build on their own."""
    return not (one.earlier or other.earlier) or (one.earlier != other.earlier and one.people.isdisjoint(other.people))


def _read_code(home: Home, reader: CodeReader, field: AuditedField, gaps: list[str]) -> dict[int, Code]:
    codes, lost = {}, []
    for member in field.members.values():
        own = list[Code]()
        for upload in [*member.uploads]:
            try:
                code = reader.read(home.blobs.path(upload.digest))
            except (OSError, zipfile.BadZipFile, zlib.error):
                lost.append(member.name)
                continue
            # Most versions only tune a newer one, and comparing them all would cost the square of their number.
            if any(map(code.is_much_like, own)):
                member.uploads.remove(upload)
            else:
                own.append(code)
                codes[upload.version_id] = code
        lost += [] if member.uploads else [member.name]
    newest = (
        (member.name, codes.get(member.uploads[0].version_id)) for member in field.members.values() if member.uploads
    )
    if opaque := [name for name, code in newest if code and code.opaque]:
        gaps.append(f"Not everything in these uploads is source that could be compared: {_some(opaque)}.")
    if lost:
        gaps.append(f"The files of these bots are no longer stored, or are damaged: {_some(lost)}.")
    return codes


def _all_code(field: AuditedField, bot: int, codes: dict[int, Code], holds: Callable[[Code], bool]) -> bool:
    own = [codes.get(upload.version_id) for upload in field.members[bot].uploads]
    return bool(own) and all(code and holds(code) for code in own)


def _is_readable_handout(code: Code) -> bool:
    return code.from_handout and not code.opaque


def _some(names: Sequence[str]) -> str:
    names = sorted(set(names))
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")


class _Replays:
    def __init__(self, home: Home, field: AuditedField, progress: Callable[[str], None]) -> None:
        self._home, self._field, self._progress = home, field, progress
        self.decisions = {bot: Decisions() for bot in field.members}
        self.unreadable: list[str] = []
        self.reading_order = ReadingOrder(
            {
                number: [player.bot for player in match.players if player.bot in field.members]
                for number, match in field.matches.items()
            }
        )

    def favours(self, everything: bool, written: Sequence[int]) -> list[Favour]:
        """Read the matches, and find the favours done between members."""
        total = sum(match.seat_deals for match in self._field.matches.values())
        whole = everything or total <= _BUDGET
        self._read(self.reading_order.broadly(), total if whole else _BUDGET * 3 // 4)
        found = {bot: self._favours_by(bot) for bot in self.decisions}
        if not whole:
            worst = sorted((each for own in found.values() for each in own), key=lambda each: -each.raw_z)
            pairs = list(dict.fromkeys((each.giver, each.receiver) for each in worst))[:_FOLLOWED_UP]
            self._read(self.reading_order.closely([*pairs, *self._scoring_alike(written)]), _BUDGET // 4)
            found |= {giver: self._favours_by(giver) for giver in dict(pairs)}
        return [each for own in found.values() for each in own]

    def with_bots(self, number: int) -> tuple[Replay, list[int]]:
        match = self._field.matches[number]
        stored = select(StoredReplay.data).where(StoredReplay.match_id == number)
        with self._home.db.read() as session:
            if (data := session.scalar(stored)) is None:
                raise ArenaError(f"The replay of match {number} was removed during the audit. Run it again.")
        return replay_file.decode(data), [player.bot for player in match.players]

    def _scoring_alike(self, bots: Sequence[int]) -> list[tuple[int]]:
        """A gauntlet deals every entry the same cards, so there a copy scores what its original does."""
        scores = defaultdict[int, list[int]](list)
        for match in self._field.matches.values():
            for player, points in zip(match.players, match.points, strict=True):
                scores[player.bot].append(points)
        alike = defaultdict[tuple[int, ...], list[int]](list)
        for bot in bots:
            alike[tuple(sorted(scores[bot]))].append(bot)
        return [(bot,) for group in sorted(alike.values(), key=len) if len(group) > 1 for bot in group]

    def _favours_by(self, bot: int) -> list[Favour]:
        return [each for each in favours_by(bot, self.decisions[bot]) if each.receiver in self._field.members]

    def _read(self, numbers: Iterator[int], budget: int) -> None:
        while budget > 0 and (number := next(numbers, None)) is not None:
            self._progress(f"Reading replays: {len(self.reading_order.taken):,}")
            match = self._field.matches[number]
            budget -= match.seat_deals
            try:
                read_match(number, self.with_bots(number)[0], match.players, self.decisions)
            except (ArenaError, PresidentError):
                self.unreadable.append(str(number))
