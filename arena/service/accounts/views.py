"""What is reported about accounts."""

from datetime import datetime

from pydantic import Field

from arena.service.access import Scope
from arena.service.views import ApiModel


class UserView(ApiModel):
    name: str
    organiser: bool
    disabled: str | None = Field(description="Why the organiser disabled the account")
    has_password: bool
    created_at: datetime
    assistant: bool = False
    team: str | None = None
    full_name: str | None = Field(default=None, description="From the roster")
    student_id: str | None = Field(default=None, description="From the roster")


class TeamView(ApiModel):
    key: str = Field(description="It names exactly this team in a command")
    name: str
    members: list[str]


class ExtensionView(ApiModel):
    owner: str
    key: str = Field(description="It names exactly this person or team")
    deadline: datetime


class TokenView(ApiModel):
    id: int
    label: str
    created_at: datetime
    used_at: datetime | None = Field(description="Its last use, to within an hour")
    expires_at: datetime | None = None
    scope: Scope = Field(default="all", description="compete cannot manage the arena, and submit can only upload")


class NewToken(TokenView):
    token: str = Field(description="Shown this once")


class InvitationView(ApiModel):
    id: int
    label: str
    founding: bool = Field(description="It makes the first organiser")
    uses_left: int
    expires_at: datetime
