"""People and teams become rows, and work records its people.

Work goes to the people who were recorded with it, and otherwise to its owner's people of today. Where neither is
known, it goes to nobody and is marked as in doubt.
"""

import sys
import unicodedata
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_KINDS = ("student_id", "canvas", "login", "email", "github", "moodle")
_LASTING = _KINDS[:-1]
_Facts = dict[str, str]


def upgrade() -> None:
    _add_tables()
    connection = op.get_bind()
    (tables := sa.MetaData()).reflect(connection, only=["users", "bots", "versions", "tournament_entries"])
    tables.reflect(connection, only=["people", "teams", "outside_ids", "authors", "entry_people", "extensions"])
    extensions = connection.execute(sa.select(tables.tables["extensions"])).all()
    people = _People(connection, tables)
    recorded, entries_in_doubt = _tie_entries(connection, tables, people)
    in_doubt = entries_in_doubt + _tie_bots(connection, tables, people, recorded)
    _remake_extensions(extensions, people)
    for table in ("jobs", "reviews"):
        for name in connection.scalars(sa.text(f"SELECT DISTINCT requested_by FROM {table}")).all():
            owner = people.owner(name) if name else {}
            key = next((f"{column.removesuffix('_id')}:{number}" for column, number in owner.items()), None)
            change = sa.text(f"UPDATE {table} SET requested_by = :key WHERE requested_by = :name")
            connection.execute(change, {"key": key, "name": name})
    _drop_names()
    if in_doubt:
        print(f"The upgrade could not tell whose {in_doubt} of the uploads and entries are.", file=sys.stderr)
        print("They are nobody's until you decide. List them with: arena users doubts", file=sys.stderr)


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _plain(value: str) -> str:
    return value.lstrip("0") if value.isdigit() else value.casefold()


def _differ(one: _Facts, other: _Facts) -> bool:
    shared = (kind for kind in _LASTING if one.get(kind) and other.get(kind))
    return next((_plain(one[kind]) != _plain(other[kind]) for kind in shared), False)


class _People:
    def __init__(self, connection: sa.Connection, tables: sa.MetaData) -> None:
        self._connection, self._tables = connection, tables.tables
        self._facts: dict[int, _Facts] = {}
        self._by_id = defaultdict[tuple[str, str], set[int]](set)
        self._handles: dict[str, int] = {}
        self.accounts: dict[str, int] = {}
        self.teams: dict[str, int] = {}
        self.members = defaultdict[int, set[int]](set)
        users = self._tables["users"]
        for user in connection.execute(sa.select(users).order_by(users.c.id)).all():
            team_id, on_roster = self.team(user.team) if user.team else None, user.person is not None
            handle = user.name if on_roster else ""
            number = self._add(user.person or {}, user_id=user.id, team_id=team_id, handle=handle, on_roster=on_roster)
            self.accounts[_key(user.name)] = number
            if team_id:
                self.members[team_id].add(number)

    def team(self, name: str) -> int:
        if _key(name) not in self.teams:
            self.teams[_key(name)] = self.insert("teams", name=name, key=_key(name))
        return self.teams[_key(name)]

    def owner(self, name: str) -> dict[str, int]:
        """Its column and its id. A name that is no account's or team's is one that the organiser gave."""
        if (key := _key(name)) in self.teams and key not in self.accounts:
            return {"team_id": self.teams[key]}
        if key not in self.accounts and key not in self._handles:
            self._handles[key] = self._add({}, handle=name)
        return {"person_id": self.accounts.get(key) or self._handles[key]}

    def of_today(self, name: str) -> set[int]:
        owner = self.owner(name)
        return self.members[owner["team_id"]] if "team_id" in owner else {owner["person_id"]}

    def recorded(self, facts: _Facts) -> int | None:
        """The one whom an entry's record means. None if the record and the accounts of today disagree."""
        if account := facts.get("account"):
            number = self.accounts.get(_key(account))
            return None if number is None or _differ(facts, self._facts[number]) else number
        sharing = {each for kind in _LASTING if facts.get(kind) for each in self._by_id[kind, _plain(facts[kind])]}
        if not sharing:
            return self._add(facts)
        return min(sharing) if len(sharing) == 1 and not _differ(facts, self._facts[min(sharing)]) else None

    def insert(self, table: str, **values: Any) -> int:
        number: int = self._connection.execute(self._tables[table].insert().values(values)).inserted_primary_key[0]  # type: ignore[index]
        return number

    def _add(self, facts: _Facts, **columns: Any) -> int:
        number = self.insert("people", **{"name": facts.get("name", ""), "handle": "", "on_roster": False} | columns)
        self._facts[number] = facts
        for kind in (kind for kind in _KINDS if facts.get(kind)):
            self.insert("outside_ids", person_id=number, kind=kind, value=facts[kind])
            self._by_id[kind, _plain(facts[kind])].add(number)
        return number


