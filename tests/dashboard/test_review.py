"""The page where analysts spend the day, and what a hurried one does there."""

import re

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

import gadengine
from benchmarks.browser import Server, button, case_name, decide, settle, start, until, upload
from gadengine.experiments.sample import sample_files

pytestmark = pytest.mark.browser
PAYMENTS, ACCOUNTS, _ = sample_files()


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("review")) as running:
        yield running


@pytest.fixture(scope="module")
def library(own_server):
    return gadengine.Library(own_server.environment["GADENGINE_HOME"])


@pytest.fixture
def review(own_server, library, visit, request):
    """Investigate, on a run of a project of its own, and that project's verdicts."""
    run = library.detect(gadengine.sample_graph(labels=False), project=request.node.name)
    return visit(f"{own_server.url}/investigate?run={library.save(run)}"), library.verdicts(run)


def keys(page, *pressed):
    settle(page)
    for key in pressed:
        page.wait_for_timeout(400)
        page.keyboard.press(key)
        settle(page)


def listed(page, column):
    return (
        page.get_by_role("region", name="Queue")
        .locator(f"td:nth-child({column})")
        .all_inner_texts()
    )


def labels(page):
    drawn = page.locator(".canvas[data-subject]").evaluate("({ view }) => view.edges.get()")
    return {edge["label"] for edge in drawn}


@pytest.mark.parametrize("size", [(1440, 900), (1280, 720)])
def test_queue_reasons_drawing_and_verdicts_are_all_in_view(review, size):
    page, _ = review
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    twelfth = page.get_by_role("region", name="Queue").locator("tbody tr").nth(11)
    for part in (
        twelfth,
        page.locator("ul.gad li").first,
        page.locator(".canvas"),
        button(page, "Dismiss"),
    ):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_cases_are_judged_by_keyboard_alone_one_by_one_and_several_at_once(review):
    page, verdicts = review
    keys(page, "j", "n")
    page.keyboard.type("paid by day, yes")
    keys(page, "Escape", "y", "d", "x", "j", "x")
    expect(page.get_by_role("heading", name="2 cases selected")).to_be_visible()
    keys(page, "d", "u")
    ranked = verdicts.run.substructures()["case"]
    assert verdicts.log()[["case", "verdict", "note"]].to_numpy().tolist() == [
        [ranked[1], "confirmed", "paid by day, yes"],
        [ranked[2], "dismissed", ""],
        [ranked[3], "dismissed", ""],
    ]
    assert case_name(page).startswith(f"Case {ranked[5]}:")


@pytest.mark.parametrize("pause", [0, 350])
def test_a_double_click_confirms_one_case_and_confirming_again_keeps_its_note(review, pause):
    page, verdicts = review
    first = page.url
    page.get_by_label("Note on this case").fill("first note")
    box = button(page, "Confirm").bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + 20, box["y"] + 10)
        page.wait_for_timeout(pause)
    settle(page)
    assert verdicts.log()["note"].tolist() == ["first note"]
    page.goto(first)
    decide(page, "Confirm")
    page.goto(first)
    expect(page.get_by_text("Note: first note")).to_be_visible()
    assert set(verdicts.standing()["note"]) == {"first note"}
    button(page, "Take back").click()
    expect(page.get_by_text("and taken back")).to_be_visible()


def test_next_follows_a_filter_and_a_sort_and_the_queue_keeps_its_place(review):
    page, verdicts = review
    page.goto(f"{page.url}&least=20000&since=2025-02-01")
    page.get_by_role("region", name="Queue").get_by_role("button", name="Amount").click()
    settle(page)
    groups = verdicts.run.substructures().head(100)
    wanted = groups.query("amount >= 20000 and last_time >= '2025-02-01'").sort_values("amount")[
        ::-1
    ]
    assert listed(page, 2) == wanted["rank"].astype(str).tolist()
    page.get_by_role("region", name="Queue").locator("tbody tr").nth(1).click()
    settle(page)
    decide(page, "Dismiss")
    page.reload()
    expect(page.get_by_role("heading", level=2)).to_contain_text(f"Case {wanted['case'].iloc[2]}:")
    button(page, "Next").click()
    expect(page.get_by_role("heading", level=2)).to_contain_text(f"Case {wanted['case'].iloc[3]}:")


