import re
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

import gadengine
from benchmarks.browser import (
    Server,
    button,
    case_name,
    click_row,
    decide,
    node_point,
    settle,
    start,
    upload,
)

pytestmark = pytest.mark.browser
ASSETS = Path(__file__).parents[2] / "assets"
PAYMENTS, ACCOUNTS, LABELS = (
    ASSETS / f"synthetic_{part}.csv" for part in ("payments", "accounts", "labels")
)


def go(page, name):
    page.get_by_role("link", name=name).click()
    settle(page)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def press(page, name):
    button(page, name).click()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def analyse(page, *files):
    upload(page, *files)
    start(page, "Run")


def download(page, button):
    with page.expect_download() as pending:
        page.get_by_role("button", name=button, exact=True).click()
    return pending.value.path()


def drawing(page, expression):
    return page.locator(".canvas[data-subject]").evaluate(f"({{ view }}) => {expression}")


def chart_point(page, chart, place):
    mark = page.locator(f"[class*=st-key-{chart}] .point").nth(place)
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_chart(page, chart, place):
    page.mouse.move(*(point := chart_point(page, chart, place)))
    page.locator(".hovertext").wait_for()
    hovered = page.locator(".hovertext tspan").first.text_content()
    settle(page)
    page.mouse.click(*point, delay=60)
    return hovered


def test_inside_arise_follows_alpha_and_leads_to_its_regions_and_nodes(server, visit):
    page = visit(server.url)
    go(page, "Inside ARISE")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    boundary = page.locator("[class*=st-key-plane] .shapelayer path").first
    before = boundary.get_attribute("d")
    page.get_by_role("slider").press("Home")
    expect(boundary).not_to_have_attribute("d", before)
    settle(page)

    for place in (0, -1):
        group, size = re.findall(r"\d+", click_chart(page, "hierarchy", place))
        expect(page.get_by_role("heading", name=f"Group {group}: a core of {size}")).to_be_visible()
        settle(page)
        assert drawing(page, "view.nodes.get({ filter: (node) => node.size == 15 }).length") == int(
            size
        )
    node = click_chart(page, "plane", -1)
    expect(page.get_by_role("heading", level=2).first).to_contain_text(node)
    assert "investigate" in page.url and "ranking=arise" in page.url
    go(page, "Inside ARISE")
    press(page, "Review it")
    expect(page.get_by_text(re.compile(r"ranked \d+ by ARISE"))).to_be_visible()


def test_a_run_with_ones_own_detector_opens_and_can_gain_arise(visit, tmp_path, planted):
    class Busy(gadengine.Detector):
        def score(self, graph):
            return graph.degree

    run_id = gadengine.Library(tmp_path).save(gadengine.detect(planted, [Busy()]))
    with Server(tmp_path) as server:
        page = visit(f"{server.url}/?run={run_id}")
        expect(page.locator(".gad-metrics")).to_contain_text("Busy")
        expect(page.locator(".st-key-keyed-apart-roc .scatterlayer .trace")).to_have_count(3)
        expect(page.get_by_role("slider")).to_be_disabled()
        expect(page.get_by_text("No alpha: this ranking has one score")).to_be_visible()
        go(page, "Investigate")
        expect(page.get_by_text("Busy scores it above")).to_be_visible()
        go(page, "Inside ARISE")
        start(page, "Run ARISE on this graph")
        expect(page.get_by_role("heading", name="The k-core hierarchy")).to_be_visible()
        expect(page.get_by_role("slider")).to_be_enabled()


def test_settings_on_the_upload_page_reach_the_run(visit, tmp_path):
    with Server(tmp_path) as server:
        page = visit(server.url)
        upload(page, PAYMENTS)
        press(page, "Settings")
        page.get_by_text("ARISE settings").click()
        for label, value in (("Seed", "4"), ("Epochs", "2")):
            page.get_by_role("spinbutton", name=label).fill(value)
            page.keyboard.press("Enter")
            settle(page)
        page.keyboard.press("Escape")
        start(page, "Run")
    library = gadengine.Library(tmp_path)
    settings = library.load(library.runs()["run"][0]).settings
    assert (settings["seed"], settings["detectors"]["arise"]["epochs"]) == (4, 2)


