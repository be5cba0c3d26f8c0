import networkx as nx
import pytest

import wellworn as ww
from wellworn.environments.files import xml_graphs
from wellworn.environments.files.formats import gexf, graphml

KEYS = '<key id="w" for="edge" attr.name="weight"><default>1</default></key>'
PLAIN = '<edge id="{0}" source="a{0}" target="b"><data key="w">{0}</data></edge>'
ODD = [
    '<edge source="a&amp;{0}" target="é"/>',
    '<edge source="a{0}" target="b" directed="false"/>',
    '<!-- <edge source="no" target="no{0}"/> -->',
    '<edge source="a{0}" target="b"><![CDATA[<edge source="n" target="o"/>]]></edge>',
    "<edge source='a{0} id=\"x\"' target='b'/>",
    '<edge source="a\t{0}" target="b"><graph><node id="in{0}"/></graph></edge>',
    '<edge source="a{0}" target="b"><graph><edge source="c" target="d"></edge></graph></edge>',
]


def both_ways(read, path, monkeypatch):
    """The rows, checked to be the same one at a time, and how many were cut out at once."""
    cut, extend = [], xml_graphs.Records.extend
    monkeypatch.setattr(
        xml_graphs.Records, "extend", lambda *given: cut.append(len(given[1])) or extend(*given)
    )

    def rows():
        table = read(path)
        columns = {name: table.column(name).to_pylist() for name in table.names}
        return columns, list(table.lines), table.directed.tolist(), table.users.n_rows

    quick = rows()
    monkeypatch.setattr(xml_graphs.XmlGraph, "_take_alike", lambda *_: 0)
    assert quick == rows()
    return sum(cut)


@pytest.mark.parametrize("between", ["", "\r\n  "])
@pytest.mark.parametrize("odd", ODD)
@pytest.mark.parametrize("odd_first", [False, True])
def test_odd_edges_are_read_as_they_would_be_alone(tmp_path, monkeypatch, odd, odd_first, between):
    forms = [odd] * 3 * odd_first + [PLAIN] * 4 + [odd] * 3 + [PLAIN] * 2
    edges = between.join(form.format(at) for at, form in enumerate(forms))
    path = tmp_path / "odd.graphml"
    path.write_bytes(f"<graphml>{KEYS}<graph>{edges}</graph></graphml>".encode())
    assert both_ways(graphml.read, path, monkeypatch) == 3 or odd_first


@pytest.mark.parametrize(("write", "module"), [(nx.write_graphml, graphml), (nx.write_gexf, gexf)])
def test_nearly_all_that_networkx_writes_is_cut_out_at_once(tmp_path, monkeypatch, write, module):
    nx.set_edge_attributes(graph := nx.karate_club_graph(), "old", "kind")
    write(graph, path := tmp_path / "club")
    assert both_ways(module.read, path, monkeypatch) >= 78 - 2  # but the first and the last


def test_a_bad_weight_among_many_edges_is_found_on_its_line(tmp_path):
    edges = "\n".join(PLAIN.format(weight) for weight in [1, 2, 3, "heavy", 5, 6])
    (path := tmp_path / "bad.graphml").write_text(
        f"<graphml>{KEYS}<graph>\n{edges}</graph></graphml>"
    )
    with pytest.raises(ww.InputError, match="line 5: 'heavy'"):
        ww.read_network(path)
