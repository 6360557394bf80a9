"""What is reported of assignments. These are the JSON of both the commands and the API."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from arena.records.base import RulesField
from arena.records.limits import Limits
from arena.service.tournaments.marks.of_students import State
from arena.service.views import ApiModel


class HandInView(ApiModel):
    id: int = Field(description="The number on its receipt")
    assignment: str
    file_name: str
    digest: str = Field(description="The SHA-256 hash of what was stored")
    size: int
    received_at: datetime
    people: list[str] = Field(description="Those whom it was for")
    days_late: int
    check: Literal["waiting", "passed", "failed"]
    problem: str | None = Field(description="Why it failed its check")
    counts: bool = Field(description="It is the one that is graded")
    practice: Literal["waiting", "played", "none"]
    score: float | None = Field(description="In practice, as points a deal")
    low: float | None = Field(description="With high, that score's 95% interval")
    high: float | None
    faults: int
    bot: str = Field(description="Its name in the arena, for its source and its logs")


class HandInReceipt(HandInView):
    warnings: list[str]
    output: str = Field(description="What it printed in its check, or the log of a build that failed")
    instead: int | None = Field(description="The hand-in that counts, if this one does not")


class RemarkView(ApiModel):
    kind: Literal["comment", "request", "answer", "change"]
    text: str
    by: str | None
    at: datetime


class StudentView(ApiModel):
    person: str = Field(description="It names exactly this student in a command")
    account: str | None
    name: str
    student_id: str | None
    team: str | None = Field(description="The one that their work was for")
    state: State
    deadline: datetime | None = Field(description="With any extension")
    late: bool | None = Field(description="Null while the staff have to say")
    days_late: int | None
    received_at: datetime | None = Field(description="When the work that counts was sent, if that is known")
    bot: str | None = Field(description="The name in the arena of the work that counts")
    version: int | None
    problem: str | None = Field(description="Why that work cannot play")
    score: float | None = Field(description="Points a deal. Like the mark, a student gets it once it is released")
    low: float | None = Field(description="With high, the score's 95% interval")
    high: float | None
    mark: str | None
    working: str = Field(description="How the mark was worked out")
    withheld_until: datetime | None = Field(description="Their extension keeps new results from them until then")
    flags: list[str] = Field(description="What the staff may want to look at")


class StudentReport(StudentView):
    closes: datetime | None = Field(description="The last moment for a late hand-in")
    can_hand_in: bool
    with_team: str | None = Field(description="The team that a hand-in would now be for")
    practice_left: int = Field(description="How many more hand-ins would get a practice score today")
    hand_ins: list[HandInView] = Field(description="Newest first")
    remarks: list[RemarkView] = Field(description="Oldest first")
    regrade_asked: bool = Field(description="Their request has no answer yet")


class Question(ApiModel):
    """Something for the staff to settle before they release the marks."""

    kind: Literal["setup", "stalled", "unplaced", "roster", "lateness", "waiting", "open", "regrade"]
    text: str
    person: str | None = None
    entry: str | None = None
    could_be: dict[str, str] = Field(default={}, description="For each `person:ID`, a description")


class Threshold(ApiModel):
    score: float
    mark: str
    reference: str | None = Field(description="The bot to match, whose average score this is")


class AssignmentView(ApiModel):
    name: str
    state: Literal["open", "closed", "grading", "graded", "released", "put-away"]
    text: str = Field(description="In Markdown")
    handout: str | None
    deadline: datetime | None
    time_zone: str | None
    late_days: int = Field(description="For how many days after the deadline it takes hand-ins")
    late_rule: str | None = Field(description="What being late costs, in words")
    takes_hand_ins: bool = Field(description="Otherwise only the staff enter work")
    teams: bool
    rules: RulesField
    preset: str | None
    limits: Limits
    deals: int
    mirror: bool
    matches: int | None = Field(description="The most that a bot plays for its mark")
    references: list[str]
    practice_a_day: int
    practice_ladder: str | None
    grade_at_deadline: bool
    scheme: list[str] = Field(description="A student gets it once the marks are released")
    released_at: datetime | None
    secret_deals: bool = Field(description="Students cannot yet watch the matches that graded them")
    students: list[StudentReport | StudentView] = Field(description="A student gets only their own row")
    questions: list[Question] = Field(default=[], description="For the staff")
    thresholds: list[Threshold] = Field(default=[], description="For the staff")
