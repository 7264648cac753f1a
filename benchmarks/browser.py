"""A dashboard server and a Chromium to drive it, for benchmarks and browser tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shlex import quote, split
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import Browser, Locator, Page, Position, sync_playwright

APP = Path(__file__).parents[1] / "dashboard" / "app.py"
PATIENCE = 180_000  # ms; a wait may hold whole runs, and the compiling of the engine


class Server:
    """`streamlit run dashboard/app.py` on a free loopback port, with its data in ``home``."""

    def __init__(self, home: Path, command: str = "", **environment: str) -> None:
        """Another ``command`` runs in ``home``, with its port in place of $PORT."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        own = {"GADENGINE_HOME": str(home), "PATH": path}
        self.environment = os.environ | environment | own
        self._command = (
            command or f"streamlit run {quote(str(APP))} --server.port=$PORT --server.headless=true"
        )
        self._folder = home if command else None

    def __enter__(self) -> "Server":
        command = split(self._command.replace("$PORT", str(self.port)))
        self.process = subprocess.Popen(
            command, cwd=self._folder, env=self.environment, stdout=subprocess.DEVNULL
        )
        for _ in range(1200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.05)
        self.process.kill()
        raise TimeoutError("The dashboard did not start.")

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else the one that `playwright install chromium` fetched."""
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, names)), None)
        )


def settle(page: Page) -> None:
    """Wait until Streamlit has been idle for a moment, with no widget still loading."""
    page.wait_for_function(
        """() => {
            const busy = !document.querySelector('[data-test-script-state="notRunning"]')
                || document.querySelector('[data-testid*="Skeleton"]');
            if (busy || !window.idleSince) window.idleSince = performance.now();
            const settled = performance.now() - window.idleSince > 350;
            if (settled) window.idleSince = 0;
            return settled;
        }"""
    )


def until(page: Page, holds: Callable[[], bool]) -> None:
    """For what no locator can wait for."""
    for _ in range(PATIENCE // 100):
        if holds():
            return
        page.wait_for_timeout(100)
    raise TimeoutError("The page did not get there.")


def node_point(page: Page, place: int) -> tuple[float, float]:
    """Where on the screen the drawing's ``place``-th node is."""
    return page.locator(".canvas[data-subject]").evaluate(
        """(canvas, place) => {
            const { network, nodes } = canvas.view, box = canvas.getBoundingClientRect();
            const { x, y } = network.canvasToDOM(network.getPosition(nodes.getIds().at(place)));
            return [box.x + x, box.y + y];
        }""",
        place,
    )


def click_row(page: Page, row: int) -> None:
    """Click in the page's first table, which is drawn on a canvas."""
    table, point = page.get_by_test_id("stDataFrame").first, Position(x=150, y=50 + 32 * row)
    table.hover(position=point)
    page.wait_for_timeout(250)  # the grid can miss a click from a pointer just arrived
    table.click(position=point, delay=60)


def button(page: Page, name: str) -> Locator:
    """Its key may follow its name."""
    return page.get_by_role("button", name=re.compile(f"^{re.escape(name)}( Shortcut .)?$"))


def decide(page: Page, name: str) -> None:
    """Press a verdict's button, too late to be the second half of a double click."""
    page.wait_for_timeout(700)
    button(page, name).click()
    settle(page)


def case_name(page: Page) -> str:
    return page.get_by_role("heading", level=2).evaluate("h => h.firstChild.textContent")


def upload(page: Page, *files: Path | list[Path] | None) -> None:
    """Give the edge list, then any node table and labels."""
    page.get_by_role("link", name="Upload a graph").click()
    page.get_by_text("An edge list is enough").wait_for()
    for place, file in enumerate(files):
        settle(page)
        if file is not None:
            page.locator("input[type=file]").nth(place).set_input_files(file)
            page.wait_for_timeout(300)
    settle(page)


def start(page: Page, button: str) -> None:
    """Press a button that starts a run, and wait until that run is saved and open."""
    before = parse_qs(urlsplit(page.url).query)["run"][0]
    page.get_by_role("button", name=button).last.click()
    page.wait_for_url(lambda url: "run=" in url and "job=" not in url and before not in url)
    settle(page)
