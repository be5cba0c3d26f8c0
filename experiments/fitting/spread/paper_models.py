"""The two papers' models, fitted to the rows that a spread was learned from."""

import numpy as np
import pandas as pd
from scipy import sparse

from wellworn.agents.rules.overlap import MEASURES, Footprint
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.model.finished import finished_model
from wellworn.environments.period import MICROSECOND
from wellworn.environments.settings.hashtags import Hashtags
from wellworn.environments.settings.learned_spread import CROWD, OUTSIDE, Appeal, LearnedSpread
from wellworn.environments.settings.reinforcement import PAPER_USERS, PRESETS
from wellworn.experiments.fitting.cascade import fit_cascade
from wellworn.experiments.fitting.cascade_fit import CascadeFit
from wellworn.experiments.fitting.spread.habits import Kind, join
from wellworn.experiments.fitting.spread.links import class_kinds
from wellworn.experiments.fitting.spread.scales import flat_clock
from wellworn.experiments.fitting.spread.source import Source
from wellworn.experiments.papers.model_pairs import LABELS
from wellworn.experiments.trees import Trees, as_times

FIVE_CLASSES, WELL_MIXED = "five classes", "well-mixed cascade"
WALK_GROUPS = 8  # as in the paper


def fitted_cascade(source: Source) -> tuple[str, LearnedSpread]:
    """The name and the spread of ``fit_cascade``. Its step is the tick, so its seeds are alike."""
    fit = fit_cascade(source.given, _as_events(source.log), source.tick * MICROSECOND)
    return WELL_MIXED if fit.adoptions.well_mixed else FIVE_CLASSES, as_spread(fit)


def as_spread(fit: CascadeFit) -> LearnedSpread:
    """The same cascade, as the special case of a learned spread that it is."""
    network, n = fit.network, fit.network.n_users
    known, anyone = sparse.csr_array(np.r_[np.ones(n), 0][None]), np.c_[np.r_[np.ones(n + 1), 0]]
    kinds = [Kind("everyone", CROWD, 1, anyone, known)]
    if not fit.adoptions.well_mixed:
        kinds = list(class_kinds(network, np.arange(n), n))
    kinds.append(Kind("background", OUTSIDE, 1, 1 - anyone, known))
    weights = -np.log1p(-fit.probabilities.used.to_numpy().clip(max=1 - 1e-15)).reshape(-1, 1, 1)
    return LearnedSpread(
        network=network,
        tick=fit.step,
        audiences=join(kinds),
        kinds=tuple(kind.name for kind in kinds),
        ways=tuple(kind.way for kind in kinds),
        clock=flat_clock(fit.step // MICROSECOND),
        fades=np.zeros(1),
        crowding=np.zeros(1),
        weights=weights,
        draws=weights[None],
        appeal=Appeal(np.zeros(1, np.int64), *np.zeros((3, 1))),
        attempts=fit.attempts,
    )


def walked_pairs(earlier: list[Footprint], rng: int) -> dict[str, pd.DataFrame]:
    """By walk model, its pairs of hashtags. The walks have the repost ratios of these stories."""
    walks = Hashtags(ratios=tuple(each.counts.sum() / len(each.users) for each in earlier))
    shared = {"network": PAPER_USERS, "spread": walks, "n_hashtags": walks.group_size, "rng": rng}

    def pairs(preset: str, run: int) -> pd.DataFrame:
        model = finished_model(preset=preset, run=run, **shared)
        values = {name: getattr(model, f"pair_{name}") for name in MEASURES}
        return pd.DataFrame(values).assign(group=run)

    return {
        f"{LABELS[preset]} walks": pd.concat(pairs(preset, run) for run in range(WALK_GROUPS))
        for preset in PRESETS
    }


def _as_events(log: FirstAdoptions) -> pd.DataFrame:
    """Where others have a sender, whoever has none is their own."""
    parents = Trees(log).parents
    columns = {"receiver": log.ids[log.users], "time": as_times(log.times), "story": log.stories}
    if (parents >= 0).any():
        columns["sender"] = log.ids[np.where(parents < 0, log.users, log.users[parents])]
    return pd.DataFrame(columns)
