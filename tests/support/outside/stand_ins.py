"""A sign-in provider and a course site on loopback, each as strict as the strictest real one is known to be."""

import base64
import functools
import hashlib
import html
import json
import secrets
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet, RSAKey

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{MEMBERSHIP}#Learner", f"{MEMBERSHIP}#Instructor"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"


@functools.cache
def key(name):
    return RSAKey.generate_key(2048, {"kid": name.partition(" ")[0]})


class RefusalError(Exception):
    pass


def require(condition, message, status=400):
    if not condition:
        raise RefusalError(status, message)


class StandIn:
    """Each path is a method. `claims` changes the next tokens, where None leaves a claim out."""

    def __init__(self):
        self.down, self.claims, self.signs_with, self.publishes, self.asked = False, {}, "own", "own", []
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                parts = urlsplit(self.path)
                self.body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
                self.values = dict(parse_qsl(parts.query)) | dict(parse_qsl(self.body))
                stand_in.asked.append(self.path)
                try:
                    require(not stand_in.down, "down", 503)
                    name = parts.path.rpartition("/")[2].replace("-", "_")
                    status, headers, body = getattr(stand_in, f"serve_{name}")(self)
                except RefusalError as refusal:
                    status, headers, body = refusal.args[0], {}, {"error": refusal.args[1]}
                self.send_response(status)
                kind = "text/html" if isinstance(body, str) else "application/json"
                for header in {"Content-Type": kind, **headers}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            do_GET = do_POST = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def signed(self, claims):
        times = {"iat": int(time.time()), "exp": int(time.time()) + 300}
        whole = {name: value for name, value in (times | claims | self.claims).items() if value is not None}
        return jwt.encode({"alg": "RS256", "kid": key(self.signs_with).kid}, whole, key(self.signs_with))

    def serve_keys(self, _):
        return 200, {}, {"keys": [key(self.publishes).as_dict(private=False)]}


