"""Rank a log's accounts by how much spread passed through them."""

from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError, TooThinError, one_of, resolve_rng, switch
from wellworn.environments.period import Cut
from wellworn.experiments.execution.threads import thread_count
from wellworn.experiments.explanations import Doubt
from wellworn.experiments.stories.bridges import describe_camps, find_bridges
from wellworn.experiments.stories.ranked import RANKINGS, RankedAccounts
from wellworn.experiments.stories.replay_losses import spread_lost
from wellworn.experiments.stories.senders import grow_trees
from wellworn.experiments.stories.shares import Shares, check_rankings, ranking
from wellworn.experiments.story_log import StoryLog
from wellworn.experiments.trees import Trees, as_camps


def rank_accounts(
    events: Any,
    by: str = "reposts",
    *,
    camps: int | None = None,
    split: Any = None,
    loss: bool = True,
    infer: bool | None = None,
    fit: Any = None,
    rng: Any = None,
    threads: int | None = None,
) -> RankedAccounts:
    """Find a log's superspreaders, its camps, and the bridges between them.

    The ranking is checked on held-out time: made from the first half of the reposts, and scored
    on the second.

    Args:
        events: A log, or its file.
        by: What to rank by: ``"reposts"``, ``"h_index"``, ``"loss"`` or ``"degree"``.
        camps: How many camps to divide the users into; by default as many as the log clearly has.
        split: When the held-out time begins, such as ``"2010-10-08T12:00"``; by default at the
            median repost.
        loss: Whether to estimate the spread that would be lost without each account. That takes a
            fit, and so most of the time.
        infer: Whether a row without a sender gets the likeliest one under the fitted spread. By
            default it does if the log has no senders at all.
        fit: A result of ``fit_spread``. One is made if it is needed.
        rng: The seed of the replays that estimate the ``loss``. Nothing else depends on it.
        threads: Cores to use, by default all. The result does not depend on it.

    Returns:
        The ``accounts`` by id, the ``camps``, the ``bridges`` and the ``held_out`` check. Print it
        for a summary.

    Example:
        >>> import wellworn as ww
        >>> import pandas as pd
        >>> events = pd.DataFrame({"sender": [*"aaaab"], "receiver": [*"bcbdc"]})
        >>> events["story"] = [*"xxyyz"]
        >>> events["time"] = pd.date_range("2024-05-01", periods=5, freq="h")
        >>> ww.rank_accounts(events).accounts[["rank", "reposts", "h_index"]].loc["a"].tolist()
        [1, 4, 2]

    References:
        DeVerna, Aiyappa, Pacheco, Bryden and Menczer, *Identifying and characterizing
        superspreaders of low-credibility content on Twitter*, PLOS ONE, 2024, for the h-index.
    """
    by, rng, threads = one_of("by", by, RANKINGS), resolve_rng(rng), thread_count(threads)
    if not switch("loss", loss) and by == "loss":
        raise InputError("accounts cannot be ranked by loss with loss=False")
    log = StoryLog.of(events)
    if by == "h_index" and log.posts.hashtags.empty:
        raise InputError(
            "there is no h-index, as the log does not tell posts apart: it needs hashtags, or a "
            "story column such as the original post's id"
        )
    user_camps, ids = log.camps(camps), log.adoptions.ids.rename("user")
    trees, doubts = grow_trees(log, log.adoptions, camps, infer, fit)
    shares = Shares.of(log.posts, trees)
    cut = Cut.of(shares.times, split)
    scores = _with_trees(shares.scores(len(ids)), trees).assign(camp=as_camps(user_camps))
    if loss:
        try:
            fit = log.fit(camps) if fit is None else fit
            scores.insert(1 + ("h_index" in scores), "loss", spread_lost(log, fit, rng, threads))
        except TooThinError as error:
            if by == "loss":
                raise
            doubts.append(Doubt(f"The spread lost without each account is unknown: {error}."))
    held_out = pd.DataFrame()
    if cut.first and not trees.inferred.any():
        earlier = shares.first(cut.first).scores(len(ids))
        if by == "loss":
            try:
                earlier["loss"] = _loss_before(cut.time, log, fit, rng, threads)
            except TooThinError as error:
                doubts.append(Doubt(f"The ranking by loss is not checked on later time: {error}."))
        names = [name for name in RANKINGS if name in earlier]
        held_out = check_rankings(earlier, shares.senders[cut.first :], names)
    accounts = scores.set_axis(ids).iloc[ranking(scores, by)]
    accounts.insert(0, "rank", np.arange(1, len(ids) + 1))
    return RankedAccounts(
        accounts=accounts,
        camps=describe_camps(log.adoptions, shares, user_camps),
        bridges=find_bridges(trees, shares, user_camps),
        held_out=held_out,
        cut=cut,
        by=by,
        noun=log.adoptions.noun,
        inferred=bool(trees.inferred.any()),
        camps_asked=camps,
        doubts=tuple(doubts),
        rng=rng,
    )


def _with_trees(scores: pd.DataFrame, trees: Trees) -> pd.DataFrame:
    users, n_users = trees.log.users, len(scores)
    return scores.assign(
        stories=np.bincount(users, minlength=n_users),
        started=np.bincount(users[trees.parents < 0], minlength=n_users),
        downstream=np.bincount(users, trees.sizes - 1, n_users).astype(np.int64),
    )


def _loss_before(time: pd.Timestamp, log: StoryLog, fit: Any, rng: int, threads: int) -> Any:
    """Each user's loss from the rows before ``time``, under a fit that has seen no later one."""
    early = StoryLog(log.events[log.events.time < time])
    lost = spread_lost(early, fit.before(time) if hasattr(fit, "before") else fit, rng, threads)
    return pd.Series(lost, early.adoptions.ids).reindex(log.adoptions.ids, fill_value=0).to_numpy()
