"""A fit's spread with its habits counted again, without the stories that it is to explain.

The weights say what a habit is worth for other stories. Counted in a story itself, habits would tie
each adopter to those just before them, and make its newcomers known users.
"""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.network.ids import locate
from wellworn.environments.settings.learned_spread import LearnedSpread
from wellworn.experiments.fitting.spread.habits import join

KEPT = 3  # for each fit
_made: WeakKeyDictionary[LearnedSpread, dict[bytes, Any]] = WeakKeyDictionary()


def held_out(fit: Any, stories: FirstAdoptions) -> tuple[LearnedSpread, np.ndarray]:
    """The spread of a ``SpreadFit`` without the posts of ``stories``, and which users it knows.

    A post is a user at a time, so the other hashtags that it carries go with it.
    """
    log, spread = fit.log, fit.spread
    times, codes = np.unique(np.r_[log.times, stories.times], return_inverse=True)
    users = np.r_[log.users, locate(log.ids, stories.ids)[stories.users]].astype(np.int64)
    posts = users * len(times) + codes
    gone = np.isin(posts[: len(log.users)], posts[len(log.users) :])
    if not gone.any():
        return spread, np.ones(len(log.ids), bool)
    made, key = _made.get(spread, {}), np.packbits(gone).tobytes()
    if key not in made:
        camps = fit.network.own_columns["camp"].to_numpy(int)
        habits, kinds = fit.source.habits_in(log.without(gone), log.times.max() + 1, camps)
        audiences = join([kind for kind in kinds if kind.name in spread.kinds])
        found = replace(spread, audiences=audiences), habits.known
        made = _made[spread] = dict([*made.items(), (key, found)][-KEPT:])
    return made[key]


def forget_held_out(fit: Any) -> None:
    """Free the spreads that were kept for a fit. Each is as large as the fit's own."""
    _made.pop(fit.spread, None)