def test_overlapping_exports_with_devices_and_currencies_from_upload_to_drawing(
    server, visit, tmp_path
):
    rows = pd.read_csv(PAYMENTS).rename_axis("transaction_id").reset_index()
    farm = rows["sender"].unique()[100:130]
    rows["device_id"] = rows["sender"].mask(rows["sender"].isin(farm), "<b>one</b>")
    rows["currency"], rows["status"] = (["EUR", "USD"] * len(rows))[: len(rows)], "done"
    rows.loc[:9, "status"] = "failed"
    rows[:12_000].to_csv(tmp_path / "a.csv", index=False)
    rows[10_000:].to_csv(tmp_path / "b.csv", index=False)
    page = visit(server.url)
    upload(page, [tmp_path / "a.csv", tmp_path / "b.csv"])
    expect(page.get_by_text("2,000 repeated in a later file")).to_be_visible()
    expect(page.get_by_text("set “Leave out” to 'status=failed'")).to_be_visible()
    expect(page.get_by_test_id("stMain")).not_to_contain_text("--")
    page.get_by_role("textbox", name="Leave out").fill("status=failed")
    page.keyboard.press("Enter")
    expect(page.get_by_text("10 left out as asked")).to_be_visible()
    start(page, "Run")
    click_row(page, 0)
    page.wait_for_url("**/investigate*")
    library = gadengine.Library(server.environment["GADENGINE_HOME"])
    run = library.load(library.runs()["run"][0])
    group = run.substructures().query("size == 30")["substructure"].min()
    page.goto(f"{page.url}&group={group}")
    expect(page.get_by_text("All 30 share the device '<b>one</b>'.")).to_be_visible()
    expect(page.get_by_text("green dots: shared identifier")).to_be_visible()
    page.get_by_role("tab", name="Timeline").click()
    expect(page.locator(".st-key-timeline")).to_contain_text("Currency")


def test_the_sample_fills_every_panel_and_the_slider_fuses_it_anew(server, visit):
    page = visit(server.url)
    expect(page.get_by_text("synthetic data")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)

    def shown():
        curves = page.locator(".js-plotly-plot .scatterlayer").evaluate_all(
            "layers => layers.map(layer => layer.innerHTML)"
        )
        return [page.locator(".gad-metrics").inner_text(), *curves[:3]]

    before = shown()
    page.get_by_role("slider").press("Home")
    expect(page.get_by_text("picked with the labels in view")).to_be_visible()
    settle(page)
    assert all(old != new for old, new in zip(before, shown(), strict=True))
    choose(page, "Anomaly type", "cycle")
    click_row(page, 1)
    expect(page.get_by_text("ranked 2 by Rings")).to_be_visible()
    assert "alpha=0.0" in page.url
    go(page, "Inside AMNet")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)


def test_an_investigation_from_upload_to_export_across_a_restart(visit, tmp_path):
    server = Server(tmp_path)
    with server:
        page = visit(server.url)
        analyse(page, PAYMENTS, ACCOUNTS)
        expect(page.get_by_text("Labels for some anomalous")).to_be_visible()
        page.get_by_role("slider").first.press("ArrowLeft")
        settle(page)
        click_row(page, 0)
        expect(page.get_by_text("where their degrees predict")).to_be_visible()
        settle(page)

        drawing(page, "view.network.moveTo({ scale: 0.4 })")
        drawn = drawing(page, "view.nodes.length")
        page.mouse.click(*node_point(page, -1))
        expect(page.get_by_text(re.compile(r"Ranked [\d,]+ of 2,500"))).to_be_visible()
        press(page, "Expand neighbours")
        assert drawing(page, "view.nodes.length") > drawn
        assert drawing(page, "view.network.getScale()") == 0.4

        press(page, "Back")
        title, bookmark = case_name(page), page.url
        page.get_by_label("Note on this case").fill("one card for all")
        decide(page, "Confirm")
        assert case_name(page) != title
        press(page, "Trace to known-bad")
        expect(page.get_by_text("Shortest paths to the nearest")).to_be_visible()
        decide(page, "Confirm")
        decide(page, "Undo")
        expect(page.get_by_text("1 of 100 reviewed")).to_be_visible()
        decide(page, "Dismiss")
        start(page, "Learn from my verdicts")
        expect(page.get_by_text(re.compile("Rings .* and Trees"))).to_be_visible()
        page.goto("about:blank")

    with server:
        page = visit(bookmark)
        expect(page.get_by_role("heading", level=2)).to_have_text(f"{title}confirmed")
        expect(page.get_by_text("Note: one card for all").first).to_be_visible()
        press(page, "Export")
        assert nx.read_graphml(download(page, "GraphML")).number_of_edges() > 3
        page.keyboard.press("Escape")
        go(page, "Runs and exports")
        expect(page.get_by_text("learned from")).to_be_visible()
        assert len(pd.read_csv(download(page, "Download CSV"))) == 2500
        assert "one card for all" in download(page, "Download the report").read_text()
        page.get_by_role("button", name="Delete", exact=True).first.click()
        press(page, "Delete for good")
        assert len(gadengine.Library(tmp_path).runs()) == 1


