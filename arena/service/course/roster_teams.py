"""Works out which teams a roster means, since a name can be an old team's or a new one's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from arena.service.accounts.teams import change_teams, new_team, set_team_name
from arena.service.names import name_key, usable_name
from arena.store.people import Person, Team


def apply_teams(session: Session, wanted: Mapping[Person, str], listed: Sequence[Person]) -> dict[Person, str]:
    """`wanted` has "" for no team, and `listed` is all on the roster. Returns what changes, for each person."""
    live = session.scalars(select(Team).where(Team.members.any()).options(selectinload(Team.members))).all()
    by_key, groups, on_roster = (
        {_key(team.name): team for team in live},
        defaultdict[str, list[Person]](list),
        set(listed),
    )
    for person, name in wanted.items():
        groups[name and _key(name)].append(person)
    moves: dict[Person, Team | None] = {person: None for person in groups.pop("", []) if person.team}
    news = {person: f"leaves {person.team.name}" for person in moves if person.team}
    for key, people in groups.items():
        name = usable_name(wanted[people[0]])
        team = _continued(key, people, on_roster)
        if team is None and (team := _renamed(people)):
            news |= dict.fromkeys(people, f"{team.name} is now called {name}")
            set_team_name(session, team, name)
        remark = ", a new team that is not the earlier one of that name" if team is None and key in by_key else ""
        with session.no_autoflush:  # A flush for each team would take most of a large import's time.
            team = team or new_team(session, name)
        for person in people:
            if person.team is not team:
                moves[person], news[person] = team, f"joins {team.name}{remark}"
    change_teams(session, moves)
    return news


def _continued(key: str, people: Sequence[Person], on_roster: set[Person]) -> Team | None:
    """A team goes on if one of its members stays. Newcomers join it only if it is not mostly another year's."""
    teams = dict.fromkeys(person.team for person in people if person.team and _key(person.team.name) == key)
    for team in sorted(teams, key=lambda each: -each.id):
        staying = sum(person.team is team for person in people)
        if staying == len(people) or staying > len(set(team.members) - on_roster):
            return team
    return None


def _renamed(people: Sequence[Person]) -> Team | None:
    team = people[0].team
    return team if team and set(team.members) == set(people) else None


def _key(name: str) -> str:
    return name_key(usable_name(name)).rstrip(".")
