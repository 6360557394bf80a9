"""What signing in through a provider and through a course site share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fastapi import APIRouter, Request, Response

from arena.records.errors import ArenaError, NotAllowedError, PlatformError
from arena.service.accounts.credentials import new_secret
from arena.service.lti.claims import OLDEST_SECONDS, Launch
from arena.service.sign_in.approvals import Approvals
from arena.service.sign_in.arrivals import PasswordNeededError, SignInError, UnreachableError
from arena.service.sign_in.provider import derived
from arena.service.sign_in.waiting import Waiting
from arena.web import cookies
from arena.web.guards.middleware import SECURITY_HEADERS
from arena.web.guards.throttled_actions import authenticate
from arena.web.pages.fields import Text
from arena.web.rendering import render

router = APIRouter()

SECONDS = 1_200
Finish = Callable[[Request, int | None], Response]
"""Signs someone in. It is given the person whose password they have shown, if that was needed."""


@dataclass
class SignIns:
    """Those that are under way."""

    approvals: Approvals = field(default_factory=Approvals)
    used: Waiting[bool] = field(default_factory=lambda: Waiting(max(SECONDS, 2 * OLDEST_SECONDS)))
    launches: Waiting[tuple[str, int, Launch]] = field(default_factory=lambda: Waiting(SECONDS))
    needing_password: Waiting[tuple[str, Finish]] = field(default_factory=lambda: Waiting(SECONDS))


def sign_ins(request: Request) -> SignIns:
    found: SignIns = request.app.state.sign_ins
    return found


def begin(request: Request, response: Response, secret: str, more: str = "") -> Response:
    """Give the browser the secret of one sign-in. Each has a cookie of its own, as several tabs may start at once."""
    cookies.set_passing(request, response, derived(secret, "state")[:12], f"{secret} {more}", SECONDS)
    return response


def begun(request: Request, state: str) -> tuple[str, str]:
    """The secret that this browser got with `state`, and what was kept with it."""
    secret, _, more = cookies.passing(request, state[:12]).partition(" ")
    if not secret or derived(secret, "state") != state:
        raise SignInError(
            "This sign-in was not started in this window, was used already, or took too long. "
            "Start it again, in a window that may keep cookies."
        )
    return secret, more


def arrived(request: Request, state: str, finish: Finish) -> Response:
    try:
        response = finish(request, None)
    except PasswordNeededError as needed:
        secret = new_secret()
        sign_ins(request).needing_password.add(secret, (needed.account, finish))
        response = render(request, "sign_in/connect.html", account=needed.account, state=derived(secret, "state"))
        begin(request, response, secret)
    cookies.set_passing(request, response, state[:12], "", 0)
    return response


def explained(request: Request, work: Callable[[], Response]) -> Response:
    """A page that names the cause, which a course site may show in its frame."""
    try:
        return work()
    except PlatformError:
        raise
    except ArenaError as error:
        status = 502 if isinstance(error, UnreachableError) else 403 if isinstance(error, NotAllowedError) else 400
        return in_any_frame(request, status, title="You were not signed in", message=str(error))


def in_any_frame(
    request: Request, status: int, title: str, message: str, go: tuple[str, str] | None = None
) -> Response:
    """It shows nothing of an account and has no form, so another site gains nothing by framing it."""
    response = render(request, "sign_in/message.html", status, title=title, message=message, go=go)
    policy = SECURITY_HEADERS["Content-Security-Policy"]
    response.headers["Content-Security-Policy"] = policy.replace("; frame-ancestors 'none'", "")
    return response


@router.post("/login/connect")
def connect(request: Request, state: Text = "", password: Text = "") -> Response:
    secret, _ = begun(request, state)
    if (waiting := sign_ins(request).needing_password.get(secret)) is None:
        raise SignInError("This took too long. Start the sign-in again.")
    account, finish = waiting
    holder = authenticate(request, account, password, to_connect=True)
    sign_ins(request).needing_password.take(secret)
    return finish(request, holder.person_id)
