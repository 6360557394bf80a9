"""What each route answers to a stranger, another user, the owner (Ada), the organiser and an assistant.

Every route needs a line.
"""

from arena.service.authoring.wheel import wheel_name
from tests.web.forms import PASSWORD
from tests.web.world import OTHER, OWNER


def anyone(status=200, **request):
    return (status, status, status, status, status), request


def members(status=200, **request):
    return (401, status, status, status, status), request


def owner(status=200, refused=403, **request):
    return (401, refused, status, status, refused), request


def owner_or_staff(status=200, **request):
    return (401, 403, status, status, status), request


def reviewed(status=200, **request):
    return (401, 404, status, status, status), request | {"path": {"review_id": 1}}


def staff(status=200, **request):
    return (401, 403, 403, status, status), request


def organiser(status=200, **request):
    return (401, 403, 403, status, 403), request


# A request is what httpx takes, with `path` for the path's parameters. With `shows_private`, the owner and the
# staff must see Ada's output or notes in the answer. Nobody else ever may.
_SOURCE = b"from arena_sdk import Bot, run\nrun(Bot())\n"
_QUOTED = '"<img src=x onerror=alert(2)>"'
_OTHER, _RUNNING = {"name": OTHER}, {"name": "running"}
_POST = {"post_id": 1}

