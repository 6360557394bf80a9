import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.store.memo import Memo
from tests.support.waiting import wait_for


def test_it_computes_once_for_each_version_and_forgets_the_least_used():
    memo, count = Memo(2), itertools.count(1).__next__
    asked = [("a", 1), ("a", 1), ("a", 2), ("b", 2), ("a", 2), ("c", 2), ("a", 2), ("b", 2)]
    assert [memo.get(key, count, lambda version=version: version) for key, version in asked] == [1, 1, 2, 3, 2, 4, 2, 5]


def test_a_failure_is_not_remembered_and_brings_back_no_older_result():
    memo = Memo(1)
    memo.get("a", lambda: "old", lambda: 1)
    with pytest.raises(ZeroDivisionError):
        memo.get("a", lambda: 1 / 0, lambda: 2)
    assert memo.get("a", lambda: "new", lambda: 2) == "new"


def test_under_constant_change_all_who_waited_share_one_new_result():
    memo, version, count = Memo(1), itertools.count().__next__, itertools.count(1).__next__
    started, go_on = threading.Event(), threading.Event()
    with ThreadPoolExecutor(6) as threads:
        first = threads.submit(memo.get, "a", lambda: (started.set(), go_on.wait(60), count())[-1], version)
        started.wait(60)
        others = [threads.submit(memo.get, "a", count, version) for _ in range(5)]
        wait_for(lambda: memo._calls == 6)
        go_on.set()
    assert (first.result(), [other.result() for other in others]) == (1, [2] * 5)
