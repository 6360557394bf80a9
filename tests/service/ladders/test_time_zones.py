"""Deadlines in the zones that people write."""

from zoneinfo import ZoneInfo

import pytest

from arena.records.errors import ArenaError
from arena.service.ladders.deadlines import deadline_text, read_deadline
from arena.service.ladders.time_zones import zone_choices, zone_label

NOON = "2027-07-01 12:00"


@pytest.mark.parametrize(
    ("zones", "shown"),
    [
        (["AoE", "anywhere on earth", "GMT-12", "UTC\u221212", "-12:00"], f"{NOON} UTC-12 (2027-07-02 00:00 UTC)"),
        (["UTC+2", "gmt +2", "+0200", "(UTC+02:00)", "Etc/GMT-2"], f"{NOON} UTC+2 (2027-07-01 10:00 UTC)"),
        (["UTC+5:30", "+0530"], "2027-07-01 06:30 UTC"),
        (["UTC-3:30"], "2027-07-01 15:30 UTC"),
        (["UTC", "Z", "GMT+0", "UTC-00:00"], f"{NOON} UTC"),
        (["america/new york"], f"{NOON} America/New_York (2027-07-01 16:00 UTC)"),
    ],
)
def test_a_zone_means_what_people_mean_by_it(zones, shown):
    for zone in zones:
        deadline, stored = read_deadline(NOON, zone)
        assert deadline_text(deadline, stored) == shown
        # Earlier releases look the stored name up, and the organiser's form sends its label back.
        local = f"{deadline.astimezone(ZoneInfo(stored)):%Y-%m-%dT%H:%M}"
        assert read_deadline(local, zone_label(stored)) == (deadline, stored)


def test_the_zone_may_follow_the_time():
    assert deadline_text(*read_deadline("2027-03-01 AoE", None)).endswith("(2027-03-02 11:59:59 UTC)")
    assert deadline_text(*read_deadline(f"{NOON} UTC+2", "Asia/Tokyo")).startswith("2027-07-01 19:00 Asia/Tokyo")


@pytest.mark.parametrize(
    ("day", "zone", "ending"),
    [
        ("2027-07-01", "CEST", ": UTC+2 (on that day, Europe/Paris)."),
        ("2027-01-01", "CEST", ": UTC+2."),
        ("2027-07-01", "pdt", ": UTC-7 (on that day, America/Los_Angeles)."),
        (
            "2027-01-01",
            "IST",
            ": UTC+5:30 (on that day, Asia/Kolkata) or UTC+2 (on that day, Asia/Jerusalem) or UTC+1.",
        ),
        ("2027-07-01", "Europa/Pariss", "'Europe/Paris', which is UTC+2 on that day?"),
        ("2027-07-01", "Sidney", "'Australia/Sydney', which is UTC+10 on that day?"),
        *(("2027-07-01", zone, "or AoE.") for zone in ("Asia/Beijing", "Asia/Mumbai", "Europe/Cordoba", "ET", "GMT12")),
        *(("2027-07-01", zone, "in quarter hours.") for zone in ("UTC-13", "UTC+5:07", "+99")),
    ],
)
def test_no_zone_with_another_offset_is_suggested(day, zone, ending):
    with pytest.raises(ArenaError) as refusal:
        read_deadline(day, zone)
    assert str(refusal.value).endswith(ending)


def test_no_choice_has_its_sign_backwards():
    assert [name for name in zone_choices() if "GMT" in name] == []
    assert {"AoE", "Europe/Paris"} <= set(zone_choices())
