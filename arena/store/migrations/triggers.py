"""The triggers that raise a tournament's revision when a row that it depends on changes, by whatever statement.

A table that is not named here raises every tournament's, and a new column counts like any other. So an oversight costs
time, and never gives a stale report. The triggers are made anew after each migration, and a change here needs one.
"""

from sqlalchemy import Connection, MetaData, Table, text

_PREFIX = "arena_revise_"
_EVERY = "SELECT id FROM tournaments"
_OF_MATCH = "SELECT tournament_id FROM matches WHERE id = {row}.match_id"
_ENTERED = "SELECT tournament_id FROM tournament_entries WHERE "
_TIED = "SELECT tournament_id FROM entry_people WHERE "
# For each table, the ids of the tournaments that depend on a row.
_DEPENDENTS = {
    **dict.fromkeys(("tournaments", "assignments"), "{row}.id"),
    **dict.fromkeys(("tournament_entries", "entry_people", "fixtures", "matches"), "{row}.tournament_id"),
    **dict.fromkeys(("own_deadlines", "set_marks"), "{row}.assignment_id"),
    **dict.fromkeys(("seats", "logs"), _OF_MATCH),
    "jobs": "SELECT {row}.tournament_id WHERE {row}.state = 'abandoned'",
    "ladders": "SELECT id FROM tournaments WHERE ladder_id = {row}.id",
    "versions": _ENTERED + "version_id = {row}.id",
    "authors": _ENTERED + "version_id = {row}.version_id",
    "bots": _ENTERED + "version_id IN (SELECT id FROM versions WHERE bot_id = {row}.id)",
    "teams": _ENTERED + "team_id = {row}.id",
    "people": _TIED + "person_id = {row}.id",
    "outside_ids": _TIED + "person_id = {row}.person_id",
    "users": _TIED + "person_id IN (SELECT id FROM people WHERE user_id = {row}.id)",
}
UNREAD_TABLES = frozenset(
    {
        *("chosen_bots", "entries", "extensions", "finalists", "finals", "posts", "replays", "reviews", "secrets"),
        *("choices", "enrolments", "hand_ins", "remarks", "shown_marks"),
        *("course_links", "course_sites", "course_students", "courses", "sent_marks", "signing_keys"),
        *("credentials", "invitations", "logins", "leases", "runners", "worker_tokens", "workers"),
        *("event_people", "events", "removals", "revisions", "settings"),
    }
)
"""No report or draw of a tournament reads these, and a test checks that."""
# Play changes these all the time, and no report or draw depends on them.
_UNREAD_COLUMNS = {
    "assignments": {"has_news"},
    "fixtures": {"job_id"},
    "ladders": {"claimed", "deal_ms", "matches", "rebuilds_due", "shown"},
    "seats": {"mu", "sigma"},
    "versions": {"deal_seconds"},
}
_ROWS = {"insert": ("NEW",), "update": ("OLD", "NEW"), "delete": ("OLD",)}


def drop_triggers(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        names, drop = "SELECT name FROM sqlite_master WHERE type = 'trigger'", "DROP TRIGGER {}"
    else:
        names = "SELECT proname FROM pg_proc WHERE pronamespace = to_regnamespace(quote_ident(current_schema()))"
        drop = "DROP FUNCTION {} CASCADE"
    for name in connection.scalars(text(names)).all():
        if name.startswith(_PREFIX):
            connection.execute(text(drop.format(name)))


def create_triggers(connection: Connection, metadata: MetaData) -> None:
    for table in metadata.sorted_tables:
        if table.name not in UNREAD_TABLES:
            for change in _ROWS:
                for statement in _trigger(connection, table, change):
                    connection.execute(text(statement))


def _trigger(connection: Connection, table: Table, change: str) -> list[str]:
    name, event = f"{_PREFIX}{table.name}_{change}", change
    if change == "update" and (unread := _UNREAD_COLUMNS.get(table.name)):
        event += " OF " + ", ".join(f'"{column.name}"' for column in table.columns if column.name not in unread)
    dependents = _DEPENDENTS.get(table.name, _EVERY)
    chosen = " OR ".join(f"id IN ({dependents.format(row=row)})" for row in _ROWS[change])
    head = f"CREATE TRIGGER {name} AFTER {event} ON {table.name} FOR EACH ROW"
    revise = (
        f"INSERT INTO revisions (tournament_id, number) SELECT id, 1 FROM tournaments WHERE {chosen} "
        "ON CONFLICT (tournament_id) DO UPDATE SET number = revisions.number + 1"
    )
    if connection.dialect.name == "sqlite":
        return [f"{head} BEGIN {revise}; END"]
    # PostgreSQL keeps each version of a row until the commit, so a large draw would slow down with every match.
    once = "WHERE revisions.xmin::text <> mod(txid_current(), 4294967296)::text"
    body = f"BEGIN {revise} {once}; RETURN NULL; END"
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$",
        f"{head} EXECUTE FUNCTION {name}()",
    ]
