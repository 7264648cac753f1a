import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import gadengine
from gadengine.cli import main
from gadengine.options import ReadOptions, RunOptions, flag, options_of

ROOT = Path(__file__).parents[2]
PAYMENTS, ACCOUNTS, LABELS = (
    ROOT / f"assets/synthetic_{part}.csv" for part in ("payments", "accounts", "labels")
)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return run


def test_detect_writes_the_contracts_files(command):
    said = command(
        "detect",
        PAYMENTS,
        "--nodes",
        ACCOUNTS,
        "--labels",
        LABELS,
        "--detectors",
        "arise,amnet",
        "--set",
        "arise.epochs=2",
        "--set",
        "arise.rounds=2",
        "--alpha",
        0.5,
        "--seed",
        3,
        "--out",
        "run",
    )
    assert "held-out nodes" in said
    scores, groups, members = (
        pd.read_csv(f"run/{name}.csv") for name in ("scores", "substructures", "members")
    )
    assert list(scores) == ["node", "rank", "score", "arise", "amnet"]
    assert scores["score"].is_monotonic_decreasing
    assert list(groups)[:5] == ["substructure", "detector", "rank", "score", "size"]
    assert (
        members.groupby("substructure").size().to_dict()
        == groups.set_index("substructure")["size"].to_dict()
    )
    manifest = json.loads(Path("run/run.json").read_text())
    assert (manifest["seed"], manifest["settings"]["alpha"], set(manifest["seconds"])) == (
        3,
        0.5,
        {"arise", "amnet"},
    )
    assert manifest["settings"]["detectors"]["arise"]["epochs"] == 2
    assert set(manifest["input_digests"]) == {"graph", "nodes", "labels"}
    assert manifest["version"] == gadengine.__version__


def test_a_saved_run_is_listed_reported_exported_and_deleted(command):
    run_id = command("detect", PAYMENTS).split()[-1]
    assert run_id in command("runs")
    for _ in range(2):
        command("report", run_id, "--out", "report.html")
    command("export", run_id, "--group", 1, "--out", "group.gexf")
    command("export", run_id, "--out", "scores.parquet")
    assert (
        len(pd.read_parquet("scores.parquet"))
        == json.loads(command("inspect", PAYMENTS, "--json"))["nodes"]
    )
    Path("mine.html").write_text("mine")
    assert "exists already" in command("report", run_id, "--out", "mine.html", status=2)
    assert Path("mine.html").read_text() == "mine"
    assert "No runs" in command("runs", "--delete", run_id)


def test_inject_then_study(command):
    command(
        "inject",
        PAYMENTS,
        "--nodes",
        ACCOUNTS,
        "--rings",
        3,
        "--ring-size",
        9,
        "--attribute-anomalies",
        20,
        "--out",
        "planted.mat",
    )
    graph = gadengine.read_graph("planted.mat")
    assert (graph.labels.sum(), graph.planted_rings.max()) == (47, 3)
    assert "never changed" in command("inject", "planted.mat", "--out", "planted.mat", status=2)
    assert "Weighted" in command(
        "study", "planted.mat", "--studies", "fusion", "--seeds", 1, "--out", "study.csv",
        "--detectors", "sklearn.ensemble:IsolationForest", "--set", "arise.epochs=3",
        "--rows", "rows.csv"
    )  # fmt: skip
    table, rows = pd.read_csv("study.csv"), pd.read_csv("rows.csv").set_index("detector")
    assert table["variant"][::2].tolist() == ["Max", "Sum", "Weighted", "IsolationForest"]
    assert rows.loc["fusion: Weighted", "settings"] == '{"epochs": 3}'
    assert rows.loc["fusion: Max", "auc"] == table["mean"][0]


def test_files_as_a_spreadsheet_saves_them_give_the_clean_files_scores(command):
    for path in (PAYMENTS, ACCOUNTS, LABELS):
        table = pd.read_csv(path).rename(columns=str.upper)
        text = (
            "Export\n\n"
            + table.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
            + "\r\n"
        )
        Path(path.name).write_bytes(text.encode("utf-16"))
    for out, files in (
        ("clean", (PAYMENTS, ACCOUNTS, LABELS)),
        ("saved", (PAYMENTS.name, ACCOUNTS.name, LABELS.name)),
    ):
        command("detect", files[0], "--nodes", files[1], "--labels", files[2], "--out", out)
    pd.testing.assert_frame_equal(pd.read_csv("clean/scores.csv"), pd.read_csv("saved/scores.csv"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["detect", "missing.csv"], "missing.csv cannot be opened"),
        (["detect", PAYMENTS, "--detectors", "nope"], "no detector 'nope'"),
        (["detect", PAYMENTS, "--set", "rings.flows=perhaps"], "takes true or false"),
        (["detect", PAYMENTS, "--set", "rings.nope=1"], "no setting 'nope'"),
        (["detect", PAYMENTS, "--alpha", "much"], "alpha takes a number from 0 up to 1"),
        (["detect", PAYMENTS, "--out", PAYMENTS], "is a file"),
        (["report", "nowhere", "--out", "r.html"], "neither a folder nor a saved run"),
        (["dashboard", "."], "holds no run.json"),
        (["inspect", "public:nope"], "no data set"),
    ],
)
def test_bad_input_exits_2_with_one_line(command, arguments, words):
    message = command(*arguments, status=2)
    assert words in message
    assert message.count("\n") == 1


