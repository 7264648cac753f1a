import pytest
from playwright.sync_api import expect

from benchmarks.browser import PATIENCE, Server, chromium, settle

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. An outside request, dialog or crash fails the test."""
    contexts, faults = [], []

    def open_page(url):
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 1100}))
        page, origin = contexts[-1].new_page(), url.split("/")[2]

        def refuse(route):
            faults.append(route.request.url)
            route.abort()

        page.route(lambda address: origin not in address.split("/")[2:3], refuse)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        page.locator(".gad").first.wait_for()
        settle(page)
        return page

    yield open_page
    for context in contexts:
        faults += context.pages[0].get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not faults
