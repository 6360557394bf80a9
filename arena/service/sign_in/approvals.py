"""Signs a command in with no password: its user types its code into a browser in which they are signed in."""

import secrets
from dataclasses import dataclass

from pydantic import Field

from arena.records.errors import NotFoundError
from arena.service.access import Actor
from arena.service.accounts.credentials import clean_label, new_secret, new_token
from arena.service.accounts.views import NewToken
from arena.service.home import Home
from arena.service.sign_in.waiting import Waiting
from arena.service.views import ApiModel

SECONDS = 600
# No two look alike, and with no vowel they spell no word.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


class Approval(ApiModel):
    code: str = Field(description="What the user types at `url`")
    url: str
    secret: str = Field(description="What the command asks with, until it has its token")
    seconds: int = Field(description="How long the user has")


class ApprovalState(ApiModel):
    token: NewToken | None = Field(description="Null until it is approved, and then given once")


@dataclass
class _Asked:
    label: str
    token: NewToken | None = None


class Approvals:
    def __init__(self) -> None:
        self._by_code, self._by_secret = Waiting[_Asked](SECONDS), Waiting[_Asked](SECONDS)

    def ask(self, label: str, url: str) -> Approval:
        asked, secret = _Asked(clean_label(label)), new_secret()
        while not self._by_code.add(code := "".join(secrets.choice(_LETTERS) for _ in range(8)), asked):
            pass
        self._by_secret.add(secret, asked)
        return Approval(code=f"{code[:4]}-{code[4:]}", url=url, secret=secret, seconds=SECONDS)

    def approve(self, home: Home, actor: Actor, code: str) -> str:
        """Returns the token's label."""
        key = "".join(filter(str.isalpha, code.upper()))
        if (asked := self._by_code.get(key)) is None:
            raise NotFoundError("No command is waiting with this code. Check it, or run `arena login` again.")
        asked.token = new_token(home, actor, asked.label)
        self._by_code.take(key)
        return asked.label

    def state(self, secret: str) -> ApprovalState:
        if (asked := self._by_secret.get(secret)) is None:
            raise NotFoundError("Nobody approved this sign-in in time, or the server was restarted. Try again.")
        if token := asked.token:
            self._by_secret.take(secret)
        return ApprovalState(token=token)
