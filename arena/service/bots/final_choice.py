"""Lets an owner choose which of their bots plays in a ladder's final."""

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.bots.owners import owned_by
from arena.service.bots.participation import own_bot
from arena.service.home import Home
from arena.service.ladders.finalists import Selection
from arena.service.ladders.ladders import find_ladder, require_visible_ladder
from arena.service.views import ApiModel
from arena.store.bots import Bot, Ladder, LadderState
from arena.store.finals import ChosenBot


class FinalChoice(ApiModel):
    ladder: str
    bot: str = Field(description="The bot that would play for the owner if the final began now")
    chosen: bool = Field(description="The owner chose it. Otherwise it is their highest on the leaderboard")
    team_bot: bool = Field(description="It is the bot of a team, and takes the place of its authors' other bots")


@action("bots.choose", Role.MEMBER, "POST /bots/{name}/choose")
def choose_bot(home: Home, actor: Actor, name: str, ladder: str | None = None, undo: bool = False) -> FinalChoice:
    """Make a bot its owner's one bot in a ladder's final, and in tournaments of that ladder's bots."""
    require_visible_ladder(home, actor, ladder)
    with home.db.write() as session:
        bot, found = own_bot(session, actor, name), find_ladder(session, ladder)
        if found.state != LadderState.OPEN:
            raise NotAllowedError(f"The ladder {found.name!r} is {found.state}, so its finalists are fixed.")
        if bot.owner_key is None:
            raise ArenaError(f"{bot.name} has no owner, so it has a place of its own in the final.")
        theirs = [bot.id] if undo else select(Bot.id).where(owned_by(bot.owned_by))
        session.execute(delete(ChosenBot).where(ChosenBot.ladder_id == found.id, ChosenBot.bot_id.in_(theirs)))
        if not undo:
            session.add(ChosenBot(ladder_id=found.id, bot_id=bot.id))
        if (choice := _choice(session, found, bot)) is None:
            raise ArenaError(f"{bot.name} is not on the ladder {found.name!r}.")
        if not undo and choice.bot != bot.name:
            raise ArenaError(
                f"Nobody may have two bots in a final, and the author of {bot.name} has {choice.bot} there. "
                f"To make room, take {choice.bot} off the ladder."
            )
        note(session, bot.name, new={"ladder": found.name, "chosen": not undo}, people=[bot.person_id])
        return choice


def final_choice(home: Home, actor: Actor, name: str, ladder: str) -> FinalChoice | None:
    """For the bot's owner, while there is a choice to make."""
    with home.db.read() as session:
        bot, found = own_bot(session, actor, name), find_ladder(session, ladder)
        return _choice(session, found, bot) if found.state == LadderState.OPEN and bot.owner_key else None


def _choice(session: Session, ladder: Ladder, bot: Bot) -> FinalChoice | None:
    selection = Selection(session, ladder, hopeful=True)
    if bot not in selection.candidates:
        return None
    playing = selection.in_place_of(bot)
    return FinalChoice(
        ladder=ladder.name,
        bot=playing.name,
        chosen=playing in selection.chosen,
        team_bot=playing.owner_key != bot.owner_key,
    )
