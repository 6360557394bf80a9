"""Checks a course site's signed message, and reads what it says."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

from arena.service.course.identity import Identity
from arena.service.lti.calls import SiteClient
from arena.service.lti.sites import Registration
from arena.service.sign_in.arrivals import SignInError, UnreachableError
from arena.service.sign_in.provider import email_of, text_of

_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_IN_THE_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_LEEWAY_SECONDS = 120
OLDEST_SECONDS = 600

Part = Literal["student", "test student", "assistant", "instructor", "other"]


@dataclass(frozen=True)
class Launch:
    subject: str
    said: Identity
    part: Part
    course_id: str
    course_title: str
    link_id: str
    link_title: str
    roster_url: str | None
    column_url: str | None
    columns_url: str | None


def part_in_course(roles: Any) -> Part:
    """Only membership of the course counts. Canvas adds the roles that a person has anywhere in the school."""
    names = [each for each in roles if isinstance(each, str)] if isinstance(roles, list) else []
    own = {
        each.removeprefix(_IN_THE_COURSE).lstrip("#/")
        for each in names
        if each.startswith(_IN_THE_COURSE) or ":" not in each
    }
    if any(each.endswith("#TestUser") for each in names):
        return "test student"
    # An assistant has the role Instructor too.
    if any("TeachingAssistant" in each for each in own):
        return "assistant"
    return "instructor" if "Instructor" in own else "student" if "Learner" in own else "other"


def identity_in(claims: Mapping[str, Any], student_id: str) -> Identity:
    """A site's privacy settings can withhold all of it."""
    name = text_of(claims, "name") or f"{text_of(claims, 'given_name')} {text_of(claims, 'family_name')}".strip()
    return Identity(name=name, email=email_of(claims), student_id=student_id)


def read_launch(site: Registration, token: str, nonce: str) -> Launch:
    claims = _verified(site, token, nonce)
    if (deployment := text_of(claims, f"{_CLAIM}deployment_id")) not in site.deployments:
        raise SignInError(f"The deployment {deployment!r} of this course site is not registered. Tell the organiser.")
    if (claims.get(f"{_CLAIM}message_type"), claims.get(f"{_CLAIM}version")) != ("LtiResourceLinkRequest", "1.3.0"):
        raise SignInError("The arena takes only plain LTI 1.3 links. Add it to the course by its address.")
    course, link, person = (_table(claims, f"{_CLAIM}{name}") for name in ("context", "resource_link", "lis"))
    if not (text_of(claims, "sub") and text_of(course, "id") and text_of(link, "id")):
        raise SignInError("The course site did not say who you are, or which course and link this is.")
    return Launch(
        subject=text_of(claims, "sub"),
        said=identity_in(claims, text_of(person, "person_sourcedid")),
        part=part_in_course(claims.get(f"{_CLAIM}roles")),
        course_id=text_of(course, "id"),
        course_title=text_of(course, "title") or text_of(course, "label"),
        link_id=text_of(link, "id"),
        link_title=text_of(link, "title"),
        roster_url=_url(claims, _ROSTER, "context_memberships_url"),
        column_url=_url(claims, _GRADES, "lineitem"),
        columns_url=_url(claims, _GRADES, "lineitems"),
    )


def _verified(site: Registration, token: str, nonce: str) -> dict[str, Any]:
    from joserfc import jwt
    from joserfc.errors import JoseError
    from joserfc.jwk import KeySet
    from joserfc.jws import JWSRegistry

    with closing(SiteClient(site)) as client:
        published = client.keys()
    try:
        keys = KeySet.import_key_set(published)
    except (JoseError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreachableError("The course site's public keys cannot be read.") from error
    try:
        claims = jwt.decode(token, keys, registry=JWSRegistry(algorithms=["RS256"], strict_check_header=False)).claims
        needed: Any = {"essential": True}
        jwt.JWTClaimsRegistry(leeway=_LEEWAY_SECONDS, exp=needed, iat=needed).validate(claims)
    except (JoseError, ValueError, TypeError, AttributeError) as error:
        raise SignInError(f"The course site's token is not signed by it, or has run out ({error}).") from error
    audience = claims["aud"] if isinstance(claims.get("aud"), list) else [claims.get("aud")]
    party = claims.get("azp", audience[0] if len(audience) == 1 else None)
    if claims.get("iss") != site.issuer:
        raise SignInError("The token has another issuer than the course site that you came from.")
    if site.client_id not in audience or party != site.client_id:
        raise SignInError("The token's audience is another tool than this arena.")
    if claims.get("nonce") != nonce or claims["iat"] < time.time() - OLDEST_SECONDS:
        raise SignInError("The token was made for another visit. Follow the link in your course again.")
    return claims


def _table(claims: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    found = claims.get(name)
    return found if isinstance(found, dict) else {}


def _url(claims: Mapping[str, Any], service: str, name: str) -> str | None:
    found = _table(claims, service).get(name)
    return found if isinstance(found, str) and found else None
