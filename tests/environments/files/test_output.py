import numpy as np
import pandas as pd
import pytest

from wellworn.environments.files import output

TIMES = pd.to_datetime(
    ["2010-01-01", "1969-05-06 07:08:09", None, "2010-01-01 00:00:00.25"], format="ISO8601"
)
COLUMNS = {
    "whole": [1, -(2**63), 0, 2**63 - 1],
    "some whole": pd.array([1, None, 3, 4], "Int64"),
    "fraction": [1.0, np.nan, -np.inf, 1 / 3],
    "flag": [True, False, True, True],
    "some flags": pd.array([True, None, False, True]),
    'text, "quoted"': ["a,b", 'say "é"', None, "two\rlines\n"],
    "mixed": [1, "=1+1", None, ("a", 2)],
    "kind": pd.Categorical(["x", None, "-y", "x"]),
    "time": TIMES.tz_localize("UTC"),
    "local time": TIMES.tz_localize("Asia/Tokyo"),
    "age": pd.to_timedelta(["0s", "49h", None, "1.500001s"]).as_unit("us"),
    "lag": pd.to_timedelta(["-1s", "49h", None, "1s"]),
    "nothing": [None] * 4,
}


@pytest.mark.parametrize("names", [*([name] for name in COLUMNS), list(COLUMNS)], ids=str)
@pytest.mark.parametrize("rows", [0, 4])
def test_a_table_is_written_as_pandas_writes_it(tmp_path, names, rows):
    table = pd.DataFrame(COLUMNS)[names][:rows]
    output.write_csv(table, path := tmp_path / "table.csv")
    expected = output.inert(table).to_csv(index=False, lineterminator="\r\n")
    assert path.read_bytes().decode() == expected


def test_floats_of_every_size_are_read_back_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_ROWS_AT_ONCE", 100)
    table = pd.DataFrame({"x": np.pi * 10.0 ** np.arange(-300, 300), "whole": 2.0})
    output.write_csv(table, path := tmp_path / "table.csv")
    assert np.array_equal(np.loadtxt(path, delimiter=",", skiprows=1), table)
