"""How far apart two distributions of a measure are: the paper's Fig. 6 and Table 1.

A *sample* is a table of pairs, a plain array of values, or the rows that ``mesa.batch_run``
returns for a ``SocialModel`` that walks hashtags (as they come, or in a DataFrame).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from wellworn.agents.rules.overlap import MEASURES
from wellworn.environments.errors import InputError, one_of


def pair_values(sample: Any, measure: str = "jaccard") -> pd.DataFrame:
    """Each pair's ``value`` of one measure, NaN included, and its ``group`` as a number."""
    one_of("measure", measure, MEASURES)
    if not _is_table(sample):
        return pd.DataFrame({"value": _numbers(sample, measure), "group": 0})
    sample = pd.DataFrame(sample)
    if f"pair_{measure}" in sample:
        return _values_of_runs(sample, measure)
    if measure not in sample:
        raise InputError(f"a table of pairs needs the column {measure}, not {list(sample.columns)}")
    group = pd.factorize(sample["group"], use_na_sentinel=False)[0] if "group" in sample else 0
    return pd.DataFrame({"value": _numbers(sample[measure], measure), "group": group})


def _is_table(sample: Any) -> bool:
    is_rows = isinstance(sample, list | tuple) and sample and isinstance(sample[0], Mapping)
    return bool(is_rows) or isinstance(sample, pd.DataFrame)


