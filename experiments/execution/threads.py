"""Sharing numbered runs among threads: kernels release the GIL, and each run has its own key."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from wellworn.environments.cores import usable_cores
from wellworn.environments.errors import whole
from wellworn.environments.progress import progress

CHUNK_SECONDS = 0.1  # between looks at Ctrl-C and the progress bar


def thread_count(threads: int | None) -> int:
    """``threads``, or else the number of cores that this process may use."""
    return usable_cores() if threads is None else whole("threads", threads, 1, 1024)


def in_threads[Work: Callable[[int, int], object]](
    new_worker: Callable[[], Work], runs: range, threads: int | None, label: str
) -> list[Work]:
    """Make a worker for each thread, and call ``worker(first, stop)`` until ``runs`` are covered.

    Chunks start at ``runs.step`` runs and grow until they take about ``CHUNK_SECONDS``.
    """
    count = min(thread_count(threads), len(runs))
    lock, cursor = threading.Lock(), runs.start

    def work() -> Work:
        nonlocal cursor
        try:
            worker, size = new_worker(), 1
            while cursor < runs.stop:
                with lock:
                    fair_share = (runs.stop - cursor) // (runs.step * (2 * count - 1)) + 1
                    first = cursor
                    cursor = stop = min(first + min(size, fair_share) * runs.step, runs.stop)
                if first == stop:  # another thread took the last
                    break
                started = time.perf_counter()
                worker(first, stop)
                growth = min(8, CHUNK_SECONDS / (time.perf_counter() - started + 1e-9))
                size = min(max(1, int(size * growth)), len(runs))
                with lock:
                    advance(stop - first)
            return worker
        finally:
            with lock:  # after an error or Ctrl-C, the other threads stop too
                cursor = runs.stop

    with progress(label, runs.stop - runs.start) as advance, ThreadPoolExecutor(count) as pool:
        others = [pool.submit(work) for _ in range(count - 1)]
        return [work(), *(other.result() for other in others)]
