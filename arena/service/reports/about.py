"""What a client needs to know of a server."""

from importlib.metadata import version

from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.views import About, UploadLimits

_VERSION = version("president-arena")


def about(home: Home) -> About:
    with home.db.read() as session:
        default_ladder = find_ladder(session, None).name
    return About(
        name=home.site.name,
        version=_VERSION,
        signup=home.site.signup,
        default_ladder=default_ladder,
        uploads=UploadLimits.model_validate(home.settings.sandbox, from_attributes=True),
    )
