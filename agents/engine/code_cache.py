"""Compiled code on disk, which several processes may fill at once."""

import contextlib
import functools
import hashlib
import logging
import pickle
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

log = logging.getLogger("wellworn.compiling")

PATIENCE = 60  # seconds to wait for another process that is compiling the same kernel
SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")

_IMPORT = re.compile(rb"^(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


class CodeCache(FunctionCache):
    """Numba's cache, with a file for each signature, named by all that decides its code.

    Numba's own notices an edit only to the function's file. Compiled code also holds the functions,
    constants and tuple layouts of other files. All come through imports, so the name covers each of
    our files that this one imports, however indirectly. Numba also numbers the files in an index,
    and two processes that add to it at once can take the same number.
    """

    role = "entry"  # or "callee", for the function as other kernels call it

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Now, not at the first call: by then the files may differ from the code that was imported.
        self._sources = checksum_with_imports(function.__code__.co_filename)

    def path(self, signature: Any) -> Path:
        """Where the code for a signature is kept."""
        numbas = self._index_key(str(signature), cpu_target.target_context.codegen())
        settings = [getattr(numba.config, name) for name in SETTINGS]
        key = repr((numbas, numba.__version__, settings, self._sources, self.role))
        name = f"{self._impl.filename_base}.{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"
        return Path(self._cache_path, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # all that loaded code needs; the compiler is slower to set up
        try:
            stored = pickle.loads(self.path(signature).read_bytes())
        except (OSError, AttributeError, EOFError, ImportError, pickle.UnpicklingError):
            log.info("Compiling the engine. This happens once; later runs start at once.")
            return None  # there is none, or it is damaged, or it names a class that has moved
        return self._impl.rebuild(context, stored)

    def save_overload(self, signature: Any, code: Any) -> None:
        if " at 0x" in str(signature) or not self._impl.check_cachable(code):
            return  # a function as an argument has no name that lasts
        path = self.path(signature)
        draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}")
        with contextlib.suppress(OSError):  # a full disk costs time, not the run
            try:
                self._impl.locator.ensure_cache_path()
                draft.write_bytes(dumps(self._impl.reduce(code)))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    @contextlib.contextmanager
    def turn(self, signature: Any, wait: float = PATIENCE) -> Iterator[bool]:
        """Keep other processes from compiling this too. Gives True if it is this one's to do."""
        path = self.path(signature)
        lock = path.with_suffix(".lock")
        with contextlib.ExitStack() as stack:
            mine = False
            if not path.exists():
                from filelock import FileLock

                with contextlib.suppress(OSError, NotImplementedError):  # a timeout is one
                    stack.enter_context(FileLock(lock, wait))
                    stack.callback(_remove, lock)  # which is safe only while it is held
                    mine = not path.exists()
            yield mine


def _remove(file: Path) -> None:
    with contextlib.suppress(OSError):
        file.unlink()


def checksum_with_imports(file: str) -> str:
    """A digest of a file, and of all ours that it imports."""
    checksums, waiting = {}, {file}
    while waiting:
        file = waiting.pop()
        checksums[file], imported = _read_source(file)
        waiting |= imported - checksums.keys()
    return hashlib.sha256(b"".join(sorted(checksums.values()))).hexdigest()


@functools.cache
def _read_source(file: str) -> tuple[bytes, set[str]]:
    """A file's checksum, and the files of this package that it imports at its top level."""
    source = Path(file).read_bytes()
    names = set()
    for package, listed in _IMPORT.findall(source):
        names.add(package)
        for name in re.findall(rb"[\w.]+", listed):
            names.add(package + b"." + name if package else name)
    ours = (sys.modules.get(name.decode()) for name in names if name.startswith(b"wellworn."))
    files = {module.__file__ for module in ours if module and module.__file__}
    return hashlib.sha256(source).digest(), files
