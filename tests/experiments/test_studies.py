import pytest

from gadengine import InputError, detect, run_studies
from gadengine.experiments import studies
from gadengine.experiments.studies import STUDIES, best_alphas


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    make = studies.make_detector
    short = {"arise": {"epochs": 4, "rounds": 4}, "amnet": {"epochs": 5}}
    monkeypatch.setattr(
        studies,
        "make_detector",
        lambda name, **settings: make(name, **short.get(name, {}) | settings),
    )


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_measures_each_variant_on_a_graph_without_labels(communities, name):
    results = run_studies(communities, [name], seeds=2)
    assert all(results["variant"].str.startswith(label).any() for label in STUDIES[name].variants)
    assert results["mean"].between(0, 1).all()
    assert results["spread"].max() > 0
    assert set(results["measured_on"]) == {"planted anomalies"}
    assert communities.labels is None


def test_a_study_reports_what_detect_gives_and_marks_a_picked_alpha(planted):
    results = run_studies(planted, ["alpha"], seeds=1)
    point = results.query("variant == 'Rings' and x == 0.3 and metric == 'auc'")["mean"].item()
    assert point == detect(planted, ["rings"]).evaluate(0.3).metrics.loc["rings", "auc"]
    assert all("looking at the labels" in sentence for sentence in best_alphas(results))


def test_an_unknown_study_lists_the_others(planted):
    with pytest.raises(InputError, match="amnet-ablation"):
        run_studies(planted, ["nope"])
