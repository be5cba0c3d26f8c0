from threading import Event

import pytest

from wellworn.experiments.execution.side_by_side import side_by_side


def test_a_thread_that_is_free_takes_the_next_task():
    begun, freed, done = Event(), Event(), []

    def long():
        begun.set()
        done.append(freed.wait(30))

    side_by_side([begun.wait, long, freed.set], 2, "Working")
    assert done == [True]


def test_one_thread_does_them_in_order_and_stops_at_an_error():
    done = []
    with pytest.raises(ZeroDivisionError):
        side_by_side([lambda: done.append(1), lambda: 1 / 0, lambda: done.append(3)], 1, "Working")
    assert done == [1]