def test_a_run_survives_a_refresh_and_can_be_cancelled(server, visit, tmp_path):
    nx.write_edgelist(
        nx.barabasi_albert_graph(100_000, 3, seed=0), tmp_path / "large.txt", data=False
    )
    page = visit(server.url)
    upload(page, tmp_path / "large.txt")
    page.get_by_role("button", name="Run").last.click()
    expect(page.get_by_text("The first ranking is below")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="large.txt")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_have_text("The run was cancelled.")
    expect(page.get_by_role("heading", name="Sample payment network")).to_be_visible()


def test_bad_input_is_explained_and_a_doubt_is_asked_about(server, visit, tmp_path):
    (tmp_path / "one.csv").write_text("a\nb\nc\n")
    (tmp_path / "edges.csv").write_text("from,to,fee\na,b,1\nb,c,2\nc,d,3\na,a,1\nb,a,4\n")
    (tmp_path / "labels.csv").write_text("a,-1\nb,+1\nc,+1\n")
    page = visit(server.url)
    upload(page, tmp_path / "one.csv")
    expect(page.get_by_role("alert")).to_contain_text("one.csv")
    go(page, "Overview")
    expect(page.get_by_role("heading", name="Sample payment network")).to_be_visible()
    upload(page, tmp_path / "edges.csv", None, tmp_path / "labels.csv")
    choose(page, "Your answer", "-1")
    expect(
        page.get_by_text("5 = 3 joining a new pair + 1 joining a pair again + 1 self-transfers")
    ).to_be_visible()
    expect(page.get_by_text("1 anomalous, 2 normal, 1 unknown")).to_be_visible()
    choose(page, "Rating", "fee")
    expect(page.get_by_text("rating is 'fee'")).to_be_visible()


def test_hosted_visitors_stay_apart_and_can_name_no_path(visit, tmp_path, sample_run):
    gadengine.save_run(sample_run, tmp_path / "private")
    with Server(tmp_path, GADENGINE_HOSTED="1", GADENGINE_RUN=str(tmp_path / "private")) as server:
        first = visit(server.url)
        go(first, "Investigate")
        press(first, "Confirm")
        analyse(first, PAYMENTS)
        first.reload()
        expect(first.get_by_role("heading", name=PAYMENTS.name)).to_be_visible()

        second = visit(first.url)
        for name in (None, "given", tmp_path / "private", "../../../private"):
            second.goto(first.url if name is None else f"{server.url}/?run={name}")
            expect(second.get_by_role("alert")).to_have_text("There is no such saved run here.")
        press(second, "Open the sample")
        go(second, "Investigate")
        expect(second.get_by_text(re.compile("^0 of .* reviewed"))).to_be_visible()
        go(second, "Runs and exports")
        expect(second.get_by_text("Only you see these")).to_be_visible()
        expect(second.get_by_text(PAYMENTS.name)).to_have_count(0)