def _values_of_runs(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    rows = rows if "RunId" in rows else rows.assign(RunId=0)
    # With agent reporters, batch_run repeats a run's last row for every agent.
    last = rows.dropna(subset=f"pair_{measure}").drop_duplicates("RunId", keep="last")
    if unfinished := rows.RunId.nunique() - len(last):
        raise InputError(
            f"{unfinished:,} of the runs report no pairs: they walk no hashtags, or were cut off "
            "by batch_run's max_steps"
        )
    columns = [f"pair_{measure}", "pair_group"]
    pairs = last[["RunId", *columns]].explode(columns).dropna(subset="pair_group")
    group = pairs.groupby(["RunId", "pair_group"]).ngroup().to_numpy()
    return pd.DataFrame({"value": _numbers(pairs[columns[0]], measure), "group": group})


def _numbers(values: Any, measure: str) -> np.ndarray:
    try:
        numbers = np.asarray(values, dtype=float).ravel()
    except (TypeError, ValueError):
        raise InputError(
            f"values of {measure} must be numbers, a table of pairs or the rows of batch_run"
        ) from None
    if np.isinf(numbers).any():
        raise InputError(f"values of {measure} must be finite")
    return numbers


def _defined(sample: Any, measure: str) -> np.ndarray:
    one_of("measure", measure, MEASURES)
    values = _numbers(pair_values(sample, measure).value if _is_table(sample) else sample, measure)
    return values[~np.isnan(values)]


def shared_bins(*samples: Any, measure: str = "jaccard") -> np.ndarray:
    """The edges of Sturges' bins for the pooled samples."""
    pooled = np.concatenate([_defined(sample, measure) for sample in samples])
    return np.histogram_bin_edges(pooled, "sturges")


def jensen_shannon(first: Any, second: Any, measure: str = "jaccard") -> float:
    """The Jensen–Shannon divergence (not its root) in nats, from 0 to ln 2, on shared bins."""
    samples = _defined(first, measure), _defined(second, measure)
    if not all(map(len, samples)):
        return np.nan
    edges = shared_bins(*samples)
    shares = np.array([np.histogram(values, edges)[0] / len(values) for values in samples])
    return float(rel_entr(shares, shares.mean(axis=0)).sum() / 2)


def kolmogorov_smirnov(first: Any, second: Any, measure: str = "jaccard") -> tuple[float, float]:
    """The two-sample KS statistic and its p-value."""
    from scipy.stats import ks_2samp, kstwo

    samples = _defined(first, measure), _defined(second, measure)
    if not all(map(len, samples)):
        return np.nan, np.nan
    test = ks_2samp(*samples)
    if not _is_table(first) and not _is_table(second):
        return float(test.statistic), float(test.pvalue)
    one, other = _independent_values(first, measure), _independent_values(second, measure)
    size = max(round(one * other / (one + other)), 1)
    return float(test.statistic), float(kstwo.sf(test.statistic, size))


def _widest_gap(first: np.ndarray, second: np.ndarray) -> float:
    """The KS statistic alone: its exact p-value would take many times as long."""
    if not len(second):
        return np.nan
    pooled = np.r_[first, second]
    one, other = (
        np.sort(each).searchsorted(pooled, "right") / len(each) for each in (first, second)
    )
    return float(abs(one - other).max())


def _independent_values(sample: Any, measure: str) -> int:
    """How many independent values a sample is worth.

    Pairs that share a hashtag rise and fall together, so a group counts for as many pairs as can
    be formed with no hashtag used twice. The mean over all pairs varies no more than theirs.
    """
    values = pair_values(sample, measure)
    if not _is_table(sample):
        return int(values.value.count())
    if isinstance(sample, pd.DataFrame) and {"first", "second"} <= set(sample):
        ends = pd.concat([sample["first"], sample["second"]])
        defined = np.tile(values.value.notna(), 2)
        hashtags = ends[defined].groupby(np.tile(values.group, 2)[defined]).nunique()
    else:  # h hashtags make h (h - 1) / 2 pairs
        hashtags = (1 + np.sqrt(1 + 8 * values.groupby("group").value.count())) / 2
    return max(int((hashtags // 2).sum()), 1)


def histogram(sample: Any, edges: np.ndarray, measure: str = "jaccard") -> pd.DataFrame:
    """Each bin's ``low`` and ``high`` edge, its ``share`` of the pairs, and that share's ``error``.

    The error is the standard error over groups, so NaN for a single group.
    """
    values = pair_values(sample, measure).dropna()
    by_group = pd.DataFrame(
        [np.histogram(part, edges)[0] / len(part) for _, part in values.groupby("group").value],
        columns=range(len(edges) - 1),
    )
    share = np.histogram(values.value, edges)[0] / (len(values) or np.nan)
    return pd.DataFrame(
        {"low": edges[:-1], "high": edges[1:], "share": share, "error": by_group.sem()}
    )


def compare_distributions(sample: Any, reference: Any, measure: str = "jaccard") -> pd.Series:
    """Compare one measure's values in ``sample``, such as a model's, with those in ``reference``.

    Args:
        sample: A table of pairs, an array of independent values, or the rows that
            ``mesa.batch_run`` returns for a ``SocialModel`` that walks hashtags.
        reference: The same, such as ``hashtag_pairs`` of a log.
        measure: ``"jaccard"`` or ``"similarity"``.

    Returns:
        The sample's ``mean``, and its ``ks`` (with ``ks_p_value``) and ``jsd`` from the reference,
        all over the pooled pairs. ``mean_error``, ``ks_error`` and ``jsd_error`` are the standard
        errors of each over the sample's groups, and NaN for a single group. ``pairs`` counts the
        values used, and ``undefined`` those left out as NaN. The p-value allows for pairs that
        share a hashtag.

    Example:
        >>> import wellworn as ww
        >>> found = ww.compare_distributions([0.1, 0.2, 0.3, 0.4], [0.3, 0.4, 0.5, 0.6])
        >>> float(found.ks)
        0.5

    References:
        *Identifying preferred routes of sharing information on social networks*, Fig. 6 and
        Table 1.
    """
    values, target = pair_values(sample, measure), _defined(reference, measure)
    defined = values.dropna()

    def distances(part: pd.Series) -> dict[str, float]:
        ks = _widest_gap(part.to_numpy(), target)
        return {"mean": part.mean(), "ks": ks, "jsd": jensen_shannon(part, target)}

    by_group = pd.DataFrame(
        [distances(part) for _, part in defined.groupby("group").value],
        columns=["mean", "ks", "jsd"],
    )
    ks, p_value = kolmogorov_smirnov(sample, reference, measure)
    jsd = jensen_shannon(defined.value, target)
    pooled = {"mean": defined.value.mean(), "ks": ks, "ks_p_value": p_value, "jsd": jsd}
    counts = {"pairs": len(defined), "undefined": len(values) - len(defined)}
    errors = by_group.sem().add_suffix("_error").to_dict()
    return pd.Series(pooled | errors | counts | {"groups": len(by_group)}, name=measure)
