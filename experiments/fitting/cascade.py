"""``fit_cascade``: the cascade that makes a log's adoption times likeliest."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from wellworn.environments.errors import InputError
from wellworn.environments.network.network import Network
from wellworn.environments.period import duration
from wellworn.environments.settings.cascade import Cascade
from wellworn.experiments.defaults import STEP
from wellworn.experiments.fitting.adoptions import find_adoptions
from wellworn.experiments.fitting.cascade_fit import CascadeFit
from wellworn.experiments.fitting.earlier_network import earlier_network
from wellworn.experiments.fitting.spread.fit_spread import fit_spread
from wellworn.experiments.fitting.window import choose_window
from wellworn.experiments.story_log import StoryLog


def fit_cascade(
    network: Network | None,
    events: Any,
    step: Any = STEP,
    *,
    top: int | Iterable[Any] | None = None,
    attempts: int | None = None,
    split: Any = None,
    start: Any = None,
    end: Any = None,
) -> CascadeFit:
    """Fit the five class probabilities and the background by maximum likelihood.

    Each story, or else each hashtag, is a cascade; a log with neither is one. A user adopts at
    their first appearance with it, and whoever has by the end of its first step is a seed.

    Args:
        network: Who can reach whom. With None, the reposts before ``split`` are the links. If
            the log has no senders either, its users are fitted as a well-mixed crowd.
        events: A log, or its file. It needs no senders.
        step: How long one step of the cascade lasts, such as ``"1h"``.
        top: How many of the most reposted to fit, or a list of their names; by default all.
        attempts: For how many steps an adopter tries each link, as in ``Cascade``.
        split: With no network, when the links end; by default at ``start`` if that is given, and
            otherwise at the median repost.
        start: When the evidence begins; earlier adopters are seeds. By default at ``split`` or,
            with a network, at the first repost that has no stray date.
        end: When observation stopped; by default at the last repost that has no stray date.

    Returns:
        The probabilities with their intervals, how they compare with simpler models, and a
        ``cascade`` to simulate. Print it for a summary.

    Example:
        >>> import wellworn as ww
        >>> network = ww.sccp_network(communities=3, arrivals=100, rng=1)
        >>> truth = ww.Cascade(probability=0.01, n_seeds=3, steps=50)
        >>> events = ww.simulated_events(ww.simulate(network, truth, runs=20, rng=1))
        >>> fit = ww.fit_cascade(network, events, step="1h")
        >>> round(fit.cascades["one probability"].probability, 2)
        0.01

    References:
        *Modeling Memetics using Edge Diversity*, section 4, for the five classes.
    """
    if not isinstance(network, Network | None):
        raise InputError(f"network must be a Network or None, not {type(network).__name__}")
    step, attempts = duration("step", step), Cascade(attempts=attempts).attempts
    log = StoryLog.of(events)
    events = log.events
    period, start, cut = choose_window(
        events, step, has_network=network is not None, split=split, start=start, end=end
    )
    rows = events if end is None else events[events.time <= period.end]
    learn = partial(fit_spread, rows, network, rng=0)
    if cut:
        network = earlier_network(events, cut.time)
    if network is None and attempts:
        raise InputError(
            "attempts counts tries along links, and there are none: the log does not say who "
            "reposted whom, and no network is given"
        )
    return CascadeFit(
        find_adoptions(network, log.adoptions, step, period, top, start), attempts, cut, learn
    )
