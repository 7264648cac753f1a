"""Which changes to a user's code make a bench's earlier rows stale."""

import statistics
import sys
from dataclasses import dataclass

import cloudpickle
import pytest

import gadengine
from gadengine.experiments.bench.contenders import contenders_of

CELL = """
import gadengine, numpy as np
SCALE = 2

class Config: pass
config = Config()
config.shift = 0

def twice(values):
    return SCALE * values - config.shift

class Mine(gadengine.Detector):
    power = 1

    def __init__(self, kinds={"a", "b"}):
        self.noise = np.random.random()

    def score(self, graph):
        import helper
        return helper.flip(twice(graph.degree)) ** self.power + 1

degree = unused = 3
"""
FILES = {
    "mine.py": CELL,
    "helper.py": "from tools.signs import flip",
    "tools/signs.py": "def flip(values): return values",
    "notes.py": "other = 1",
}


@pytest.fixture
def identity(tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    monkeypatch.syspath_prepend(tmp_path)

    def after(old, new, in_a_notebook):
        for name, source in FILES.items():
            (tmp_path / name).write_text(source.replace(old, new))
        if not in_a_notebook:
            found = contenders_of("mine:Mine")[0].identity
            del sys.modules["mine"]
            return found
        exec(CELL.replace(old, new), cell := {"__name__": "__main__"})
        before = contenders_of(cell["Mine"])[0].identity
        cloudpickle.dumps(cell["Mine"]())
        assert contenders_of(cell["Mine"])[0].identity == before
        return before

    return after


@pytest.mark.parametrize("in_a_notebook", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ 1", "- 1"),
        ("+ 1", "+ 1.5"),
        ("SCALE = 2", "SCALE = 1"),
        ("shift = 0", "shift = 5"),
        ("power = 1", "power = 2"),
        ("SCALE * values", "SCALE / values"),
        (": return values", ": return -values"),
    ],
)
def test_a_change_to_what_it_runs_counts(identity, old, new, in_a_notebook):
    first, again = (identity("", "", in_a_notebook) for _ in range(2))
    assert first == again != identity(old, new, in_a_notebook)


def test_a_change_beside_it_does_not(identity):
    assert identity("", "", False) == identity("other = 1", "other = 2", False)
    assert identity("", "", True) == identity("unused = 3", "unused = 4", True)
    assert identity("", "", True) == identity("SCALE = 2", "\n\nSCALE = 2", True)


@dataclass
class Applies(gadengine.Detector):
    first: object = None
    second: object = None
    third: object = None


def test_settings_that_name_other_things_of_one_module_differ():
    mean, median = statistics.mean, statistics.median
    settings = [(mean,), (median,), (int,), (float,), (lambda x: x,), (lambda x: -x,)]
    settings += [(mean, median, mean), (mean, median, median)]
    contenders = contenders_of([Applies(*own) for own in settings])
    assert len({own.identity for own in contenders}) == len(settings)
