"""What a client needs to know of a server."""

from importlib.metadata import version

from sqlalchemy import select

from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.views import About, UploadLimits
from arena.store.sign_in import CourseSite

_VERSION = version("president-arena")


def about(home: Home) -> About:
    with home.db.read() as session:
        default_ladder = find_ladder(session, None).name
        has_site = session.scalar(select(CourseSite.id).limit(1)) is not None
    return About(
        name=home.site.name,
        version=_VERSION,
        signup=home.site.signup,
        signs_in_elsewhere=has_site or home.settings.sign_in.issuer is not None or not home.site.passwords,
        default_ladder=default_ladder,
        uploads=UploadLimits.model_validate(home.settings.sandbox, from_attributes=True),
    )
