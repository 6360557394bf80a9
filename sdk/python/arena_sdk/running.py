"""The call that puts a bot at a table."""

import builtins
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from arena_sdk import _given
from arena_sdk.bot import Bot
from arena_sdk.parameters import parameters_of, settled

_IN_A_NOTEBOOK = """\
{bot} is ready. In a notebook there is no referee, so `run` only marks the bot to submit. Next:

  To try it:      from arena_sdk.matches import play_matches
                  play_matches([{bot}, "lowest", "greedy", "thrifty"], keep=True)
  To check it:    save the notebook, and run  !arena check NOTEBOOK.ipynb
  To submit it:   !arena submit NOTEBOOK.ipynb

In Colab, choose File > Download, and upload the .ipynb or the .py on the contest's site."""


def run(bot: Bot) -> None:
    """Connect to the referee that started this process, and play until the leg is over."""
    if not isinstance(bot, Bot):
        called = f"run({bot.__name__}())" if isinstance(bot, type) else "run(MyBot())"
        raise TypeError(f"run needs an instance of a subclass of Bot, as in {called}")
    if values := _given.take():
        # Bots that this one uses, such as models of opponents, keep their defaults.
        vars(bot).update(settled(parameters_of(type(bot)), values, type(bot).__name__))
    _hosts[-1](bot)


@contextmanager
def hosted_by(host: Callable[[Bot], None]) -> Iterator[None]:
    """Within this, `run` hands its bot to `host` and dials no referee. It lets a tool run an author's own script."""
    _hosts.append(host)
    try:
        yield
    finally:
        _hosts.pop()


def _play_for_referee(bot: Bot) -> None:
    if hasattr(builtins, "__IPYTHON__") and not os.environ.get("ARENA_ADDRESS"):
        print(_IN_A_NOTEBOOK.format(bot=type(bot).__name__))
        return
    # Imported here, so that tests and simulations never load gRPC or protobuf.
    from arena_sdk.client import serve
    from arena_sdk.responder import Responder

    with closing(Responder(bot)) as responder:
        serve(responder.answer)


_hosts: list[Callable[[Bot], None]] = [_play_for_referee]