def test_a_flow_runs_left_to_right_and_money_can_be_followed_from_its_rows(review):
    page, verdicts = review
    number = verdicts.run.groups.query("kind == 'chain' and confident")["substructure"].item()
    rows, address = gadengine.review.group_rows(verdicts.run, number), page.url
    page.goto(f"{address}&group={number}")
    expect(page.get_by_role("heading", level=2)).to_contain_text("a chain")
    settle(page)
    nodes = page.locator(".canvas[data-subject]").evaluate("({ view }) => view.nodes.get()")
    assert [node["label"] for node in sorted(nodes, key=lambda node: node["x"])][1:] == rows[
        "target"
    ].tolist()
    first, *between, last = (f"{amount:,.2f}" for amount in rows["amount"])
    assert labels(page) >= {first, *between, last}
    page.get_by_role("slider", name="Time range").first.press("ArrowRight")
    until(page, lambda: first not in labels(page))

    page.goto(re.sub(r"&group=\d+", "", address) + f"&queue=Transactions&row={rows.index[2]}")
    expect(page.get_by_role("heading", level=2)).to_have_text(f"Row {rows['row'].iloc[2]:,}")
    expect(button(page, "Follow forwards")).to_be_visible()
    for key, reached, not_reached in (("f", last, first), ("b", first, last)):
        keys(page, key)
        until(page, lambda gone=not_reached: gone not in labels(page))
        assert reached in labels(page)


def test_planted_schemes_get_curves_for_their_rows(own_server, visit):
    page = visit(f"{own_server.url}/experiments")
    page.get_by_text("Laundering, farms and smears").click()
    page.get_by_role("spinbutton", name="Schemes").fill("8")
    start(page, "Plant and detect")
    expect(page.get_by_text(re.compile("labelled rows, .* of them planted"))).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    page.get_by_role("radio", name="Nodes").click()
    expect(page.get_by_text(re.compile("nodes, .* of them planted anomalies"))).to_be_visible()


def test_next_weeks_upload_continues_the_project_and_roles_survive_an_added_file(visit, tmp_path):
    rows, library = pd.read_csv(PAYMENTS).assign(fee=1.5), gadengine.Library(tmp_path / "home")
    rows.to_csv(tmp_path / "next.csv", index=False)
    first = library.detect(rows[rows["time"] < "2025-03-15"], project="Cards")
    library.verdicts(first).decide(
        first.groups.query("confident and size == 19 and kind == 'ring'").index[0] + 1, "confirmed"
    )
    library.save(first)
    with Server(library.root) as server:
        page = visit(server.url)
        upload(page, tmp_path / "next.csv")
        page.get_by_role("textbox", name="Leave out").fill("sender=navy-yak-7")
        keys(page, "Enter")
        page.locator("input[type=file]").nth(1).set_input_files(ACCOUNTS)
        expect(page.get_by_text("the id is 'account'")).to_be_visible()
        expect(page.get_by_text("left out as asked")).to_be_visible()
        expect(page.get_by_text("This file continues that project")).to_be_visible()
        start(page, "Run")
        expect(page.get_by_text("This continues the project 'Cards'")).to_be_visible()
        page.get_by_role("link", name="Investigate").click()
        queue = page.get_by_role("region", name="Queue").locator("tbody tr", has_text="changed")
        queue.filter(has_text="ring19").first.click()
        expect(page.get_by_text("Since it was confirmed")).to_be_visible()

        page.get_by_role("link", name="Runs and exports").click()
        expect(page.get_by_text("Between 1 January and 14 March 2025")).to_be_visible()
        expect(page.get_by_text("Between 1 January and 31 March 2025")).to_be_visible()
        button(page, "Delete").first.click()
        button(page, "Delete for good").dblclick()
        settle(page)
        assert len(library.runs()) == 1


def test_cancel_and_retry_and_a_second_run_while_one_is_going(visit, tmp_path):
    nx.write_edgelist(
        nx.barabasi_albert_graph(20_000, 3, seed=0), tmp_path / "large.txt", data=False
    )
    with Server(tmp_path / "home") as server:
        page = visit(server.url)
        upload(page, tmp_path / "large.txt")
        page.get_by_role("button", name="Run").last.click()
        button(page, "Cancel").click()
        button(page, "Try again").click()
        expect(button(page, "Cancel")).to_be_visible()
        page.get_by_role("link", name="Upload a graph").click()
        page.locator("input[type=file]").first.set_input_files(PAYMENTS)
        page.get_by_role("button", name="Run").last.click()
        # The upload page has a smaller heading with this name, before either run has ended.
        expect(page.get_by_role("heading", name=PAYMENTS.name, level=1)).to_be_visible()
        expect(button(page, "Cancel")).to_have_count(0)
    assert set(gadengine.Library(tmp_path / "home").runs()["title"]) == {"large.txt", PAYMENTS.name}
