"""What blocking each user would save, for all users at once."""

import numpy as np

from wellworn.agents.engine.compiling import kernel, lean
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.first_arrival import Run, forget, spread
from wellworn.agents.engine.link_draws import BLOCK, flip_block
from wellworn.agents.engine.plan import MEME, Plan, links_key
from wellworn.agents.rules.dominators import ROOT, raise_to_dominators
from wellworn.agents.rules.transmission import arrival, last_attempt, luck


@kernel
def score_blocks(
    plan: Plan, rng: int, first: int, stop: int, at: int, run: Run, scores: np.ndarray
) -> None:
    """Add two bounds on the adopters saved by blocking each user at step ``at`` to ``scores``.

    Row 0 counts those whom the user dominates: every path to them passes the user. With no horizon
    that is exactly what the block saves. Row 1 counts those whose first path passes the user.
    """
    n = len(plan.deadlines)
    number, parents = np.empty(n, np.uint32), np.empty((2, n + 1), np.uint32)
    below, arcs = np.empty(n + 1, np.int64), np.empty((len(plan.receivers), 2), np.uint32)
    for index in range(first, stop):
        run_key = subkey(rng, index)
        count = spread(plan, run_key, run)
        for place in range(count):
            number[run.order[place]], parents[1, place + 1] = place + 1, ROOT
        n_arcs = _live_arcs(plan, run_key, at, run, count, number, parents[1], arcs)
        for place in range(count + 1):
            parents[0, place] = parents[1, place]
        raise_to_dominators(parents[0], arcs[:n_arcs])
        for row in range(2):
            for place in range(count):
                below[place + 1] = run.steps[place] >= at
            for place in range(count, 0, -1):
                below[parents[row, place]] += below[place]
                scores[row, run.order[place - 1]] += below[place]
        forget(plan, run, count)


@lean
def _live_arcs(
    plan: Plan,
    run_key: int,
    at: int,
    run: Run,
    count: int,
    number: np.ndarray,
    parents: np.ndarray,
    arcs: np.ndarray,
) -> int:
    """List the arcs that transmit to users who adopt from ``at`` on, and set who was first.

    Of senders who arrive together it is the lowest by position, whatever order they are listed in.
    """
    key, thresholds, found = links_key(run_key, MEME), plan.thresholds[MEME], 0
    for sender in run.order[:count]:
        adopted, end = run.due[sender], plan.indptr[sender + 1]
        last = last_attempt(plan, run_key, sender, MEME, adopted)
        for start in range(plan.indptr[sender], end, BLOCK):
            n_hits = flip_block(key, start, end, thresholds, plan.shares, run.hits, 0)
            for arc in run.hits[:n_hits]:
                user = plan.receivers[arc]
                if at <= run.due[user] < plan.deadlines[user]:
                    step = arrival(
                        plan, run_key, MEME, np.int64(arc), luck(plan, key, arc), adopted + 1, last
                    )
                    arcs[found, 0], arcs[found, 1] = number[sender], number[user]
                    found += step < plan.deadlines[user]
                    parent = np.int64(parents[number[user]])
                    if step == run.due[user] and (parent == ROOT or sender < run.order[parent - 1]):
                        parents[number[user]] = number[sender]
    return found