def test_markup_in_ids_and_names_stays_text_on_every_page(visit, tmp_path, sample, quick):
    markup = (
        "=1+1 <img src=//localhost:9/a onerror=alert(1)> ![b](//localhost:9/b) **c** <a href=x>"
    )
    renamed = sample.attributes.rename(columns=lambda name: f"{markup} {name}")
    types = sample.anomaly_types.rename_categories(lambda name: f"{markup} {name}")
    graph = replace(
        sample, ids=markup + " " + sample.ids, title=markup, attributes=renamed, anomaly_types=types
    )
    run_id = gadengine.Library(tmp_path).save(gadengine.detect(graph, quick[:4]))
    with Server(tmp_path) as server:
        page = visit(f"{server.url}/?run={run_id}")
        choose(page, "Anomaly type", "cycle")
        go(page, "Investigate")
        page.get_by_role("tab", name="Timeline").click()
        settle(page)
        page.locator(".js-plotly-plot .point").first.hover(force=True)
        page.mouse.click(*node_point(page, 0))
        expect(page.get_by_role("heading", level=2).first).to_contain_text(markup)
        page.get_by_label("Note on this node").fill(markup)
        press(page, "Confirm")
        expect(page.get_by_text(f"Note: {markup}").first).to_be_visible()
        page.get_by_placeholder("Find any id").fill("heron")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=2).first).to_contain_text("heron")
        page.get_by_role("tab", name="Features").click()
        expect(page.get_by_text("the mix that it gave this one")).to_be_visible()
        for name in (
            "Investigate",
            "Overview",
            "Inside ARISE",
            "Inside AMNet",
            "Experiments",
            "Runs and exports",
        ):
            go(page, name)
            if name == "Inside ARISE":
                page.mouse.move(*chart_point(page, "plane", -1))
                expect(page.locator(".hovertext")).to_contain_text("<img src=")
            expect(page.get_by_role("heading", level=1)).to_have_text(markup)
            expect(page.get_by_test_id("stMain").locator("img, a[href=x]")).to_have_count(0)
        page.set_content(download(page, "Download the report").read_text())
        expect(page.get_by_role("heading", level=1)).to_have_text(markup)
        expect(page.locator("img, a")).to_have_count(0)


def test_a_bench_shows_its_table_and_curves_as_they_come_and_survives_a_refresh(server, visit):
    page = visit(server.url)
    go(page, "Experiments")
    page.get_by_role("button", name="Run the bench").click()
    table = page.locator(".gad-wide")
    expect(table).to_contain_text("rings")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_role("button", name="Table as LaTeX")).to_be_visible()
    page.reload()
    expect(table.locator("tr")).to_contain_text(["Detector", "rings", "arise", "trivial baseline"])
    expect(page.locator(".js-plotly-plot").first.locator(".scatterlayer .trace")).to_have_count(5)
    settle(page)
    assert r"\toprule" in download(page, "Table as LaTeX").read_text()
    assert len(pd.read_csv(download(page, "Every row"))) == 5 * 3


def test_a_chart_saves_as_svg_with_its_legend_and_the_map_opens_a_node(server, visit):
    page = visit(server.url)
    roc = page.locator(".st-key-keyed-apart-roc")
    expect(roc.locator(".legend")).to_be_hidden()
    roc.hover()
    with page.expect_download() as pending:
        roc.locator(".modebar-btn").first.click()
    assert pending.value.suggested_filename == "roc.svg"
    assert "Default ranking" in pending.value.path().read_text()

    go(page, "Inside AMNet")
    point = page.locator('[class*="st-key-embeddings"] .scatterlayer .point').last
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    page.wait_for_timeout(300)
    point.click(force=True, delay=60)
    page.wait_for_url(re.compile(r"investigate.*node=\d+"))
    expect(page.get_by_text(re.compile(r"Ranked \d+ of 2,500"))).to_be_visible()


def test_two_saved_runs_are_compared(tmp_path, visit):
    run = gadengine.detect(gadengine.sample_graph(), "rings", alpha=0.2)
    gadengine.Library(tmp_path).save(run)
    with Server(tmp_path) as server:
        page = visit(server.url)
        go(page, "Runs and exports")
        choose(page, "Compare with", "Sample payment network")
        expect(page.locator(".gad-legend")).to_contain_text("The other: AUC 0.9")
        expect(page.get_by_role("row", name="alpha 0.8 0.2")).to_be_attached()
        expect(page.get_by_text("among the 2,500 nodes that they share")).to_be_visible()


def test_experiments_plant_anomalies_and_compare_over_seeds(server, visit):
    page = visit(server.url)
    go(page, "Experiments")
    choose(page, "Study", "AMNet without its parts")
    page.get_by_role("button", name="Run the study").click()
    expect(page.get_by_text("standard deviation of 3 seeds")).to_be_visible()
    assert pd.read_csv(download(page, "Download the table"))["variant"].nunique() == 3
    start(page, "Plant and detect")
    expect(page.get_by_text(re.compile("of them planted anomalies"))).to_be_visible()
    choose(page, "Anomaly type", "topology")
