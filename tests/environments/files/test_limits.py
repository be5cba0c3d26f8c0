import gzip
import tracemalloc

import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import graphml, saved

import wellworn as ww

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (f"*Vertices {10**12}\n", "past the limit"),
        (f"%%MatrixMarket matrix coordinate real general\n{10**12} {10**12} 1\n", "past the limit"),
        (f"%%MatrixMarket matrix coordinate real general\n5 5 {10**12}\n", "past the limit"),
        (f'<!DOCTYPE graphml [<!ENTITY e0 "ha">{LAUGHS}]><graphml>&e12;</graphml>', "entities"),
        (f'<!DOCTYPE gexf [<!ENTITY e0 "ha">{LAUGHS}]><gexf>&e12;</gexf>', "entities"),
        (graphml("<a>" * 1000), "nested"),
        ("graph [" + " a [" * 5000, "malformed"),
        ('{"a":' * 100_000, "JSON"),
        ("1 " * 2**20, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_an_absurd_file_is_refused_before_memory_is_spent(tmp_path, content, complaint):
    path = saved(tmp_path, content)
    tracemalloc.start()
    try:
        with pytest.raises(ww.InputError, match=complaint):
            ww.read_network(path)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("start", "filling"), [(b"", b"1 2\n"), (b"<graphml>", b"    "), (b'{"a": "', b"aaaa")]
)
def test_a_decompression_bomb_is_refused(tmp_path, start, filling):
    ten_gigabytes = gzip.compress(start) + gzip.compress(filling * 2_500_000) * 1000
    with pytest.raises(ww.InputError, match="decompression bomb"):
        ww.read_network(saved(tmp_path, ten_gigabytes))


def test_a_parquet_file_that_spells_out_to_gigabytes_is_refused(tmp_path):
    codes = pa.DictionaryArray.from_arrays(pa.repeat(0, 100_000), ["x" * 100_000])
    table = pa.table({"source": codes, "target": codes})
    parquet.write_table(table, tmp_path / "bomb.parquet", store_schema=False)
    with pytest.raises(ww.InputError, match="past the limit"):
        ww.read_network(tmp_path / "bomb.parquet")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = saved(tmp_path, "1 2\n")
    with path.open("rb+") as file:
        file.truncate(3 * 10**9)  # sparse: it takes no room
    with pytest.raises(ww.InputError, match="past the limit of 2,000,000,000 bytes"):
        ww.read_network(path)


@pytest.mark.parametrize("cut", [4, 500])
def test_a_truncated_gzip_is_not_a_shorter_network(tmp_path, cut):
    packed = gzip.compress("".join(f"{n} {n * n}\n" for n in range(9000)).encode())
    with pytest.raises(ww.InputError, match="truncated"):
        ww.read_network(saved(tmp_path, packed[:-cut]))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ww.InputError, match=r"absent\.txt: no such file"):
        ww.read_network(tmp_path / "absent.txt")
