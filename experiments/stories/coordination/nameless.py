"""An order for a log's accounts and things that comes from what they did, and not from names.

Many shares have the same time, and the search samples among them by position. In the order of the
ids, a log under pseudonyms would give other groups.
"""

import numpy as np
from pandas.util import hash_array

from wellworn.environments.reposts import Reposts


def nameless_order(
    log: Reposts, rows: np.ndarray, keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The order of some ``rows``, which are in order of time, by thing and time; and the accounts'.

    ``keys`` says which thing each row shares. A thing's mark is a hash of its times, and an
    account's one of their things and times; a second round tells most look-alikes apart. Accounts
    that still have one mark did all the same, so it does not matter which comes first.
    """
    senders, receivers, times = log.senders[rows], log.receivers[rows], log.times[rows]
    moments, accounts = hash_array(times), np.zeros(len(log.ids), np.uint64)
    for _ in range(2):
        things = np.zeros(keys.max(initial=0) + 1, np.uint64)
        np.add.at(things, keys, hash_array(moments + accounts[receivers] + 3 * accounts[senders]))
        marks = hash_array(moments + things[keys])
        np.add.at(accounts, receivers, marks)
        np.add.at(accounts, senders, 3 * marks)
    places = accounts.argsort(kind="stable")
    numbers, ranks = places.argsort(), things.argsort(kind="stable").argsort()[keys]
    order = np.sort(ranks << 32 | np.arange(len(rows))) & 2**32 - 1
    is_new = np.r_[True, (np.diff(ranks[order]) != 0) | (np.diff(times[order]) != 0), True]
    tied = np.flatnonzero(~(is_new[:-1] & is_new[1:]))
    own = order[tied]
    by = numbers[senders[own]], is_new.cumsum()[tied] << 32 | numbers[receivers[own]]
    order[tied] = own[np.lexsort(by)]
    return order, places
