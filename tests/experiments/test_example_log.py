import pytest

from wellworn.experiments.demo_log import FirstLook, planted_and_found
from wellworn.experiments.example_log import planted_log


@pytest.mark.parametrize("rng", [2, 3])
def test_what_is_planted_is_found(rng):
    planted = planted_log(rng)
    found = FirstLook(planted.events, rng)
    assert set(found.accounts.accounts.index[:4]) == set(planted.superspreaders)
    assert sorted(found.coordination.groups.index) == planted.ring
    camps = found.accounts.accounts.camp.reindex(planted.camps.index).dropna()
    assert abs(camps.astype(int).corr(planted.camps)) > 0.95


def test_the_check_counts_misses_and_false_alarms():
    planted = planted_log(1)
    found = FirstLook(planted.events, 1)
    camps = found.accounts.accounts.camp.dropna().astype(int).head(200)
    camps.iloc[:50] = 1 - camps.iloc[:50]
    stars, ring = [*planted.superspreaders[:3], "nobody"], planted.ring[:4]
    other = planted._replace(superspreaders=stars, camps=camps, ring=ring)
    said = " ".join(planted_and_found(other, found))
    assert "3 of the 4 planted" in said and "with 75% of" in said
    assert "4 of its 4 accounts are flagged, and 2 others" in said
