from random import Random

import pytest

from arena.service.access import ORGANISER
from arena.service.assignments import setting_up
from arena.service.bots.participation import retire
from arena.service.bots.submissions import submit
from arena.service.cheating.actions import run_audit
from tests.support.classes.people import member
from tests.support.seasons.authors import scorer


@pytest.mark.slow
def test_an_audit_compares_with_earlier_assignments_and_knows_the_handout(course, tmp_path):
    (old := tmp_path / "old.py").write_text(scorer(Random("b")))
    course.set("hw1", matches=1)
    course.hand_in("ada", name="hw1", source=old)
    course.set("hw2", matches=1)
    course.team("Red", "ada", "cy")
    course.hand_in("ada", name="hw2", source=old)
    course.hand_in("bo", name="hw2", source=old)
    course.grade_now("hw1")
    course.grade_now("hw2")

    def pairs(**options):
        return {
            frozenset(each.bots) for each in run_audit(course.home, ORGANISER, tournament="hw2", **options).suspects
        }

    assert pairs(earlier=["hw1"]) == {frozenset(("Red", "bo")), frozenset(("hw1: ada", "bo"))}
    setting_up.change_assignment(course.home, ORGANISER, "hw2", handout=old)
    assert pairs() == set()
    (damaged := tmp_path / "starter.zip").write_bytes(b"PK\3\4 cut short")
    setting_up.change_assignment(course.home, ORGANISER, "hw2", handout=damaged)
    assert "starter.zip still counts" in run_audit(course.home, ORGANISER, tournament="hw2").gaps[0]


@pytest.mark.slow
def test_a_copy_is_found_under_any_number_of_newer_versions(local_contest, tmp_path):
    for name, seed in (("original", "b"), ("copy", "b"), *(("copy", seed) for seed in "cddde")):
        (source := tmp_path / "bot.py").write_text(scorer(Random(seed)) + f"# {local_contest.home.version()}")
        local_contest.validated(submit(local_contest.home, source, name, actor=member(local_contest.home, name)))
    retire(local_contest.home, ORGANISER, "copy", 1)
    (suspect,) = run_audit(local_contest.home, ORGANISER).suspects
    assert "copy v1" in suspect.evidence[0].summary
