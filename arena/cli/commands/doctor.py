"""`arena doctor`."""

import typer

from arena.cli.display.output import JsonFlag, print_json, print_table, say
from arena.records.program import DEFAULT_SANDBOX
from arena.sandbox import open_sandbox
from arena.sandbox.doctor import Check, Report, probe
from arena.service.home import Home


def doctor(as_json: JsonFlag = False) -> None:
    """Check that the sandbox holds on this host.

    A small probe meets each limit from inside a container. The status is 1 if a limit that ladders need does not hold.
    """
    home = Home.default()
    with open_sandbox(DEFAULT_SANDBOX, home.settings.sandbox, home.sandbox_state) as sandbox:
        report = probe(sandbox)
    if as_json:
        print_json({"isolated": not report.failures, **vars(report)})
    else:
        _show(report)
    if report.failures:
        raise typer.Exit(1)


def _show(report: Report) -> None:
    rootless = ", rootless" if report.rootless else ""
    say(f"{report.product} {report.engine}{rootless}, cgroup v{report.cgroup}, {report.container_runtime}", "bold")
    say(f"The referee runs {report.referee}.")
    print_table(["Check", "Result", "A bot here"], ((each.name, _result(each), each.found) for each in report.checks))
    for check in report.checks:
        if not check.holds:
            say(f"{check.name}: {check.advice}", "red" if check.required else "yellow")
    if report.failures:
        say("The sandbox does not hold, so ladders will not run on this host.", "bold red")
    else:
        say("The sandbox holds.", "bold green")


def _result(check: Check) -> str:
    return "holds" if check.holds else "FAILS" if check.required else "warning"