class Provider(StandIn):
    """`user` has the claims of whoever is signed in there. All but `sub` are told only at the userinfo address."""

    def __init__(self):
        super().__init__()
        self.user, self.metadata, self._codes = {"sub": "one"}, {}, {}
        self.settings = {"issuer": self.url, "client_id": "arena", "client_secret": "hush"}

    def serve_openid_configuration(self, _):
        urls = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
        return 200, {}, {"issuer": f"{self.url}/", "jwks_uri": f"{self.url}/keys", **urls, **self.metadata}

    def serve_authorization(self, request):
        asked = request.values
        require((asked["response_type"], asked["code_challenge_method"]) == ("code", "S256"), "flow")
        require("openid" in asked["scope"].split() and asked["nonce"] != asked["state"], "scope")
        self._codes[code := secrets.token_hex()] = asked
        return 303, {"Location": f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"}, ""

    def serve_token(self, request):
        require(
            request.headers["Authorization"] == f"Basic {base64.b64encode(b'arena:hush').decode()}", "invalid_client"
        )
        require(asked := self._codes.pop(request.values["code"], None), "invalid_grant")
        challenge = base64.urlsafe_b64encode(hashlib.sha256(request.values["code_verifier"].encode()).digest())
        require(challenge.decode().rstrip("=") == asked["code_challenge"], "invalid_grant")
        require(request.values["redirect_uri"] == asked["redirect_uri"], "invalid_grant")
        claims = {"iss": f"{self.url}/", "aud": "arena", "sub": self.user["sub"], "nonce": asked["nonce"]}
        claims["auth_time"] = int(time.time()) - (0 if asked.get("prompt") == "login" else 9_000)
        return 200, {}, {"access_token": "access", "token_type": "Bearer", "id_token": self.signed(claims)}

    def serve_userinfo(self, request):
        require(request.headers["Authorization"] == "Bearer access", "invalid_token", 401)
        return 200, {}, self.user


class CourseSite(StandIn):
    """It has Canvas's checks and Moodle's addresses. `members` are what its roster lists, by their ids."""

    def __init__(self, arena_url, client_id="arena"):
        super().__init__()
        self.arena_url, self.client_id, self.members, self.grades = arena_url, client_id, {}, {}
        self.scopes_denied, self.next_page, self.attempts, self.loses_answer = set(), None, 0, False
        self._tokens, self._stamps = {}, {}
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "keys")}
        ids = {"issuer": "https://shared.example", "client_id": client_id, "deployments": ["d1"]}
        self.registration = {"address": self.url, **ids, **urls}

    def add(self, user_id, roles=(LEARNER,), **facts):
        self.members[user_id] = {"user_id": user_id, "roles": list(roles), **facts}

    def start(self, user_id):
        """What its link sends to the arena."""
        hints = {"login_hint": user_id, "lti_message_hint": "a+b &c", "target_link_uri": "https://elsewhere.example"}
        return {"iss": self.registration["issuer"], "client_id": self.client_id, **hints}

    def serve_course(self, request):
        link = html.escape(f"{self.arena_url}/lti/login?{urlencode(self.start(request.values['user']))}")
        return 200, {}, f'<link rel="icon" href="data:,"><iframe src="{link}" width="700" height="400"></iframe>'

    def serve_auth(self, request):
        asked, member = request.values, self.members[request.values["login_hint"]]
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        fixed |= {"client_id": self.client_id, "redirect_uri": f"{self.arena_url}/lti/launch"}
        require(asked.items() >= (fixed | {"lti_message_hint": "a+b &c"}).items(), "invalid_request")
        own = {"deployment_id": "d1", "message_type": "LtiResourceLinkRequest", "version": "1.3.0"}
        own |= {"roles": member["roles"], "context": {"id": "c1", "title": "Games"}}
        own |= {"resource_link": {"id": "r1", "title": "Homework"}}
        own |= {"lis": {"person_sourcedid": member.get("lis_person_sourcedid")}}
        claims = {"iss": self.registration["issuer"], "aud": self.client_id, "sub": member["user_id"]}
        claims |= {"nonce": asked["nonce"], "name": member.get("name"), "email": member.get("email")}
        claims[GRADES] = {"lineitem": f"{self.url}/7/lineitem?type_id=3", "lineitems": f"{self.url}/columns?type_id=3"}
        claims[ROSTER] = {"context_memberships_url": f"{self.url}/members"}
        token = self.signed(claims | {CLAIM + name: value for name, value in own.items()})
        fields = f'<input name="id_token" value="{token}"><input name="state" value="{asked["state"]}">'
        form = f'<form action="{asked["redirect_uri"]}" method="post">{fields}</form>'
        return 200, {}, f'<link rel="icon" href="data:,">{form}<script>document.forms[0].submit()</script>'

    def serve_token(self, request):
        require(request.headers.get("User-Agent", "").startswith("PresidentArena/"), "no program", 403)
        require(request.values["grant_type"] == "client_credentials", "grant")
        require(request.values["client_assertion_type"].endswith("client-assertion-type:jwt-bearer"), "type")
        keys = KeySet.import_key_set(httpx.get(f"{self.arena_url}/lti/keys", trust_env=False, verify=False).json())
        try:
            token = jwt.decode(request.values["client_assertion"], keys)
        except JoseError as error:
            raise RefusalError(401, "signature") from error
        claims, self.last_kid = token.claims, token.header["kid"]
        require(
            (claims["iss"], claims["sub"], claims["aud"]) == (self.client_id,) * 2 + (f"{self.url}/token",), "claims"
        )
        require(time.time() - 300 < claims["iat"] <= time.time() < claims["exp"], "times")
        require(claims["jti"] not in self._tokens, "jti")
        self._tokens[claims["jti"]] = scopes = set(request.values["scope"].split()) - self.scopes_denied
        return 200, {}, {"access_token": claims["jti"], "token_type": "Bearer", "scope": " ".join(scopes)}

    def _allow(self, request, scope):
        held = self._tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "), ())
        require(any(each.endswith(scope) for each in held), "scope", 401)

    def serve_members(self, request):
        self._allow(request, "/contextmembership.readonly")
        require(request.headers["Accept"] == "application/vnd.ims.lti-nrps.v2.membershipcontainer+json", "type", 406)
        start, members = int(request.values.get("from", 0)), list(self.members.values())
        following = f'<{self.next_page or self.url}/members?from={start + 50}>; rel="next"'
        links = [f'<{self.url}/members>; rel="first"', *([following] if members[start + 50 :] else [])]
        return 200, {"Link": ",".join(links)}, {"members": members[start : start + 50]}

    def serve_columns(self, request):
        self._allow(request, "/lineitem.readonly")
        require(request.values["type_id"] == "3", "tool")
        return 200, {}, [{"id": f"{self.url}/{at}/lineitem?type_id=3", "resourceLinkId": f"r{at - 6}"} for at in (8, 7)]

    def serve_scores(self, request):
        self._allow(request, "/score")
        require(request.path == "/7/lineitem/scores?type_id=3", "address", 404)
        require(request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json", "type")
        score = json.loads(request.body)
        user, stamp = score["userId"], int(datetime.fromisoformat(score["timestamp"]).timestamp())
        require(LEARNER in self.members.get(user, {}).get("roles", ()), "not a student", 422)
        require(stamp > self._stamps.get(user, 0), "timestamp", 409)
        require(
            score["scoreMaximum"] > 0 and score.get("scoreGiven", 0) >= 0 and score["activityProgress"], "score", 422
        )
        self._stamps[user] = stamp
        self.attempts += score.get("https://canvas.instructure.com/lti/submission", {}).get("new_submission", True)
        is_final = score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score
        # Its column is out of 20.
        self.grades[user] = 20 * score["scoreGiven"] / score["scoreMaximum"] if is_final else None
        require(not self.loses_answer, "gateway", 504)
        return 200, {}, ""
