"""The page on which a member approves `arena login`."""

from fastapi import APIRouter, Request, Response

from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.guards.throttle import throttles
from arena.web.pages.fields import Text
from arena.web.pages.outside.arriving import sign_ins
from arena.web.rendering import redirect, render

router = APIRouter(prefix="/approve")


@router.get("")
def approval_page(request: Request, member: SignedIn) -> Response:
    return render(request, "sign_in/approve.html")


@router.post("")
def approve(request: Request, home: CurrentHome, member: SignedIn, code: Text = "") -> Response:
    throttles(request).approvals.take(member.person_id)
    label = sign_ins(request).approvals.approve(home, member, code)
    return redirect(request, "/account", f"Approved: {label or 'the command'}. You can go back to your terminal.")
