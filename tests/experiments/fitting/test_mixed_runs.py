import numpy as np
import pytest

import wellworn as ww
from wellworn.environments.model.finished import finished_model
from wellworn.experiments.fitting import mixed_runs


@pytest.mark.parametrize("at_once", [1, 2**18])
def test_the_runs_are_those_of_the_model(monkeypatch, at_once):
    monkeypatch.setattr(mixed_runs, "HOPS_AT_ONCE", at_once)
    walks = ww.Hashtags(n_hashtags=5, group_size=5, ratios=[0.05, 2, 4])
    runs = mixed_runs.MixedRuns(30, walks, 7)
    for share, noise in ((0.2, 0.1), (0.9, 0.8)):
        rule = ww.Reinforcement(rule="mixed", local_share=share, rounds=40)
        settings = {"network": 30, "reinforcement": rule, "spread": walks.replace(noise=noise)}
        models = [finished_model(**settings, rng=7, run=run) for run in range(3, 6)]
        expected = [[model.pair_jaccard, model.pair_similarity] for model in models]
        found = runs.overlaps(rule, settings["spread"], range(3, 6))
        assert np.array_equal(found, expected, equal_nan=True)
