"""Putting results in a folder without losing anything that is there.

A file is replaced or removed unasked only if the folder's record shows that a command wrote it and
nobody has changed it since. ``--overwrite`` also replaces other files that are in the way, but
never an input, and removes nothing more.
"""

import filecmp
import shutil
import tempfile
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from wellworn.cli.record import FORMAT, RECORD, Record, checksum, write_record
from wellworn.environments.errors import InputError
from wellworn.environments.files.locking import LOCK

REPORT = "report.html"
DRAFT = ".draft-results-"
BACKUP = "earlier-results"
SAME_RUN = ("command", "settings", "rng", "inputs")
WAYS_OUT = "choose another --out, or add --overwrite"


@dataclass
class ResultsFolder:
    """The folder that ``--out`` names. The caller holds its lock.

    Attributes:
        overwrite: Whether ``--overwrite`` was given.
        supersedes: Whether the run may take the place of another run's unchanged results anyway.
        protected: The files that nothing may replace, such as the inputs.
    """

    path: Path
    overwrite: bool
    supersedes: bool = False
    protected: list[Path] = field(default_factory=list)

    def own_files(self, among: Iterable[Path]) -> set[Path]:
        """Those of an input folder's files that are there only because results go there too."""
        here, names = self.path.resolve(), {LOCK, *Record(self.path).files}
        inside = (file for file in among if file.parent.resolve().is_relative_to(here))
        tops = {file: (file.parent.resolve() / file.name).parts[len(here.parts)] for file in inside}
        return {file for file, top in tops.items() if top in names or top.startswith(DRAFT)}

    def check(self, run: Mapping[str, Any]) -> None:
        """Before the work, refuse what is already sure to be refused after it."""
        earlier = Record(self.path)
        rewritten = earlier.files if earlier.command and not self.overwrite else []
        self.refuse_protected(self.path / name for name in (REPORT, RECORD))
        self._check(run, earlier, [REPORT, RECORD, *rewritten])

    def refuse_protected(self, paths: Iterable[Path]) -> None:
        """Refuse to write any of ``paths`` that is a protected file, under whatever name."""
        for path in self._protected_among(paths):
            raise InputError(
                f"the results would replace {path}, which this command names: choose another --out"
            )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A hidden folder to write in, so that a failure leaves earlier results as they were."""
        for abandoned in self.path.glob(f"{DRAFT}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=self.path, prefix=DRAFT) as folder:
            yield Path(folder)

    def move_in(self, draft: Path, document: Mapping[str, Any]) -> list[str]:
        """Put the files of ``draft`` and their record in place. Returns notes on files kept."""
        written = {path.name: checksum(path) for path in sorted(draft.iterdir())}
        same = {name for name in written if _same_bytes(draft / name, self.path / name)}
        for path in self._protected_among(self.path / name for name in same):
            del written[path.name]  # it already holds the result, and stays the user's
        changing = [*(name for name in written if name not in same), RECORD]
        self.refuse_protected(self.path / name for name in changing)
        earlier = Record(self.path)
        self._check(document, earlier, changing)

        old = [self.path / name for name in earlier.files if name not in same]
        old = sorted(set(filter(Path.is_file, old)) - set(self._protected_among(old)))
        if earlier.has_checksums:
            ours, notes = _sort_out(earlier, [path for path in old if path.name != RECORD], written)
        else:
            ours, notes = {}, self._back_up(old)

        # While the files move, the record names no run: after a kill it vouches for no mixture of
        # results, and still tells the next command which files are safe to replace.
        moving = {"format": FORMAT, "files": [*(ours | written), RECORD]}
        self._record(draft, moving | {"checksums": ours, "incoming": written})
        for name in ours.keys() - written:
            (self.path / name).unlink()
        for name in changing[:-1]:
            (draft / name).replace(self.path / name)
        self._record(draft, {**document, "files": [*written, RECORD], "checksums": written})
        return notes

    def _record(self, draft: Path, document: Mapping[str, Any]) -> None:
        write_record(document, draft / RECORD)
        (draft / RECORD).replace(self.path / RECORD)

    def _check(self, run: Mapping[str, Any], earlier: Record, names: Iterable[str]) -> None:
        """Refuse to write ``names`` where that would lose something without leave."""
        held = [path for name in names if (path := self.path / name).exists(follow_symlinks=False)]
        for path in filter(Path.is_dir, held):
            raise InputError(f"the results would replace the folder {path}: choose another --out")
        if self.overwrite:
            return
        if earlier.command and not self.supersedes:
            if any(earlier.document.get(key) != run[key] for key in SAME_RUN):
                raise InputError(f"{self.path} holds other results: {WAYS_OUT}")
            if not earlier.has_checksums:
                raise InputError(
                    f"{self.path} holds results of an earlier release, whose record cannot show "
                    f"whether they were edited: {WAYS_OUT}, which moves them to a folder inside"
                )
        for path in held:
            if path.name not in earlier.files:
                raise InputError(f"{self.path} holds {path.name}: move it away, {WAYS_OUT}")
            if earlier.has_checksums and not earlier.is_unchanged(path.name):
                raise InputError(
                    f"{path} has been changed since it was written: move it away, {WAYS_OUT}"
                )

    def _back_up(self, files: list[Path]) -> list[str]:
        """Move files that may have been edited to a new folder, and say so.

        The record is copied, so that after a kill it still lists whatever has not moved.
        """
        names = (BACKUP if number == 1 else f"{BACKUP}-{number}" for number in count(1))
        backup = next(path for name in names if not (path := self.path / name).exists())
        backup.mkdir()
        for file in files:
            (shutil.copy2 if file.name == RECORD else Path.replace)(file, backup / file.name)
        return [f"The earlier results have no checksums to show edits, so they are in {backup}."]

    def _protected_among(self, paths: Iterable[Path]) -> list[Path]:
        """Those that are a protected file: by the same name, a symbolic link or a hard link."""
        protected = {_identity(file) for file in self.protected if file.exists()}
        return [path for path in paths if path.exists() and _identity(path) in protected]


def _sort_out(
    earlier: Record, files: list[Path], written: Container[str]
) -> tuple[dict[str, str], list[str]]:
    """The checksums of the earlier files that may go, and a note on each that must stay.

    A changed file stays, with those named after it: ``a.toml`` needs ``a-network.parquet``.
    """
    unchanged = [path for path in files if earlier.is_unchanged(path.name)]
    kept = [path for path in files if path not in unchanged and path.name not in written]
    companions = tuple(f"{path.stem}-" for path in kept)
    going = [
        path for path in unchanged if path.name in written or not path.name.startswith(companions)
    ]
    notes = [f"{path} is from the earlier results, but was changed, so it stays." for path in kept]
    return {path.name: checksum(path) for path in going}, notes


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _same_bytes(new: Path, old: Path) -> bool:
    return old.is_file() and filecmp.cmp(new, old, shallow=False)
