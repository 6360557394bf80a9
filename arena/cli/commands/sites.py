"""`arena sites`."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.course import print_roster
from arena.cli.display.output import JsonFlag, print_filled_columns, print_json, say
from arena.cli.questions import YesFlag, ask_first
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.lti import links, sites
from arena.service.lti.keys import rotate_key
from arena.service.lti.rosters import import_members
from arena.service.settings import checked

app = typer.Typer(help="Connect course sites such as Canvas and Moodle, by LTI 1.3.")

CourseId = Annotated[int, typer.Argument(metavar="COURSE", help="Its number, from `arena sites list`.")]
LinkId = Annotated[int, typer.Argument(metavar="LINK", help="Its number, from `arena sites list`.")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """Show the addresses to paste into a course site, and the registered sites with their courses and links."""
    found, known = call(sites.list_sites), call(links.list_links)
    if as_json:
        print_json({**found.model_dump(mode="json"), "links": [each.model_dump(mode="json") for each in known]})
        return
    say(f"Tool and redirect address: {found.launch_url}\nLogin address: {found.login_url}\nKeys: {found.keys_url}")
    for site in found.sites:
        say(f"Site {site.id}: {site.registration.address}", "bold")
        for course in site.courses:
            say(f"  Course {course.id}: {course.title}" + ("" if course.admitted else " (not admitted)"))
            for each in (each for each in known if each.course_id == course.id):
                say(f"    Link {each.id}: {each.title}, which leads to {each.assignment or 'no assignment'}")


@app.command()
def register(
    address: Annotated[str, typer.Argument(help="Where its users open it.")],
    issuer: Annotated[str, typer.Option(help="Its issuer, or platform ID.")],
    client_id: Annotated[str, typer.Option(help="The id that it gave the arena.")],
    deployment: Annotated[list[str], typer.Option(help="A deployment id. Repeatable.")],
    auth_url: Annotated[str, typer.Option(help="Its address for authentication requests.")],
    token_url: Annotated[str, typer.Option(help="Its address for access tokens.")],
    keys_url: Annotated[str, typer.Option(help="The address of its public keys.")],
    instructors: Annotated[str, typer.Option(help="Their role here: none, assistant or organiser.")] = "none",
    trust_email: Annotated[bool, typer.Option("--trust-email", help="Its email addresses are verified.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Register a course site, or change the one that has this issuer and client id."""
    ids = {"issuer": issuer, "client_id": client_id, "deployments": deployment}
    urls = {"address": address, "auth_url": auth_url, "token_url": token_url, "keys_url": keys_url}
    terms = {"instructors": instructors, "trust_email": trust_email}
    site = call(sites.register, checked(sites.Registration, {**ids, **urls, **terms}))
    print_json(site) if as_json else say(f"Site {site.id} is registered. Add a link to a course there, and follow it.")


@app.command()
def remove(site: Annotated[int, typer.Argument(help="Its number.")], yes: YesFlag = False) -> None:
    """Forget a course site and its links. Its people keep their accounts and work."""
    ask_first(f"Remove site {site}? Those with no other way in will not be able to sign in.", yes)
    call(sites.remove_site, site)
    say("The site is removed.")


@app.command()
def admit(
    course: CourseId,
    undo: Annotated[bool, typer.Option("--undo", help="Shut the course out again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Let a course's instructors in, with the role that its site allows."""
    found = call(sites.admit_course, course, not undo)
    print_json(found) if as_json else say(f"{found.title} is {'shut out' if undo else 'admitted'}.")


@app.command()
def tie(
    link: LinkId,
    assignment: Annotated[str | None, typer.Argument(help="The assignment that it is to lead to.")] = None,
    out_of: Annotated[float | None, typer.Option(help="The mark that stands for all of the site's points.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it lead nowhere.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a link lead to an assignment, and carry its marks back."""
    if undo == (assignment is not None):
        raise ArenaError("Give either an assignment or --undo.")
    tied = call(links.tie_link, link, assignment, out_of)
    print_json(tied) if as_json else say(f"{tied.title} leads to {tied.assignment or 'no assignment'}.")


@app.command()
def roster(
    course: CourseId,
    link: Annotated[list[str] | None, typer.Option(metavar="ROW=WHO", help="Say who a row is. Repeatable.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Take a course's roster from its site."""
    result = call(import_members, course, tuple(link or ()), dry_run=True)
    if not as_json:
        print_roster(result)
    if not dry_run:
        ask_first(f"Apply {counted(len(result.changes), 'change')}?", yes or not result.changes)
        result = call(import_members, course, tuple(link or ()))
    if as_json:
        print_json(result)


@app.command()
def marks(
    link: LinkId,
    retry: Annotated[bool, typer.Option("--retry", help="Send those that failed again now.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show how far each student's mark has come on its way to the gradebook. A running server sends them."""
    if retry:
        call(links.retry_link, link)
    report = call(links.show_link, link)
    if as_json:
        print_json(report)
    elif rows := [[each.account, each.name, each.mark, each.state, each.remark] for each in report.students]:
        print_filled_columns(["Account", "Name", ">Mark", "State", "Remark"], rows)
    else:
        say("This link has no assignment, or no students yet.")


@app.command("new-key")
def new_key() -> None:
    """Replace the key with which the arena proves to course sites who it is."""
    call(rotate_key)
    say("The arena has a new key, which course sites fetch by themselves.")
