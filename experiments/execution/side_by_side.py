"""Running a few unlike tasks at once, on threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from threading import Event

from wellworn.environments.progress import progress, watched_by
from wellworn.experiments.execution.threads import CHUNK_SECONDS


def side_by_side(tasks: Sequence[Callable[[], object]], threads: int, label: str) -> None:
    """Do the first task on this thread, and each of the others on the next thread that is free.

    After an error, Ctrl-C or a watcher's cancelling, the others stop when they next make progress.
    """
    stopped = Event()

    def check(*_: object) -> None:
        if stopped.is_set():
            raise CancelledError

    def aside(task: Callable[[], object]) -> None:
        check()
        with watched_by(check):
            task()

    with progress(label, len(tasks)) as advance, ThreadPoolExecutor(max(threads - 1, 1)) as pool:
        try:
            others = [pool.submit(aside, task) if threads > 1 else Future() for task in tasks[1:]]
            tasks[0]()
            advance(1)
            for other, task in zip(others, tasks[1:], strict=True):
                if other.cancel():  # it has not begun
                    task()
                    advance(1)
            for other in others:
                if not other.cancelled():
                    while wait([other], CHUNK_SECONDS).not_done:
                        advance(0)
                    other.result()
                    advance(1)
        finally:
            stopped.set()
