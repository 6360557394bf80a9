"""Uses the site as a browser without JavaScript would."""

import hmac

PASSWORD = "correct horse"


def csrf_of(session):
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


def browser_client(site, name):
    """It carries this user's session, and the header that the site's script adds."""
    session = site.session(name)
    return site.client(cookies={"arena_session": session}, headers={"X-CSRF-Token": csrf_of(session)})


def sign_up(site, name, password=PASSWORD, headers=None, **fields):
    return site.client(headers=headers).post("/signup", data={"name": name, "password": password, **fields})


def log_in(site, name, password=PASSWORD, headers=None, **fields):
    return site.client(headers=headers).post("/login", data={"name": name, "password": password, **fields})


def refusal(response):
    return response.status_code, response.json()["detail"]