_Recorded = dict[int, tuple[set[int], int | None]]
"""For a version's id, its people and its team."""


def _tie_entries(connection: sa.Connection, tables: sa.MetaData, people: _People) -> tuple[_Recorded, int]:
    entries, bots, versions = (tables.tables[name] for name in ("tournament_entries", "bots", "versions"))
    from_files = set(connection.scalars(sa.select(versions.c.id).join(bots).where(bots.c.tournament_id > 0)))
    rows = connection.execute(sa.select(entries).where(~entries.c.reference).order_by(*entries.primary_key)).all()
    for entry in rows:
        # A team whose members have all gone is known only from what it left.
        if entry.account and entry.people and _key(entry.account) not in people.accounts:
            people.team(entry.account)
    recorded: _Recorded = {}
    in_doubt = 0
    for entry in rows:
        where = {"tournament_id": entry.tournament_id, "position": entry.position}
        is_a_file = entry.version_id is None or entry.version_id in from_files
        ties = _people_of(entry, people, is_a_file)
        for person_id, said in ties:
            people.insert("entry_people", **where, person_id=person_id, said=said)
        known = {person_id for person_id, _ in ties if person_id}
        in_doubt += (not ties and bool(entry.account)) or any(person_id is None for person_id, _ in ties)
        if not ties and entry.account:
            people.insert("entry_people", **where, person_id=None, said={"name": entry.account})
        team_id = people.owner(entry.account).get("team_id") if entry.account else None
        has_ids = any(facts.keys() & set(_KINDS) for facts in entry.people or ())
        changes = {
            "team_id": team_id,
            "file_name": entry.owner if is_a_file else None,
            "private_name": entry.name if is_a_file and has_ids else None,
        }
        connection.execute(entries.update().filter_by(**where).values(changes))
        if entry.version_id and (entry.people or is_a_file):
            recorded.setdefault(entry.version_id, (known, team_id))
    return recorded, in_doubt


def _people_of(entry: Any, people: _People, is_a_file: bool) -> list[tuple[int | None, _Facts]]:
    if entry.people:
        # What an account's own name was says nothing of a file.
        return [
            (
                people.recorded(facts),
                {fact: value for fact, value in facts.items() if fact != "account"} if is_a_file else {},
            )
            for facts in entry.people
        ]
    if entry.account:
        return [(each, {}) for each in sorted(people.of_today(entry.account))]
    # An entry with no owner is a house bot, or that of someone who was erased.
    return [(people.recorded({"name": entry.owner}), {"name": entry.owner})] if is_a_file and entry.owner else []


