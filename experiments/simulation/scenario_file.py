"""Scenario files: a what-if experiment as versioned TOML."""

import filecmp
import inspect
import os
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from wellworn.environments.errors import (
    DEFAULT_RUNS,
    InputError,
    known_names,
    one_of,
    resolve_rng,
    whole,
)
from wellworn.environments.files.export import write_network
from wellworn.environments.files.networks import read_network
from wellworn.environments.files.output import atomic
from wellworn.environments.files.spread_file import read_spread, spread_checksum, write_spread
from wellworn.environments.files.wording import as_key, read_in_words
from wellworn.environments.interventions import on_links, policies  # noqa: F401 (files name these)
from wellworn.environments.interventions.interventions import as_interventions, intervention_types
from wellworn.environments.network.generators import GENERATORS
from wellworn.environments.network.network import Network
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.experiments.simulation.ensemble import Ensemble, simulate
from wellworn.experiments.simulation.whatif import Scenarios, WhatIf, compare

FORMAT = 1
PATH_KEYS = ("file", "nodes")


@dataclass(frozen=True)
class Study:
    """A what-if experiment that can be saved as a scenario file, and run again.

    Attributes:
        network: A ``Network``, or where to get one: ``{"file": path}`` with any options of
            ``read_network``, or ``{"generator": name}`` with that generator's arguments.
        cascade: How the meme spreads.
        scenarios: Each scenario's name, and its intervention or list of interventions.
        runs: How many times to run each scenario.
        rng: The seed; by default any.
        spread_file: Where ``read_study`` found a learned spread.

    Example:
        >>> import wellworn as ww
        >>> chain = ww.Network.from_links([0, 1, 2, 3], [1, 2, 3, 4])
        >>> cascade = ww.Cascade(seeds=[0], probability=1.0)
        >>> study = ww.Study(chain, cascade, {"ban": ww.BlockUsers([3])}, runs=10, rng=1)
        >>> study.run().reach.mean().to_dict()
        {'baseline': 5.0, 'ban': 3.0}
    """

    network: Network | Mapping[str, Any]
    cascade: Cascade
    scenarios: Scenarios = field(default_factory=dict)
    runs: int = DEFAULT_RUNS
    rng: int | None = None
    spread_file: Path | None = field(default=None, kw_only=True, repr=False, compare=False)

    @property
    def files(self) -> list[Path]:
        """The files that the network, and a learned spread, are read from."""
        source = {} if isinstance(self.network, Network) else self.network
        files = [Path(source[key]) for key in PATH_KEYS if key in source]
        return [*files, self.spread_file] if self.spread_file else files

    def load_network(self) -> Network:
        """Read or generate the network. A generator's ``rng`` defaults to the study's."""
        if isinstance(self.network, Network):
            return self.network
        options = dict(self.network)
        with _at("network"):
            if "file" in options:
                return read_in_words(as_key, _call, read_network, options, options.pop("file"))
            if "generator" not in options:
                raise InputError("give a file or a generator")
            generator = GENERATORS[one_of("generator", options.pop("generator"), GENERATORS)]
            return _call(generator, {"rng": self.rng} | options)

    def run(self, threads: int | None = None, executor: Any = None) -> WhatIf | Ensemble:
        """Run the experiment.

        Args:
            threads: The most cores to use; by default all.
            executor: A Dask client or a ``concurrent.futures`` executor to run on instead.

        Returns:
            The result of ``compare`` or, if there are no scenarios, that of ``simulate``.
        """
        shared = {"runs": self.runs, "rng": self.rng, "threads": threads, "executor": executor}
        if self.scenarios:
            return compare(self.load_network(), self.cascade, self.scenarios, **shared)
        return simulate(self.load_network(), self.cascade, **shared)

    def to_dict(self) -> dict[str, Any]:
        """The cascade, scenarios and runs as plain values, every default spelt out."""
        scenarios = {
            name: [{"type": type(one).__name__, **one.to_dict()} for one in as_interventions(each)]
            for name, each in self.scenarios.items()
        }
        runs = whole("runs", self.runs, least=1)
        cascade = self.cascade.to_dict()
        if isinstance(self.cascade, LearnedCascade):
            cascade["spread"] = spread_checksum(self.cascade.spread)
            cascade["start"] = self.cascade.start.isoformat()
        return {"runs": runs, "cascade": cascade, "scenarios": scenarios}

    def save(self, path: str | os.PathLike[str], *, spread: Path | None = None) -> None:
        """Write the scenario file, which ``wellworn whatif`` and ``read_study`` read.

        A ``Network`` goes beside it, as ``NAME-network.parquet``. If another file has that name it
        is kept, and the network becomes ``NAME-network-2.parquet``, and so on. A learned spread
        goes there likewise, as ``NAME-spread.npz``, and holds its own network.

        Args:
            path: The scenario file. It is replaced if it exists.
            spread: The saved fit, beside it, whose ``cascade`` this is. It is named, not copied.
        """
        path, settings = Path(path), self.to_dict()
        seed = {} if self.rng is None else {"rng": resolve_rng(self.rng)}
        if path.exists() and any(file.exists() and file.samefile(path) for file in self.files):
            raise InputError(f"the network is read from {path}: save the study under another name")
        with atomic(path) as draft:
            source, learned = {}, getattr(self.cascade, "spread", None)
            if learned is not None:
                saved = spread or _save_beside(
                    partial(write_spread, learned), path, "spread", ".npz"
                )
                settings["cascade"]["spread"] = saved.name
            if isinstance(self.network, Network):
                if learned is None or self.network != learned.network:
                    write = partial(write_network, self.network)
                    source = {"file": _save_beside(write, path, "network", ".parquet").name}
            else:
                source = _with_paths(self.network, lambda file: os.path.relpath(file, path.parent))
            document = {
                "version": FORMAT,
                **seed,
                **({"network": source} if source else {}),
                **settings,
            }
            draft.write_text(_as_toml(document), "utf-8")


