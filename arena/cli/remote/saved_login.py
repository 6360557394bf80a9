"""Which server the commands use, and with what token."""

import os
import tempfile
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from arena.records.errors import ArenaError
from arena.service.home import Home

_FILE = "login.json"


class Login(BaseModel, frozen=True):
    url: str
    token: str | None = None
    # A token that the user made on the site may be in use elsewhere, so logging out leaves it alone.
    revoke_on_logout: bool = False


def current_login(home: Home) -> Login | None:
    """The environment goes first. A saved token is sent only to the server that gave it."""
    if os.environ.get("ARENA_LOCAL"):
        return None
    url, token = os.environ.get("ARENA_SERVER", "").strip(), os.environ.get("ARENA_TOKEN", "").strip()
    if url and token:
        return Login(url=server_url(url), token=token)
    saved = saved_login(home)
    if url and (saved is None or saved.url != server_url(url)):
        return Login(url=server_url(url))
    return Login(url=saved.url, token=token) if saved and token else saved


def saved_login(home: Home) -> Login | None:
    try:
        return Login.model_validate_json((home.path / _FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValidationError:
        raise ArenaError(f"{home.path / _FILE} is damaged. Run `arena logout`, or log in again.") from None


def save_login(home: Home, login: Login) -> None:
    """Only its owner can read the file, from its first byte on."""
    descriptor, draft = tempfile.mkstemp(dir=home.created(), prefix=".login-")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(login.model_dump_json())
    Path(draft).replace(home.path / _FILE)


def forget_login(home: Home) -> None:
    (home.path / _FILE).unlink(missing_ok=True)


def server_url(text: str) -> str:
    """The site's address, from any of its pages' addresses or from its bare name."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        usable = parts.hostname and parts.port != 0 and parts.scheme in ("", "http", "https") and not parts.username
    except ValueError:
        usable = False
    if not usable or " " in text or not text.isprintable():
        raise ArenaError(f"{text!r} is not a site's address, such as https://arena.example.org")
    scheme = parts.scheme or ("http" if is_this_machine(f"//{parts.netloc}") else "https")
    return f"{scheme}://{parts.netloc.lower()}"


def is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
