"""What each camp shares, and the accounts through which stories pass between camps."""

import numpy as np
import pandas as pd

from wellworn.environments.first_adoptions import WHOLE_LOG, FirstAdoptions
from wellworn.environments.reposts import shortened
from wellworn.experiments.phrases import LONGEST_NAME, account
from wellworn.experiments.stories.shares import Shares
from wellworn.experiments.trees import Trees, as_camps

NAMED = 5


def describe_camps(log: FirstAdoptions, shares: Shares, camps: np.ndarray) -> pd.DataFrame:
    """By camp: its size, how much it keeps to itself, and its leading accounts and stories."""
    count, senders, receivers = camps.max() + 1, camps[shares.senders], camps[shares.receivers]
    users = _tally(camps, count)
    reposted, inside = _tally(receivers, count), _tally(receivers[senders == receivers], count)
    drawn, adopters = np.bincount(shares.senders, minlength=len(camps)), camps[log.users]
    leaders, typical = [], []
    for camp in range(count):
        top = _highest(drawn * (camps == camp))
        leaders.append(", ".join(map(account, log.ids[top])))
        own = np.bincount(log.stories[adopters == camp], minlength=len(log.names))
        top = _highest(own - (count > 1) * np.diff(log.bounds) * np.mean(adopters == camp))
        names = [shortened(name, LONGEST_NAME) for name in log.names[top] if name != WHOLE_LOG]
        typical.append(log.noun.separator.join(names))
    columns = {
        "users": users,
        "share": users / len(camps),
        "reposted": reposted,
        "inside": inside / np.where(reposted, reposted, np.nan),
        "most_reposted": leaders,
        "typical": typical,
    }
    return pd.DataFrame(columns).rename_axis("camp")


def find_bridges(trees: Trees, shares: Shares, camps: np.ndarray) -> pd.DataFrame:
    """Each user at either end of a repost between camps, those with the most first."""
    log, n_users = trees.log, len(camps)
    senders, receivers = camps[shares.senders], camps[shares.receivers]
    across = (senders != receivers) & (senders >= 0) & (receivers >= 0)
    sent, taken = _tally(shares.senders[across], n_users), _tally(shares.receivers[across], n_users)
    rows = np.flatnonzero(trees.crosses(camps))
    places = log.stories.astype(np.int64) * (camps.max() + 2) + camps[log.users] + 1
    is_first = ~pd.Series(places).duplicated().to_numpy()
    columns = {
        "camp": as_camps(camps),
        "crossings": sent + taken,
        "sent_across": sent,
        "brought_in": taken,
        "introduced": _tally(log.users[rows[is_first[rows]]], n_users),
        "downstream": np.bincount(log.users[rows], trees.sizes[rows] - 1, n_users).astype(np.int64),
    }
    table = pd.DataFrame(columns, index=log.ids.rename("user"))[sent + taken > 0]
    return table.sort_values("crossings", ascending=False, kind="stable")


def _tally(values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(values[values >= 0], minlength=count)


def _highest(scores: np.ndarray) -> np.ndarray:
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:NAMED]]
