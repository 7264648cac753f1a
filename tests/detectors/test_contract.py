"""What holds for every registered detector, and for other libraries' under our contract."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gadengine import InputError, detect, make_detector
from gadengine.detectors.registry import DETECTORS
from gadengine.graph import TEST
from gadengine.graph.splits import stratified_split
from gadengine.options import options_of

SHORT = {
    "arise": {"epochs": 20, "rounds": 16},
    "amnet": {"epochs": 60},
    "trees": {"boosting_rounds": 8},
    "sklearn.ensemble:IsolationForest": {"n_estimators": 50},
    "pygod.detector:DOMINANT": {"epoch": 5},
}
registered = pytest.mark.parametrize("name", DETECTORS)


@pytest.fixture(scope="module", params=list(dict.fromkeys([*DETECTORS, *SHORT])))
def make(request):
    if request.param.startswith("pygod"):
        pytest.importorskip("pygod")
    return lambda: make_detector(request.param, **SHORT.get(request.param, {}))


@pytest.fixture(scope="module")
def graph(planted):
    return replace(planted, split=stratified_split(planted.labels, 0))


@pytest.fixture(scope="module")
def fitted(make, graph):
    return make().fit(graph)


def test_fit_gives_the_detector_back_with_its_settings_unchanged(make, graph):
    detector = make()
    settings = detector.settings
    assert detector.fit(graph) is detector
    assert detector.settings == settings


def test_it_gives_what_it_declares(fitted, graph):
    found = fitted.examine(graph)
    assert (found.has_alpha, "groups" in found.tables) == (fitted.gives.alpha, fitted.gives.groups)
    assert np.array_equal(found.score(), fitted.score(graph))


def test_the_same_seed_gives_the_same_scores_alone_and_in_a_run(make, fitted, graph):
    run = detect(graph, [make()])
    assert np.array_equal(run.score(fitted.name), fitted.score(graph))


def test_held_out_labels_change_no_score(make, fitted, graph):
    flipped = replace(graph, labels=np.where(graph.split == TEST, 1 - graph.labels, graph.labels))
    assert np.array_equal(make().fit(flipped).score(flipped), fitted.score(graph))


def test_it_needs_the_labels_that_it_declares_and_no_others(make, fitted, graph):
    blind = graph.without_truth()
    if fitted.needs.labels:
        assert "did not run: it needs" in detect(blind, [make()]).notes[0]
    else:
        assert np.array_equal(make().fit(blind).score(blind), fitted.score(graph))


def test_it_scores_another_graph_about_as_well_and_is_not_changed_by_it(
    fitted, graph, planted_twin
):
    other = replace(planted_twin, split=stratified_split(planted_twin.labels, 0))
    before = fitted.score(graph)
    there = roc_auc_score(other.labels, fitted.score(other))
    assert there > max(roc_auc_score(graph.labels, before) - 0.15, 0.55)
    assert np.array_equal(fitted.score(graph), before)


def test_a_column_that_it_was_fitted_with_is_asked_for_by_name(fitted, graph):
    lacking = replace(graph, attributes=graph.attributes.drop(columns="x3"))
    if hasattr(fitted, "encoders_"):
        with pytest.raises(InputError, match="'x3', which this graph lacks"):
            fitted.score(lacking)
    else:
        assert roc_auc_score(graph.labels, fitted.score(lacking)) > 0.55


def test_what_learns_anything_asks_to_be_fitted_first(make, fitted, graph):
    if hasattr(fitted, "encoders_"):
        with pytest.raises(InputError, match="before it scores"):
            make().score(graph)
    else:
        assert np.array_equal(make().score(graph), fitted.score(graph))


def test_progress_rises_from_0_to_1(make, graph):
    detector, shares = make(), []
    detect(graph, [detector], progress=lambda name, share: shares.append((name, share)))
    shares = [share for name, share in shares if name == detector.name]
    assert (shares[0], shares[-1]) == (0, 1)
    assert shares == sorted(shares)


@registered
def test_every_setting_has_help_and_refuses_nonsense(name):
    detector = make_detector(name)
    assert detector.name == name
    for setting, option in options_of(detector).items():
        assert option.help.endswith(".")
        with pytest.raises(InputError, match=f"{name}.{setting} takes"):
            make_detector(name, **{setting: "nonsense"})
