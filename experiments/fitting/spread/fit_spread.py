"""``fit_spread`` and ``read_fit``: the two ways to a ``SpreadFit``."""

import os
from typing import Any

from wellworn.environments.camps import MAX_CAMPS
from wellworn.environments.errors import InputError, resolve_rng, whole
from wellworn.environments.network.network import Network
from wellworn.environments.period import (
    MICROSECOND,
    duration,
)
from wellworn.experiments.execution.threads import thread_count
from wellworn.experiments.fitting.spread import saving
from wellworn.experiments.fitting.spread.fit import SpreadFit
from wellworn.experiments.fitting.spread.listing import listed_together
from wellworn.experiments.fitting.spread.source import Options, Source, in_network
from wellworn.experiments.story_log import StoryLog


def fit_spread(
    events: Any,
    network: Network | None = None,
    *,
    tick: Any = None,
    camps: int | None = None,
    rng: Any = None,
    threads: int | None = None,
) -> SpreadFit:
    """Learn how a log's stories spread: who hears whom, for how long, and how stories differ.

    The model is a multivariate Hawkes process in which each user adopts a story once. It has users'
    activity and influence, routes worn in by habit, camps, fading attention, a daily rhythm,
    stories of differing appeal, and newcomers. Its time scales come from the log.

    Args:
        events: A log, or its file. Each story, or else each hashtag, spreads on its own; a log
            with neither is one story. It needs no senders, and uses those that it has.
        network: Who can reach whom, if that is known. It need not have all the log's users.
        tick: The shortest time to tell apart, such as ``"1min"``; by default that of the log's
            own clock, and a second at least.
        camps: Into how many camps to part the users; by default as many as the log shows.
        rng: The seed, for the intervals and for the sample that a large log is cut down to.
        threads: Cores to use, by default all. The result does not depend on it.

    Returns:
        A :class:`SpreadFit`. Print it for a summary.

    Example:
        >>> import wellworn as ww
        >>> network = ww.sccp_network(communities=3, arrivals=100, rng=1)
        >>> truth = ww.Cascade(probability=0.02, half_life=4, n_seeds=3, steps=48)
        >>> events = ww.simulated_events(ww.simulate(network, truth, runs=60, rng=1))
        >>> fit = ww.fit_spread(events, network, rng=1)
        >>> round(fit.estimates.estimate["half_life_hours"])
        4

    References:
        Hawkes (1971), *Spectra of some self-exciting and mutually exciting point processes*.
    """
    return SpreadFit(source_of(events, network, tick, camps, rng, threads))


def source_of(
    events: Any,
    network: Network | None,
    tick: Any = None,
    camps: int | None = None,
    rng: Any = None,
    threads: int | None = None,
) -> Source:
    """``fit_spread``'s arguments, checked. A fit and its backtest can be made from it at once."""
    if isinstance(events, Network):
        raise InputError("the log comes first, and then the network: fit_spread(events, network)")
    if not isinstance(network, Network | None):
        raise InputError(f"network must be a Network or None, not {type(network).__name__}")
    tick = None if tick is None else duration("tick", tick) // MICROSECOND
    camps = None if camps is None else whole("camps", camps, 1, MAX_CAMPS)
    options = Options(network, tick, camps, resolve_rng(rng))
    threads, log = None if threads is None else thread_count(threads), StoryLog.of(events)
    if network is not None:
        in_network(network, log.adoptions.ids)
    listed = listed_together(log.events, log.adoptions.ids)
    return Source(log.adoptions, listed, options, threads=threads)


def read_fit(path: str | os.PathLike[str]) -> SpreadFit:
    """Read a fit that ``SpreadFit.save`` wrote. The file holds no pickle, so it can run no code.

    Args:
        path: The file.

    Returns:
        The fit, with all that it could do before it was saved.

    Example:
        >>> import wellworn as ww
        >>> network = ww.sccp_network(communities=3, arrivals=100, rng=1)
        >>> runs = ww.simulate(network, ww.Cascade(probability=0.02, steps=20), runs=20, rng=1)
        >>> ww.fit_spread(ww.simulated_events(runs), rng=1).save("fit.npz")
        >>> len(ww.read_fit("fit.npz").log.names)
        20
    """
    return SpreadFit(*saving.load(path))
