"""The site's settings that the organiser changes while it runs. They are stored, and a key in arena.toml wins."""

from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import delete, select

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.accounts.settings import SiteSettings
from arena.service.actions import Role, action, note
from arena.service.home import Home
from arena.service.settings import checked, with_stored
from arena.service.views import ApiModel
from arena.store.operations.settings import Setting

# Whoever could set this could pass for any address, so it takes a shell on the server.
_ONLY_IN_THE_FILE = "trusted_proxies"


class SettingView(ApiModel):
    key: str
    value: bool | int | str | None
    description: str
    in_file: bool = Field(description="arena.toml sets it, so it cannot be changed here")


@action("settings.list", Role.ORGANISER, "GET /settings")
def list_settings(home: Home, actor: Actor) -> list[SettingView]:
    """The site's settings, as they are in force."""
    site, in_file = home.read_site(), home.settings.site.model_fields_set
    return [
        SettingView(key=key, value=getattr(site, key), description=field.description or "", in_file=key in in_file)
        for key, field in SiteSettings.model_fields.items()
        if key != _ONLY_IN_THE_FILE
    ]


@action("settings.change", Role.ORGANISER, "POST /settings")
def change_settings(
    home: Home, actor: Actor, values: Annotated[dict[str, Any], Field(description="Null gives a key its default")]
) -> list[SettingView]:
    """Change some of the site's settings. They apply at once."""
    if _ONLY_IN_THE_FILE in values:
        raise ArenaError(f"{_ONLY_IN_THE_FILE} can be set only in arena.toml, on the server.")
    usual = SiteSettings()
    asked = checked(SiteSettings, {key: getattr(usual, key, None) if v is None else v for key, v in values.items()})
    with home.db.write() as session:
        stored = {row.key: row.value for row in session.scalars(select(Setting))}
        old = with_stored(home.settings.site, stored)
        changes = {key: getattr(asked, key) for key in values if getattr(asked, key) != getattr(old, key)}
        if fixed := sorted(changes.keys() & home.settings.site.model_fields_set):
            raise ArenaError(f"{fixed[0]} is set in arena.toml, which wins. Change it there, or take it out.")
        # If anyone could sign up, nothing would be hidden. So sign-up closes too, unless it is named.
        changes |= {"signup": asked.signup} if changes.get("members_only") else {}
        session.execute(delete(Setting).where(Setting.key.in_(changes)))
        session.add_all(Setting(key=key, value=value) for key, value in changes.items())
        note(session, old=dict(old), new=dict(with_stored(home.settings.site, stored | changes)))
    return list_settings(home, actor)