EXPECTED = {
    "GET /": anyone(),
    "GET /ladders/{name}": anyone(),
    "GET /ladders/{name}/standings.csv": anyone(),
    "GET /ladders/{name}/rules": anyone(),
    "GET /rules": anyone(303),
    "GET /status": anyone(),
    "GET /bots/{name}": anyone(),
    "GET /matches": anyone(),
    "GET /matches/{match_id}": anyone(),
    "GET /jobs/{job_id}": anyone(),
    "GET /tournaments": anyone(),
    "GET /tournaments/{name}": anyone(),
    "GET /tournaments/{name}/standings.csv": anyone(),
    "GET /start": anyone(),
    "GET /start/{language}.zip": anyone(),
    "GET /start/{name}.whl": anyone(path={"name": wheel_name().removesuffix(".whl")}),
    "GET /api": anyone(),
    "GET /manual": anyone(),
    "GET /manual/{page}": anyone(path={"page": "rules"}),
    "GET /manual/files/{folder}/{name}": anyone(path={"folder": "docs-images", "name": "viewer.png"}),
    "GET /about": anyone(),
    "GET /static": anyone(suffix="/theme.css"),
    # Accounts
    "GET /login": anyone(),
    "POST /login": anyone(303, data={"name": OWNER, "password": PASSWORD}),
    "POST /logout": anyone(303),
    "GET /signup": anyone(),
    "POST /signup": anyone(303, data={"name": "newcomer", "password": PASSWORD}),
    "GET /reset": anyone(404, params={"secret": "guessed"}),
    "POST /reset": anyone(404, data={"secret": "guessed", "password": PASSWORD}),
    "GET /account": members(),
    "POST /account/tokens": members(data={"label": "new"}),
    "POST /account/tokens/{token_id}/revoke": owner(303, refused=404),
    "POST /account/password": members(303, data={"current": PASSWORD, "password": "another one"}),
    # Owners
    "GET /upload": members(params={"bot": "ace"}),
    "GET /bots/{name}/versions/{number}": owner_or_staff(shows_private=True),
    "GET /bots/{name}/logs": owner_or_staff(shows_private=True),
    "POST /bots/{name}/enter": owner(303, data={"ladder": "empty"}),
    "POST /bots/{name}/leave": owner(303),
    "POST /bots/{name}/retire": owner(303),
    "GET /challenge": members(),
    "POST /challenge": owner(303, data={"bots": ["ace", "bee", ""]}),
    # Reviews. The first match is the validation of Ada's bot.
    "POST /matches/{match_id}/reviews": owner_or_staff(303, path={"match_id": 1}, data={"position": "0"}),
    "GET /reviews": members(),
    "GET /reviews/{review_id}": reviewed(),
    "GET /reviews/{review_id}/progress": reviewed(303),
    "POST /reviews/{review_id}/retry": reviewed(303),
    "GET /reviews/{review_id}/viewer": reviewed(),
    "GET /reviews/{review_id}/viewer/{index}": reviewed(shows_private=True),
    "POST /play/{table_id}/review": members(404),
    "GET /api/v1/reviews": members(),
    "POST /api/v1/reviews": owner_or_staff(202, json={"match": 1, "bot": "ace"}),
    "GET /api/v1/reviews/{review_id}": reviewed(),
    # The organiser
    "GET /organiser": organiser(),
    "POST /organiser/ladders": organiser(303, data={"name": "new"}),
    "GET /organiser/ladders/{name}": organiser(path={"name": "empty"}),
    "POST /organiser/ladders/{name}/change": organiser(303, data={"move_ms": "50"}),
    "POST /organiser/ladders/{name}/rules": organiser(303, path={"name": "empty"}, data={"preset": "party"}),
    "POST /organiser/ladders/{name}/deadline": organiser(303, data={"deadline": "2999-01-01", "time_zone": "UTC"}),
    "POST /organiser/ladders/{name}/ratings": organiser(303, data={"rating_system": "openskill"}),
    "POST /organiser/ladders/{name}/close": organiser(303),
    "GET /organiser/tournaments": staff(),
    "POST /organiser/tournaments": staff(303, data={"name": "new"}),
    "POST /organiser/tournaments/{name}/cancel": staff(303, path=_RUNNING),
    "POST /organiser/tournaments/{name}/retry": staff(303, path=_RUNNING),
    "GET /organiser/tournaments/{name}": staff(),
    "POST /organiser/tournaments/{name}/publish": organiser(303, data={"undo": "true"}),
    "POST /organiser/tournaments/{name}/release": organiser(400),
    "GET /organiser/tournaments/{name}/present": staff(),
    "GET /organiser/tournaments/{name}/scene": staff(params={"step": "1.1.0.1.0"}),
    "POST /organiser/tournaments/{name}/scene": organiser(),
    "POST /organiser/tournaments/{name}/hold": organiser(303),
    "POST /organiser/tournaments/{name}/restart": organiser(303),
    "POST /organiser/tournaments/{name}/deals": organiser(303),
    "GET /organiser/bots": staff(),
    "POST /organiser/bots/{name}/disable": organiser(303),
    "POST /organiser/bots/{name}/enable": organiser(303),
    "GET /organiser/audit": staff(params={"run": "true"}),
    "POST /organiser/audit/disqualify": organiser(303, data={"bot": "ace", "reason": _QUOTED}),
    "GET /organiser/users": organiser(),
    "POST /organiser/users": organiser(data={"name": "newcomer"}),
    "GET /organiser/users/{name}": organiser(path={"name": OWNER}),
    "POST /organiser/users/{name}/reset": organiser(path=_OTHER),
    "POST /organiser/users/{name}/disable": organiser(303, path=_OTHER),
    "POST /organiser/users/{name}/enable": organiser(303, path=_OTHER),
    "POST /organiser/users/{name}/role": organiser(303, path=_OTHER, data={"organiser": "true"}),
    "POST /organiser/users/{name}/team": organiser(303, path=_OTHER, data={"team": "Blue"}),
    "POST /organiser/roster": organiser(files={"file": ("roster.csv", f"Name\n{_QUOTED}\n")}, data={"apply": "true"}),
    "POST /organiser/ladders/{name}/extension": organiser(400, data={"who": OWNER, "clear": "true"}),
    "POST /organiser/invitations": organiser(),
    "POST /organiser/invitations/{invitation_id}/revoke": organiser(303),
    "GET /organiser/about": organiser(),
    "POST /organiser/about": organiser(data={"text": _QUOTED, "preview": "true"}),
    "GET /organiser/announcements": organiser(),
    "POST /organiser/announcements": organiser(303, data={"title": "News"}),
    "GET /organiser/announcements/{post_id}": organiser(path=_POST),
    "POST /organiser/announcements/{post_id}": organiser(303, path=_POST, data={"title": "News", "revision": "1"}),
    "POST /organiser/announcements/{post_id}/remove": organiser(303, path=_POST),
    # Grading, renaming and erasing
    "POST /organiser/tournaments/{name}/delete": organiser(303),
    "POST /organiser/users/{name}/erase": organiser(303, path=_OTHER),
    # Who is who
    "GET /organiser/users/{name}/erase": organiser(path=_OTHER),
    "GET /organiser/people": organiser(),
    "POST /organiser/people/credit": organiser(303, data={"work": "ace@1", "people": OTHER}),
    "POST /organiser/people/merge": organiser(303, data={"kept": OWNER, "other": OTHER}),
    "POST /organiser/teams/{name}/rename": organiser(404, data={"new_name": "Red"}),
    "POST /organiser/users/{name}/rename": organiser(303, path=_OTHER, data={"new_name": "rob"}),
    "POST /organiser/users/{name}/link": organiser(400, path=_OTHER, data={"student": OWNER}),
    "POST /organiser/users/{name}/unlink": organiser(400, path=_OTHER),
    "POST /bots/{name}/move": ((401, 403, 403, 303, 403), {"data": {"to": OTHER}}),
    "GET /api/v1/people": staff(),
    "GET /api/v1/teams": staff(),
    "GET /api/v1/doubts": staff(),
    "POST /api/v1/people/credit": organiser(json={"work": "ace@1", "people": [OTHER]}),
    "POST /api/v1/people/merge": organiser(json={"kept": OWNER, "other": OTHER}),
    "POST /api/v1/teams/{name}/rename": organiser(404, json={"new_name": "Red"}),
    "POST /api/v1/users/{name}/team": organiser(path=_OTHER, json={"team": "Blue"}),
    "POST /api/v1/users/{name}/rename": organiser(path=_OTHER, json={"new_name": "rob"}),
    "POST /api/v1/users/{name}/link": organiser(400, path=_OTHER, json={"student": OWNER}),
    "POST /api/v1/users/{name}/unlink": organiser(400, path=_OTHER),
    "POST /api/v1/bots/{name}/move": ((401, 403, 403, 204, 403), {"json": {"to": OTHER}}),
    "POST /bots/{name}/rename": owner(303, data={"new_name": "deuce"}),
    "POST /api/v1/bots/{name}/rename": owner(json={"name": "deuce"}),
    "POST /organiser/downloads": staff(files={"file": ("<img src=x>.py", _SOURCE)}),
    "POST /organiser/tournaments/{name}/marks": organiser(303),
    "POST /organiser/tournaments/{name}/late": organiser(303, data={"entry": "ace", "late": "true"}),
    "POST /organiser/tournaments/{name}/entries": organiser(400, data={"bot": "ace"}),
    "POST /api/v1/tournaments/{name}/sheet": staff(400, files={"sheet": ("sheet.csv", "Name\nada\n")}),
    "POST /organiser/tournaments/{name}/sheet": staff(400, files={"file": ("sheet.csv", "Name\nada\n")}),
    "GET /organiser/tournaments/{name}/reports.zip": staff(),
    "GET /tournaments/{name}/report.txt": ((401, 200, 200, 404, 404), {}),
    # The API
    "GET /api/v1/openapi.json": anyone(),
    "GET /api/v1/about": anyone(),
    "GET /api/v1/status": anyone(),
    "GET /api/v1/ladders": anyone(),
    "POST /api/v1/ladders": organiser(201, json={"name": "new"}),
    "POST /api/v1/ladders/{name}/change": organiser(json={"limits": {"move_ms": 50}}),
    "POST /api/v1/ladders/{name}/deadline": organiser(json={"deadline": "2999-01-01", "time_zone": "UTC"}),
    "POST /api/v1/ladders/{name}/close": organiser(),
    "GET /api/v1/ladders/{name}": anyone(),
    "GET /api/v1/ladders/{name}/leaderboard": anyone(),
    "GET /api/v1/tournaments": anyone(),
    "GET /api/v1/tournaments/{name}": anyone(),
    "GET /api/v1/matches": anyone(),
    "GET /api/v1/matches/{match_id}": anyone(),
    "GET /api/v1/matches/{match_id}/replay": anyone(),
    "GET /api/v1/matches/{match_id}/export": anyone(),
    "GET /api/v1/matches/{match_id}/notes": anyone(shows_private=True),
    "POST /api/v1/challenges": owner(202, json={"bots": ["ace", "bee"]}),
    "GET /api/v1/jobs/{job_id}": anyone(),
    "GET /api/v1/bots": anyone(),
    "GET /api/v1/bots/{name}": anyone(),
    "GET /api/v1/bots/{name}/ratings": anyone(),
    "GET /api/v1/bots/{name}/head-to-head": anyone(),
    "GET /api/v1/bots/{name}/titles": anyone(),
    "GET /api/v1/bots/{name}/logs": owner_or_staff(shows_private=True),
    "GET /api/v1/bots/{name}/versions/{number}": owner_or_staff(shows_private=True),
    "GET /api/v1/bots/{name}/versions/{number}/source": owner_or_staff(),
    "POST /api/v1/submissions": owner(202, params={"name": "ace", "owner": OWNER}, content=_SOURCE),
    "POST /api/v1/bots/{name}/enter": owner(202, json={"ladder": "empty"}, shows_private=True),
    "POST /api/v1/bots/{name}/rollback": owner(202, json={"version": 1, "ladder": "empty"}, shows_private=True),
    "POST /api/v1/bots/{name}/leave": owner(json={}),
    "POST /api/v1/bots/{name}/retire": owner(json={}),
    "GET /api/v1/me": members(),
    "POST /api/v1/tokens": anyone(201, json={"name": OWNER, "password": PASSWORD}),
    "GET /api/v1/tokens": members(),
    "DELETE /api/v1/tokens/current": members(400),
    "DELETE /api/v1/tokens/{token_id}": owner(204, refused=404),
    # The viewer. An open table needs containers, so tests/viewer checks that only its person finds it.
    "GET /matches/{match_id}/viewer": anyone(),
    "GET /matches/{match_id}/viewer/{index}": anyone(shows_private=True),
    "GET /live/{job_id}": anyone(),
    "GET /live/{job_id}/viewer": anyone(),
    "GET /live/{job_id}/viewer/{index}": anyone(404),
    "GET /play": anyone(),
    "POST /play": members(400, data={"opponent": ["ace", "bee"], "deals": "1"}),
    "GET /play/{table_id}": members(404),
    "GET /play/{table_id}/state": members(404),
    "POST /play/{table_id}/answer": members(404, json={"number": 1, "answer": "pass"}),
    "POST /play/{table_id}/leave": members(404),
    "GET /play/{table_id}/replay": members(404),
    "GET /play/{table_id}/viewer": members(404),
    "GET /play/{table_id}/viewer/{index}": members(404),
    # Workers have tokens of their own, and no account's will do.
    "PUT /cluster/v1/workers/{worker_id}": anyone(401),
    "PUT /cluster/v1/leases/{lease_id}": anyone(401),
    "GET /cluster/v1/leases/{lease_id}/files/{digest}": anyone(401),
    "PUT /cluster/v1/leases/{lease_id}/files/{digest}": anyone(401),
    "POST /cluster/v1/leases/{lease_id}/events": anyone(401),
    "PUT /cluster/v1/leases/{lease_id}/outcome": anyone(401),
    "GET /health": anyone(),
    "GET /metrics": organiser(headers={"X-Forwarded-For": "192.0.2.1"}),
}
