from bot import MyBot

from arena_sdk.testing import view_of


def test_keeps_a_pair_together():
    view = view_of("5C 5D 9H", table="4H")
    assert str(MyBot().play(view)) == "9H"
