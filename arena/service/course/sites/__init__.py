"""The course sites. Each has a module, with a subclass of `Site`."""

from arena.records.errors import ArenaError
from arena.service.course.identity import squashed
from arena.service.course.sites.blackboard import Blackboard
from arena.service.course.sites.brightspace import Brightspace
from arena.service.course.sites.canvas import Canvas
from arena.service.course.sites.classroom import Classroom
from arena.service.course.sites.gradescope import Gradescope
from arena.service.course.sites.moodle import Moodle
from arena.service.course.sites.site import Site

# Those whose names are the least likely to occur by chance come first.
SITES: tuple[Site, ...] = (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas(), Classroom())
PLAIN = Site()


def site_named(name: str) -> Site:
    for site in (*SITES, PLAIN):
        if squashed(name) in (site.key, squashed(site.name)):
            return site
    raise ArenaError(f"{name!r} is no site. Choose one of: {', '.join(site.key for site in (*SITES, PLAIN))}.")