def _as_toml(document: dict[str, Any]) -> str:
    """With the scenarios in their order: ``tomli_w`` would put the short ones first."""
    scenarios = document["scenarios"]
    empty = {name: each for name, each in scenarios.items() if not each}
    rest = {key: value for key, value in document.items() if key != "scenarios"}
    parts = [tomli_w.dumps(rest | ({"scenarios": empty} if empty else {}))]
    for name, interventions in scenarios.items():
        for one in interventions:
            header, fields = tomli_w.dumps({"scenarios": {name: one}}).split("\n", 1)
            parts.append(f"[{header}]\n{fields}")
    return "\n".join(parts)


def _save_beside(write: Callable[[Path], None], scenario: Path, what: str, ending: str) -> Path:
    """Save a file under the first name that is free, or that holds the same file already."""
    with tempfile.TemporaryDirectory(dir=scenario.parent, prefix=".draft-") as folder:
        draft, number = Path(folder, what + ending), 1
        write(draft)
        file = scenario.with_name(f"{scenario.stem}-{what}{ending}")
        while file.exists(follow_symlinks=False):
            if file.is_file() and filecmp.cmp(draft, file, shallow=False):
                return file
            number += 1
            file = scenario.with_name(f"{scenario.stem}-{what}-{number}{ending}")
        return draft.rename(file)


def read_study(path: str | os.PathLike[str]) -> Study:
    """Read a scenario file. An error names the key that is at fault.

    Args:
        path: The TOML file. Paths in it are relative to its folder.

    Returns:
        The ``Study``. Its network is read or generated only when it is run.

    Example:
        >>> import wellworn as ww
        >>> source = {"generator": "erdos-renyi", "users": 50, "links": 100}
        >>> ww.Study(source, ww.Cascade(steps=20), runs=10, rng=1).save("study.toml")
        >>> study = ww.read_study("study.toml")
        >>> study.cascade.steps, study.load_network().n_users
        (20, 50)
    """
    path = Path(path)
    with _at(str(path)):
        try:
            document = tomllib.loads(path.read_text("utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"this is not TOML in UTF-8: {error}") from None
        if (version := document.pop("version", None)) != FORMAT:
            given = "it is missing" if version is None else f"not {version!r}"
            raise InputError(f"version must be {FORMAT} for this release of wellworn: {given}")
        known_names(
            "key",
            document,
            [key for key in inspect.signature(Study).parameters if key != "spread_file"],
        )
        source, settings, scenarios = (
            _table(key, document.get(key, {})) for key in ("network", "cascade", "scenarios")
        )
        network: Any = _with_paths(source, lambda file: str(path.parent / str(file)))
        spread_file = path.parent / str(settings["spread"]) if "spread" in settings else None
        with _at("cascade"):
            if spread_file:
                settings["spread"] = read_spread(spread_file).for_new_stories
                network = network or settings["spread"].network
            cascade = _call(LearnedCascade if spread_file else Cascade, settings)
        return Study(
            network,
            cascade,
            {name: _interventions(f"scenarios.{name}", each) for name, each in scenarios.items()},
            whole("runs", document.get("runs", Study.runs), least=1),
            resolve_rng(document["rng"]) if "rng" in document else None,
            spread_file=spread_file,
        )


def _interventions(key: str, given: Any) -> list[Any]:
    types, made = intervention_types(), []
    for index, entry in enumerate(given if isinstance(given, list) else [given]):
        with _at(f"{key}[{index}]"):
            options = _table("an intervention", entry)
            made.append(_call(types[one_of("type", options.pop("type", None), types)], options))
    return made


def _table(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{key} must be a table, not {value!r}")
    return value


def _with_paths(source: Mapping[str, Any], move: Callable[[Any], str]) -> dict[str, Any]:
    return {key: move(value) if key in PATH_KEYS else value for key, value in source.items()}


def _call(function: Callable[..., Any], options: dict[str, Any], *first: Any) -> Any:
    signature = inspect.signature(function)
    known_names("key", options, list(signature.parameters)[len(first) :])
    try:
        signature.bind(*first, **options)
    except TypeError as error:
        raise InputError(str(error).replace("argument", "key")) from None
    return function(*first, **options)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
