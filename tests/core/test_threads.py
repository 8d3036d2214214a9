import time
from itertools import count, islice

import pytest

from unslant.core.threads import map_ahead


def test_results_keep_their_order_and_few_parts_are_taken_ahead():
    def slower_if_even(number):
        time.sleep(0.01 * (1 - number % 2))
        return number

    endless = count()
    assert list(islice(map_ahead(slower_if_even, endless, 3), 10)) == list(range(10))
    assert next(endless) == 13


def test_an_error_in_the_last_part_is_raised():
    with pytest.raises(ZeroDivisionError):
        list(map_ahead(lambda number: 1 / number, [2, 1, 0], 2))
