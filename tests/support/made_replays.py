"""Logs simulated from a known spread, and what interventions would truly have left of them."""

import numpy as np
import pandas as pd

from wellworn.environments.interventions.interventions import as_interventions
from wellworn.environments.interventions.timing import StoryClock
from wellworn.environments.interventions.world import Worlds
from wellworn.environments.settings.build_voices import voices_of
from wellworn.environments.settings.learned_plans import LearnedPlans, Runner, new_story
from wellworn.experiments.fitting.replay.replay_log import ReplayLog
from wellworn.experiments.fitting.replay.replay_runs import replayers
from wellworn.experiments.story_log import StoryLog

START = pd.Timestamp("2024-03-01", tz="UTC")
NEWCOMERS = 10**6  # their ids start here


class KnownWorld:
    """So many stories, ``apart`` from one another, each from a random one of ``seeds``."""

    def __init__(self, spread, stories, length="2D", apart="0h", seeds=range(20), rng=7):
        self.spread, self.stories, self.rng = spread, stories, rng
        self.origin = (START - pd.Timestamp(0, tz="UTC")) // spread.tick
        self.every = pd.Timedelta(apart) // spread.tick
        self.last = self.every * (stories - 1) + pd.Timedelta(length) // spread.tick
        story = new_story(spread.network, self.last, np.array(seeds), 1)
        common = spread.network, voices_of(spread), story, rng, self.origin, spread.appeal
        self.plans = LearnedPlans(*common, every=self.every)

    def adoptions(self, interventions=()):
        """Each story's, up to the end of the log."""
        clock = StoryClock(None, self.spread.tick, pd.Timedelta("1h"))
        acting = Worlds(self.spread.network, rng=self.rng, any_pair=True, clock=clock)
        plans = self.plans.under(*map(acting.act, as_interventions(interventions)))
        found = []
        for runs in Runner(plans).batches(0, self.stories):
            found += np.split(runs.adoptions.copy(), runs.ends[:-1])
        return [run[run["age"] + s * self.every <= self.last] for s, run in enumerate(found)]

    def reach(self, interventions=()):
        return np.array([len(run) for run in self.adoptions(interventions)])

    def events(self, senders=True):
        tables, named = [], NEWCOMERS
        for story, run in enumerate(self.adoptions()):
            is_new = run["user"] == self.spread.network.n_users
            ids = np.where(is_new, named + np.arange(len(run)), run["user"])
            parents = pd.Series(ids[run["parent"]], dtype="Int64").where(
                senders & (run["parent"] >= 0)
            )
            times = START + (run["age"] + story * self.every) * self.spread.tick.to_timedelta64()
            tables.append(
                pd.DataFrame({"sender": parents, "receiver": ids, "time": times, "story": story})
            )
            named += len(run)
        return pd.concat(tables, ignore_index=True)

    def replays(self, fit, scenarios, senders=True, runs=40):
        """For each scenario, the reach by story and run."""
        log = ReplayLog(StoryLog(self.events(senders)), fit, 1)
        stories, names = np.arange(self.stories), log.adoptions.names.to_numpy(int)
        named = log.scenarios(scenarios, stories)
        found = {name: np.empty((self.stories, runs)) for name in named}
        for replayer in replayers(log, stories):
            for group in replayer.groups(runs):
                batch = replayer.batch(group, range(runs))
                for name, each in named.items():
                    outcome = replayer.play(batch, range(runs), each, False, np.array([2**61]))
                    found[name][names[group]] = outcome.curves[..., 0]
        return found


def coverage(replays, true):
    """The share of the stories whose true reach is within the replays' 90% band."""
    low = np.quantile(replays, 0.05, axis=1, method="lower")
    return np.mean((low <= true) & (true <= np.quantile(replays, 0.95, axis=1, method="higher")))
