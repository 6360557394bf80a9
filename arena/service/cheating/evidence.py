"""Puts what an audit found into words and links, as one suspect for each pair of bots."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from arena.audit.collusion import WORDING, Favour
from arena.audit.decisions import Place
from arena.audit.habits import SharedHabits
from arena.audit.source_copies import Code, SharedCode, passages
from arena.records.text import counted
from arena.service.cheating.field import AuditedField
from arena.service.cheating.views import CodeExcerpt, Evidence, MoveLink, Suspect

_LEAST_CHANCE_SHOWN = 1e-6


class Findings:
    def __init__(self, field: AuditedField) -> None:
        self._members = field.members
        self._code: dict[frozenset[int], tuple[tuple[int, int], Evidence]] = {}
        self._habits: dict[frozenset[int], SharedHabits] = {}
        self._favours = defaultdict[tuple[int, int], list[Evidence]](list)
        self.gaps: list[str] = []

    def add_code(self, shared: SharedCode, bots: Mapping[int, int], codes: Mapping[int, Code]) -> None:
        """Of two bots' several versions, the most alike are kept. `bots` gives each version's bot."""
        pair = bots[shared.first], bots[shared.second]
        if (known := self._code.get(frozenset(pair))) and (known[1].share or 0) >= shared.share:
            return
        one, other = self._version(pair[0], shared.first), self._version(pair[1], shared.second)
        if shared.same_upload:
            summary = f"{one} and {other} are the same upload, byte for byte."
        elif shared.same_file:
            summary = f"{one} and {other} are mostly the same file, {shared.same_file}."
        else:
            summary = (
                f"{one} and {other} share {shared.share:.0%} of the smaller one's own code, "
                "leaving aside names, numbers, comments and layout."
            )
        sides = [
            (CodeExcerpt(**left._asdict()), CodeExcerpt(**right._asdict()))
            for left, right in passages(codes[shared.first], codes[shared.second], shared.shapes)
        ]
        self._code[frozenset(pair)] = (
            pair,
            Evidence(basis="source", summary=summary, share=shared.share, passages=sides),
        )

    def add_habits(self, habits: SharedHabits) -> None:
        self._habits[frozenset((habits.first, habits.second))] = habits

    def add_favours(self, favours: Sequence[Favour], tests: int, pairs: int) -> None:
        for favour in sorted(favours, key=lambda each: -each.z):
            giver, receiver = self._members[favour.giver].name, self._members[favour.receiver].name
            chance = favour.chance(tests)
            summary = (
                f"{giver} {WORDING[favour.kind].format(receiver=receiver)} {favour.done:,} times in "
                f"{counted(favour.chances, 'chance')}, over {counted(favour.matches, 'match', 'matches')}. "
                f"Going by how it treated others in like situations, {favour.expected:,.0f} would be usual. "
                f"With {counted(pairs, 'pair')} tested, luck would do this in fewer than one audit in "
                f"{1 / max(chance, _LEAST_CHANCE_SHOWN):,.0f}."
            )
            moves = [self._link(favour.giver, place, favour.kind == "gift") for place in favour.examples]
            self._favours[favour.giver, favour.receiver].append(
                Evidence(basis="favours", summary=summary, chance=chance, moves=moves)
            )

    def suspects(self) -> list[Suspect]:
        """Copies first, and within each kind the strongest evidence first."""
        copies = []
        for key in dict.fromkeys([*self._code, *self._habits]):
            pair, code = self._code.get(key, (sorted(key), None))
            if self._members[pair[0]].may_share_with(self._members[pair[1]]):
                continue
            evidence = [code] if code else []
            evidence += [self._habit_evidence(self._habits[key])] if key in self._habits else []
            copies.append(self._suspect("copy", pair, evidence))
        copies.sort(key=lambda each: (-len(each.evidence), -(each.evidence[0].share or 0)))
        return copies + [self._suspect("collusion", pair, evidence) for pair, evidence in self._favours.items()]

    def _habit_evidence(self, habits: SharedHabits) -> Evidence:
        summary = (
            f"Over {habits.turns:,} decisions they differ in about {habits.difference:.1%} of like situations, while "
            f"both depart from {habits.nearest}, the public bot that they are most like, in {habits.unusual:.0%}. "
            "Each two of these moves are the same unusual choice in much the same position."
        )
        bots = habits.first, habits.second
        moves = [self._link(bot, place) for pair in habits.examples for bot, place in zip(bots, pair, strict=True)]
        return Evidence(basis="decisions", summary=summary, moves=moves)

    def _suspect(self, kind: Literal["copy", "collusion"], bots: Sequence[int], evidence: list[Evidence]) -> Suspect:
        members = [self._members[bot] for bot in bots]
        return Suspect(
            kind=kind,
            bots=[member.name for member in members],
            owners=[member.owner for member in members],
            disqualified=[member.disqualified for member in members],
            evidence=evidence,
        )

    def _version(self, bot: int, version_id: int) -> str:
        member = self._members[bot]
        upload = next(each for each in member.uploads if each.version_id == version_id)
        return f"{member.name} v{upload.number} ({upload.received_at:%Y-%m-%d %H:%M} UTC)"

    def _link(self, bot: int, place: Place, is_gift: bool = False) -> MoveLink:
        leg, deal, move = place.leg + 1, place.deal + 1, 0 if is_gift else place.move + 1
        path = f"/matches/{place.match}#leg={leg}&deal={deal}&move={move}"
        return MoveLink(bot=self._members[bot].name, match=place.match, leg=leg, deal=deal, move=move, path=path)
