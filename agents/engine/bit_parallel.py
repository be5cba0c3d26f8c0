"""The final sizes of 64 or 512 runs at once, one to a bit. Fastest where runs cover the same users.

Who is reached over the arcs that transmit does not depend on the order of the search, and each lane
flips its own run's coins, so the sizes are those that single runs give. Lanes reach a user at
different times, so each user sends several times over. With 512 lanes that is cheap, because each
arc is flipped only once and its coins are kept. 64 lanes keep none, and so need less memory.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.link_draws import flip_lanes, has_more, pass_on
from wellworn.agents.engine.link_hash import BATCH, LANES, WORDS
from wellworn.agents.engine.plan import MEME, Plan, links_key, pick_seeds

NONE = np.uint64(0)
KEPT_ARCS, ALL_KEPT = 2**20, 2**23  # by one thread and by all, at 64 bytes each
CACHED = 2**18  # arcs and words of coins, up to which reading them in order gains nothing
CROWDED = 64  # once one user in this many waits to send, it is quicker to take all users in order


class Lanes(NamedTuple):
    """The arrays of one batch of runs, reused by the next. Each thread has its own."""

    keys: np.ndarray  # by word: its lanes' low halves, then their high
    reached: np.ndarray  # a row of words for each user, end to end
    coins: np.ndarray  # if wide, likewise for each arc
    unsent: np.ndarray  # by user: the lanes that they have yet to send in; if wide, whether any
    flipped: np.ndarray  # if wide: by arc, whether its coins are this batch's
    arcs_flipped: np.ndarray  # by user: how many of their arcs are
    wave: np.ndarray  # who waits to send; some may be listed twice
    senders: np.ndarray
    marks: np.ndarray
    arcs: np.ndarray
    totals: np.ndarray  # by [word, lane]


def lanes_for(plan: Plan, runs: int, threads: int) -> int:
    """How many runs each of ``threads`` had best make at once."""
    rows = max(len(plan.receivers), len(plan.deadlines))
    fits = rows <= KEPT_ARCS and rows * threads <= ALL_KEPT
    return WORDS * LANES if fits and runs // threads >= 2 * WORDS * LANES else LANES


def new_lanes(plan: Plan, lanes: int) -> Lanes:
    """Arrays for batches of that many runs."""
    n, words = len(plan.deadlines), lanes // LANES
    kept = len(plan.receivers) if words > 1 else 0
    return Lanes(
        keys=np.zeros(words * 2 * LANES, np.uint32),
        reached=_in_cache_lines(n, words),
        unsent=np.zeros(n, np.uint64),
        coins=_in_cache_lines(kept, words),
        flipped=np.zeros(kept, np.uint8),
        arcs_flipped=np.zeros(n, np.uint32),
        wave=np.empty(2 * n + 1, np.uint32),
        senders=np.empty(n, np.uint32),
        marks=np.zeros(n, np.uint8),
        arcs=np.empty(BATCH, np.uint32),
        totals=np.zeros((words, LANES), np.int64),
    )


def _in_cache_lines(rows: int, words: int) -> np.ndarray:
    """Zeros, with no row across two cache lines. Writing them now keeps a race fair."""
    room = np.full(rows * words + 8, NONE)
    return room[-room.ctypes.data % 64 // 8 :][: rows * words]


@lean
def reach_in_lanes(plan: Plan, rng: int, first: int, reach: np.ndarray, lanes: Lanes) -> None:
    """Fill ``reach`` for the runs from ``first`` on. The horizon must not matter."""
    senders, unsent, n = lanes.senders, lanes.unsent, len(lanes.unsent)
    for done in range(0, len(reach), lanes.totals.size):
        sizes = reach[done : done + lanes.totals.size]
        waiting = _seed(plan, rng, first + done, len(sizes), lanes)
        while waiting:
            # In order, arcs are read from memory in a stream, and lanes catch up with each other.
            in_order = waiting * CROWDED > n and len(plan.receivers) + len(lanes.coins) > CACHED
            for turn in range(0 if in_order else waiting):
                senders[turn] = lanes.wave[turn]
            turns, waiting = n if in_order else waiting, 0
            for turn in range(turns):
                sender = np.uint32(turn) if in_order else senders[turn]
                if unsent[sender] and len(lanes.coins):
                    waiting = _send_wide(plan, sender, lanes, waiting)
                elif unsent[sender]:
                    waiting = _send(plan, sender, lanes, waiting)
        _count(lanes, sizes)


@lean
def _seed(plan: Plan, rng: int, first: int, runs: int, lanes: Lanes) -> int:
    """Start so many runs, and return how many users wait to send."""
    waiting, bits = 0, NONE
    for run in range(runs):
        run_key, word, lane = subkey(rng, first + run), run // LANES, run % LANES
        key, keys = links_key(run_key, MEME), lanes.keys[2 * LANES * word :]
        keys[lane], keys[LANES + lane] = key, key >> 32
        bits |= np.uint64(1) << np.uint64(lane)
        if plan.n_seeds == len(plan.seed_pool) and lane < LANES - 1 and run < runs - 1:
            continue  # the same seeds start a whole word at once
        for seed in lanes.senders[: pick_seeds(plan, run_key, lanes.senders, lanes.marks)]:
            lanes.wave[waiting] = seed
            waiting += lanes.unsent[seed] == NONE
            lanes.reached[seed * len(lanes.totals) + word] |= bits
            lanes.unsent[seed] |= bits
        bits = NONE
    return waiting


@lean
def _flip(plan: Plan, keys: np.ndarray, arc: np.uint32) -> np.uint64:
    shares, threshold = plan.shares, plan.thresholds[MEME][arc]
    if shares.size:
        return np.uint64(flip_lanes(keys, shares[0, arc], shares[1, arc], threshold))
    return np.uint64(flip_lanes(keys, arc, 0, threshold))


@lean
def _send(plan: Plan, sender: np.uint32, lanes: Lanes, waiting: int) -> int:
    """Try a sender's arcs in the lanes where they have not yet; return the next wave's size."""
    receivers, reached, unsent, arcs = plan.receivers, lanes.reached, lanes.unsent, lanes.arcs
    sending, unsent[sender] = unsent[sender], NONE
    start, end = plan.indptr[sender], plan.indptr[sender + np.uint32(1)]
    while start < end:
        stop, needed = min(start + len(arcs), end), 0
        for at in range(start, stop):  # keep the arcs that some lane needs, without a branch
            arcs[np.uint32(needed)] = at
            needed += sending & ~reached[receivers[np.uint32(at)]] != NONE
        for arc in arcs[:needed]:
            user = lanes.wave[np.uint32(waiting)] = receivers[arc]
            won = _flip(plan, lanes.keys, arc) & sending & ~reached[user]
            waiting += (won != NONE) & (unsent[user] == NONE)
            reached[user] |= won
            unsent[user] |= won
        start = stop
    return waiting


@lean
def _send_wide(plan: Plan, sender: np.uint32, lanes: Lanes, waiting: int) -> int:
    """Like :func:`_send`, in all the sender's lanes. An arc is flipped when one first needs it.

    Until then it has an earlier batch's coins, which do no harm: there is no lane for it to win.
    """
    receivers, reached, unsent, coins = plan.receivers, lanes.reached, lanes.unsent, lanes.coins
    start, end = plan.indptr[sender], plan.indptr[sender + np.uint32(1)]
    for at in range(start, end if lanes.arcs_flipped[sender] < end - start else start):
        arc = np.uint32(at)
        if not lanes.flipped[arc] and has_more(reached, sender, receivers[arc]):
            lanes.flipped[arc] = 1
            lanes.arcs_flipped[sender] += 1
            for word in range(WORDS):
                keys = lanes.keys[2 * LANES * word :]
                coins[np.uint64(at * WORDS + word)] = _flip(plan, keys, arc)
    unsent[sender] = NONE
    for at in range(start, end):
        user = lanes.wave[np.uint32(waiting)] = receivers[np.uint32(at)]
        gained, waits = np.uint64(pass_on(reached, sender, user, coins, at)), unsent[user]
        unsent[user] = waits | gained
        waiting += gained > waits
    return waiting


@lean
def _count(lanes: Lanes, sizes: np.ndarray) -> None:
    """Count each lane's users, and clear the batch."""
    reached, totals = lanes.reached, lanes.totals
    for place in range(len(reached)):
        bits, reached[place] = np.int64(reached[place]), NONE
        if bits:
            own = totals[np.uint64(place & len(totals) - 1)]
            for lane in range(LANES):
                own[lane] += (bits >> lane) & 1
    for run in range(len(sizes)):
        sizes[run], totals[run // LANES, run % LANES] = totals[run // LANES, run % LANES], 0
    for arc in range(len(lanes.flipped)):
        lanes.flipped[arc] = 0
    for user in range(len(lanes.arcs_flipped)):
        lanes.arcs_flipped[user] = 0
