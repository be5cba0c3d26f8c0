"""The mixed model's runs as a search needs them: thousands, and only each one's overlaps.

They are the runs of ``SocialModel``, under the same keys, without the cost of building one.
"""

from functools import cache

import numpy as np

from wellworn.agents.engine.compiling import kernel, part
from wellworn.agents.engine.draws import Use, subkey
from wellworn.agents.rules.choosing import reinforce
from wellworn.agents.rules.overlap import MEASURES, add_up, compare_links
from wellworn.agents.rules.preferences import Layer, Ties, clear, new_layer
from wellworn.agents.rules.walks import walk
from wellworn.environments.errors import MAX_HOPS, whole
from wellworn.environments.model.walked_hashtags import deviation_of, draw_hashtags
from wellworn.environments.settings.hashtags import Hashtags
from wellworn.environments.settings.reinforcement import Reinforcement

HOPS_AT_ONCE = 2**18
USER_BITS = 17  # with a hop's two users and its hashtag in one number
USER_MASK = 2**USER_BITS - 1


class MixedRuns:
    """Runs in which ``users`` with no links reinforce one topic, and one group of hashtags walks.

    The hashtags are those of ``walks``, but for their noise, which each call gives.
    """

    def __init__(self, users: int, walks: Hashtags, rng: int) -> None:
        self.users, self.walks, self.rng = users, walks.replace(n_hashtags=walks.group_size), rng
        hops = walks.group_size * round(users * max(walks.ratios))
        whole("n_hashtags × users × the largest ratio", hops, most=MAX_HOPS)
        self._at_once = max(HOPS_AT_ONCE // max(hops, 1), 1)
        self._drawn = cache(self._draw)

    def overlaps(self, rule: Reinforcement, walks: Hashtags, runs: range) -> np.ndarray:
        """Values by run, measure and pair, under a mixed ``rule`` and the noise of ``walks``."""
        ties = Ties(np.zeros(self.users + 1, np.int64), np.empty(0, np.int32), np.empty(0))
        goal, size = rule.rounds * rule.interactions, self.walks.group_size
        layer = new_layer(ties, goal, rule.increment, rule.baseline)
        values = np.empty((len(runs), len(MEASURES), size * (size - 1) // 2))
        barriers = np.zeros(self.users, bool), np.empty(0, np.int64)
        for first in range(0, len(runs), self._at_once):
            some = slice(first, first + self._at_once)
            topic_keys, deviations, keys, initiators, bounds = self._drawn(runs[some])
            noises = (walks.noise + walks.noise_sd * deviations).clip(0, 1)
            paths = np.empty(bounds[-1], np.int32)
            paths[bounds[:-1]] = initiators
            making = layer, rule.local_share, goal, topic_keys, np.zeros((2, 3))
            _walk_all(*making, noises, *barriers, keys, bounds, paths)
            _measure_all(_sorted_links(paths, bounds), bounds, size, values[some])
        return values

    def _draw(self, runs: range) -> tuple[np.ndarray, ...]:
        """What no setting changes: each run's key of reinforcement, and then its hashtags'."""
        run_keys = [subkey(self.rng, run) for run in runs]
        hashtags = [
            hashtag
            for key in run_keys
            for hashtag in draw_hashtags(self.walks, self.users, 1, subkey(key, Use.WALKS.value))
        ]
        return (
            np.array([subkey(subkey(key, Use.REINFORCEMENT.value), 0) for key in run_keys]),
            np.array([deviation_of(each.key) for each in hashtags]),
            np.array([each.key for each in hashtags]),
            np.array([each.initiator for each in hashtags]),
            np.cumsum([0, *(each.hops + 1 for each in hashtags)]),
        )


@part
def _walk_all(
    layer: Layer,
    local_share: float,
    goal: int,
    topic_keys: np.ndarray,
    measures: np.ndarray,
    noises: np.ndarray,
    blocked: np.ndarray,
    cut: np.ndarray,
    keys: np.ndarray,
    bounds: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Make each run's ``goal`` interactions, and then its hashtags' paths from their initiators."""
    size = len(keys) // len(topic_keys)
    for run in range(len(topic_keys)):
        clear(layer)
        reinforce(layer, local_share, topic_keys[run], goal, max(goal, 1), measures)
        for index in range(run * size, (run + 1) * size):
            path = paths[bounds[index] : bounds[index + 1]]
            walk(layer, noises[index], blocked, cut, False, keys[index], path, 1, len(path))


def _sorted_links(paths: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each hop's link, sorted within its path. A path's last place has 0, which is no link."""
    links, ends = np.zeros(len(paths), np.int64), (paths[:-1], paths[1:])
    links[:-1] = np.minimum(*ends).astype(np.int64) << USER_BITS | np.maximum(*ends)
    links[bounds[1:] - 1] = 0
    links |= np.repeat(np.arange(len(bounds) - 1) << 2 * USER_BITS, np.diff(bounds))
    links.sort()
    return (links >> USER_BITS & USER_MASK) << 32 | links & USER_MASK


@kernel
def _measure_all(links: np.ndarray, bounds: np.ndarray, size: int, values: np.ndarray) -> None:
    """Compare each hashtag with the earlier ones of its run. Their footprints are made in place."""
    users, counts = np.empty(2 * len(links), np.int32), np.empty(len(links))
    n_users, n_links = np.empty(len(bounds), np.int64), np.empty(len(bounds), np.int64)
    counts[:] = 1.0
    for index in range(len(bounds) - 1):
        start, stop, place = bounds[index], bounds[index + 1], index % size
        own = add_up(links[start:stop], counts[start:stop])
        n_users[index], n_links[index] = len(own[0]), len(own[1])
        for user in range(len(own[0])):
            users[2 * start + user] = own[0][user]
        for earlier in range(place):
            other = index - place + earlier
            first, pair = bounds[other], place * (place - 1) // 2 + earlier
            theirs, rows = users[2 * first : 2 * first + n_users[other]], first + n_links[other]
            found = compare_links(
                theirs, links[first:rows], counts[first:rows], own[0], own[1], own[2], True, True
            )
            values[index // size, 0, pair], values[index // size, 1, pair] = found[0], found[1]
