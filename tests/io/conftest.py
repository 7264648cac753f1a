import pytest

from gadengine.io import ReadOptions, Upload, read_graph


@pytest.fixture(scope="session")
def read():
    """Read edges, nodes and labels given as text or bytes."""

    def upload(name, content):
        if content is None or isinstance(content, Upload):
            return content
        return Upload(name, content.encode() if isinstance(content, str) else content)

    def read(edges, nodes=None, labels=None, **options):
        files = upload("edges.csv", edges), upload("nodes.csv", nodes), upload("labels.csv", labels)
        return read_graph(*files, ReadOptions(**options))

    return read


@pytest.fixture(scope="session")
def pairs():
    """A graph's edge rows as pairs of ids."""
    return lambda graph: [
        (graph.ids[u], graph.ids[v]) for u, v in zip(*graph.endpoints, strict=True)
    ]


@pytest.fixture(scope="session")
def notes():
    return lambda graph: " ".join(graph.import_report.notes)


@pytest.fixture(scope="session")
def by_id():
    return lambda graph, values: dict(zip(graph.ids, list(values), strict=True))
