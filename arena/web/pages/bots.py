"""A bot's public page."""

from fastapi import APIRouter, Request, Response

from arena.service.bots.final_choice import final_choice
from arena.service.ladders.ladders import get_ladder
from arena.service.reports import history
from arena.service.reports.bots import get_bot
from arena.service.reports.leaderboard import leaderboard, standing
from arena.service.reports.matches import list_matches
from arena.service.views import BotView, MatchFilter
from arena.web.caching import CachedRoute
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.pages.chart import rating_chart
from arena.web.rendering import render

router = APIRouter(route_class=CachedRoute)

_LATEST_MATCHES = 10
_MOST_RIVALS = 10
_LATEST_VERSIONS = 5


@router.get("/bots/{name}")
def bot_page(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    ladder: str | None = None,
    everything: bool = False,
) -> Response:
    bot = get_bot(home, name, actor)
    entered = _ladders_of(bot)
    shown = get_ladder(home, ladder or next(iter(entered), None))
    record = history.rivals(home, actor, bot.name, shown.name)
    own = (bot.own or actor.organiser) and not bot.house
    finalists = home.shared(leaderboard, shown.name).items if shown.final and shown.final.begun else []
    return render(
        request,
        "site/bot.html",
        bot=bot,
        own=own,
        choice=final_choice(home, actor, bot.name, shown.name) if own else None,
        in_final=next((row for row in finalists if row.bot == bot.name), None),
        readable=(actor.staff or any(each.own for each in bot.versions)) and not bot.house,
        ladder=shown,
        entered=sorted(entered),
        standing=standing(home, bot.name, shown.name),
        chart=rating_chart(history.rating_history(home, bot.name, shown.name, actor)),
        titles=history.results_by_title(home, bot.name, shown.name, actor),
        record=record,
        rivals=record.rivals[: None if everything else _MOST_RIVALS],
        rival_count=len(record.rivals),
        versions=bot.versions[::-1][: None if everything else _LATEST_VERSIONS],
        matches=list_matches(home, MatchFilter(bot=bot.name), None, _LATEST_MATCHES, actor),
    )


def _ladders_of(bot: BotView) -> list[str]:
    """The one that it has played most on with its current version comes first."""
    entries = [entry for version in reversed(bot.versions) for entry in version.entries]
    entries.sort(key=lambda entry: (entry.state not in ("active", "benched"), -entry.matches))
    return list(dict.fromkeys(entry.ladder for entry in entries))