def test_several_files_and_bad_input_that_leaves_the_earlier_run_whole(command):
    Path("a.csv").write_text("id,from,to,kind,state\np,a,b,x,ok\nq,b,c,y,void\n")
    Path("b.csv").write_text("id,from,to,kind,state\nq,b,c,y,void\nr,c,d,y,ok\n")
    facts = json.loads(command("inspect", "a.csv", "b.csv", "--json"))
    assert (facts["nodes"], facts["edges"], facts["rows"], facts["relations"]) == (
        4,
        3,
        3,
        ["x", "y"],
    )
    command(
        "detect", "a.csv", "b.csv", "--leave-out", "state=void", "--link-by", "", "--out", "run"
    )
    Path("b.csv").write_text("<html>")
    assert "web page" in command("detect", "a.csv", "b.csv", "--out", "run", status=2)
    assert gadengine.load_run("run").graph.events["id"].tolist() == ["p", "r"]


def test_weak_leads_are_called_so(command):
    rows = pd.read_csv(PAYMENTS)
    bad = pd.read_csv(LABELS).query("is_fraud == 1")["account"]
    rows[~rows["sender"].isin(bad) & ~rows["receiver"].isin(bad)].to_csv("honest.csv", index=False)
    said = command("detect", "honest.csv", "--nodes", ACCOUNTS, "--out", "run")
    assert (
        said.count(", a weak lead)")
        == pd.read_csv("run/substructures.csv")["lead"][:3].eq("weak").sum()
        > 0
    )


def test_own_detectors_and_second_settings_are_named_on_the_command_line(command, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_own.py").write_text(
        "import dataclasses, gadengine\n@dataclasses.dataclass\nclass Busy(gadengine.Detector):\n"
        "    power: float\n    def score(self, graph): return graph.degree ** self.power"
    )
    detectors = "rings,rings,my_own:Busy,sklearn.ensemble:IsolationForest"
    settings = "--set", "rings_2.flows=false", "--set", "IsolationForest.n_estimators=7"
    arguments = "detect", PAYMENTS, "--detectors", detectors, *settings, "--set"
    assert "takes a number" in command(*arguments, "Busy.power=half", status=2)
    command(*arguments, "Busy.power=0.5", "--out", "run")
    chosen = json.loads(Path("run/run.json").read_text())["settings"]["detectors"]
    assert list(chosen) == ["rings", "rings_2", "Busy", "IsolationForest"]
    assert (chosen["rings"]["flows"], chosen["rings_2"]["flows"]) == (True, False)
    assert chosen["IsolationForest"]["n_estimators"] == 7


@pytest.mark.parametrize(
    ("name", "declared"),
    [("detect", ReadOptions), ("detect", RunOptions), ("inject", gadengine.Injection)],
)
def test_help_shows_every_declared_option(name, declared, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit):
        main([name, "--help"])
    shown = capsys.readouterr().out
    for option in options_of(declared).values():
        assert flag(option.name) in shown and option.help in shown


def test_version_detectors_and_sample(command, capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"gadengine {gadengine.__version__}\n"
    assert "Needs 5 anomalous and 5 normal labels" in command("detectors", "amnet")
    command("sample", "data")
    assert Path("data", LABELS.name).read_bytes() == LABELS.read_bytes()


def test_the_wheel_holds_the_dashboard_and_its_sample(tmp_path):
    source = shutil.copytree(
        ROOT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".venv", ".git", "build", "*cache*", "*.egg-info"),
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source],
        check=True,
        capture_output=True,
    )
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))
    for folder, inside in (
        ("gadengine", ""),
        ("dashboard", "gadengine/"),
        ("assets", "gadengine/"),
    ):
        wanted = {
            inside + path.relative_to(source).as_posix()
            for path in (source / folder).rglob("*")
            if path.is_file()
        }
        assert wanted <= set(wheel.namelist())
    wheel.extractall(site := tmp_path / "site")
    installed = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    script = "import gadengine; print(gadengine.__file__, len(gadengine.sample_graph()))"
    said = subprocess.check_output([sys.executable, "-c", script], text=True, **installed)
    assert said.startswith(str(site)) and said.endswith(" 2500\n")


def test_a_planted_cycle_keeps_its_amounts_and_times_in_a_mat_file(command):
    recipe = "--rings", 0, "--cycles", 1, "--repeats", 3, "--split", 2
    command("inject", PAYMENTS, *recipe, "--out", "cycle.mat")
    run = gadengine.detect("cycle.mat", ["rings"])
    planted = set(run.graph.ids[run.graph.labels == 1])
    cycles = run.substructures().query("kind == 'cycle' and lead == 'strong'")["substructure"]
    assert len(run.graph.events) == 20_909 + 30 and run.graph.dated
    assert planted in [set(run.members_of(number)) for number in cycles]