def _tie_bots(connection: sa.Connection, tables: sa.MetaData, people: _People, recorded: _Recorded) -> int:
    bots, versions, authors = (tables.tables[name] for name in ("bots", "versions", "authors"))
    version_ids, in_doubt = defaultdict[int, list[int]](list), 0
    for number, bot_id in connection.execute(sa.select(versions.c.id, versions.c.bot_id).order_by(versions.c.id)):
        version_ids[bot_id].append(number)
    for bot in connection.execute(sa.select(bots).where(~bots.c.house)).all():
        owner = people.owner(bot.owner) if bot.owner else {}
        otherwise = (people.of_today(bot.owner) if bot.owner else set(), owner.get("team_id"))
        if bot.tournament_id:
            # A corrected entry's earlier files are the same people's.
            otherwise = next((recorded[each] for each in version_ids[bot.id] if each in recorded), otherwise)
        last: set[int] = set()
        for number in version_ids[bot.id]:
            theirs, team_id = recorded.get(number, otherwise)
            doubt = not theirs and bool(bot.owner) and not bot.tournament_id
            connection.execute(versions.update().filter_by(id=number).values(team_id=team_id, in_doubt=doubt))
            for person_id in theirs:
                connection.execute(authors.insert().values(version_id=number, person_id=person_id))
            in_doubt, last = in_doubt + doubt, theirs or last
        if not owner or not (bot.tournament_id or otherwise[0]):
            owner = {"person_id": min(last)} if last else {}
        if owner:
            connection.execute(bots.update().filter_by(id=bot.id).values(owner))
    return in_doubt


def _remake_extensions(rows: Any, people: _People) -> None:
    op.drop_table("extensions")
    extensions = op.create_table(
        "extensions",
        _id(),
        _points_to("ladder_id", "ladders", nullable=False, index=True),
        _points_to("person_id", "people"),
        _points_to("team_id", "teams"),
        sa.Column("deadline", sa.DateTime(), nullable=False),
    )
    for row in rows:
        values = {"ladder_id": row.ladder_id, "deadline": row.deadline, **people.owner(row.owner)}
        op.get_bind().execute(extensions.insert().values(values))


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer(), primary_key=True)


def _points_to(name: str, table: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), sa.ForeignKey(f"{table}.id"), **options)


def _text(name: str, **options: Any) -> sa.Column[str]:
    return sa.Column(name, sa.Text(), nullable=False, **options)


def _add_tables() -> None:
    op.create_table("teams", _id(), _text("name"), _text("key", index=True), sqlite_autoincrement=True)
    op.create_table(
        "people",
        _id(),
        _points_to("user_id", "users"),
        _points_to("team_id", "teams", index=True),
        _text("name"),
        _text("handle"),
        sa.Column("on_roster", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("user_id", name=op.f("uq_people_user_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "outside_ids",
        _id(),
        _points_to("person_id", "people", nullable=False, index=True),
        _text("kind"),
        _text("value"),
    )
    op.create_table(
        "authors",
        _points_to("version_id", "versions", primary_key=True),
        _points_to("person_id", "people", primary_key=True, index=True),
    )
    op.create_table(
        "entry_people",
        _id(),
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        _points_to("person_id", "people", index=True),
        sa.Column("said", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id", "position"], ["tournament_entries.tournament_id", "tournament_entries.position"]
        ),
        sa.Index("ix_entry_people_tournament_id_position", "tournament_id", "position"),
    )
    for table, column, target in (
        ("bots", "person_id", "people"),
        ("bots", "team_id", "teams"),
        ("versions", "sender_id", "people"),
        ("versions", "team_id", "teams"),
        ("tournament_entries", "team_id", "teams"),
    ):
        # SQLite can add a foreign key only in this form.
        op.execute(f"ALTER TABLE {table} ADD COLUMN {column} INTEGER REFERENCES {target} (id)")
        if table != "tournament_entries":
            op.create_index(f"ix_{table}_{column}", table, [column])
    op.add_column("versions", sa.Column("in_doubt", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("names_public", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE tournaments SET names_public = published")
    for column in ("private_name", "file_name"):
        op.add_column("tournament_entries", sa.Column(column, sa.Text(), nullable=True))


def _drop_names() -> None:
    for table, indexed, *others in (
        ("bots", "owner"),
        ("users", "team", "person"),
        ("tournament_entries", "account", "owner", "people"),
    ):
        op.drop_index(f"ix_{table}_{indexed}", table)
        for column in (indexed, *others):
            op.drop_column(table, column)
