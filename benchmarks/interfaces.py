"""What a user waits for: whole commands, and the dashboard in a real browser, alone and under load.

python -m benchmarks.interfaces FOLDER GENERATED   (GENERATED is the folder of benchmarks.scale)
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.browser import Server, chromium, decide, node_point, settle, start, upload
from benchmarks.measure import hardware, show, timed

SAMPLE = Path(__file__).parents[1] / "assets" / "synthetic_payments.csv"
VISITORS, RUNS = 5, 50

# From the next release of the mouse to the frame after each selector's content has changed.
_WATCH = """selectors => {
    const read = selector => document.querySelector(selector)?.innerHTML ?? "";
    const before = selectors.map(read);
    window.latency = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`${selectors} did not change`)), 20000);
        let start;
        const once = { once: true, capture: true };
        addEventListener("pointerup", () => start = performance.now(), once);
        const check = () => selectors.every((selector, i) => read(selector) !== before[i])
            ? requestAnimationFrame(() => resolve(performance.now() - start))
            : requestAnimationFrame(check);
        check();
    });
}"""


def latency(page: Page, act: Callable[[int], None], *selectors: str) -> float:
    """The median of five, in milliseconds."""
    samples = []
    for turn in range(5):
        settle(page)
        page.evaluate(_WATCH, list(selectors))
        act(turn)
        samples.append(page.evaluate("window.latency"))
    return statistics.median(samples)


def slide(page: Page) -> float:
    box = page.get_by_test_id("stSlider").bounding_box()
    assert box is not None
    plots = tuple(f".st-key-keyed-apart-{name} .scatterlayer" for name in ("roc", "precision"))
    changing = (
        plots if page.locator(".gad-metrics").count() else (".st-key-distribution .barlayer",)
    )
    return latency(
        page,
        lambda turn: page.mouse.click(
            box["x"] + box["width"] * (0.93, 0.1, 0.93, 0.1, 0.6)[turn],
            box["y"] + box["height"] * 0.7,
        ),
        *changing,
    )


def clicks(page: Page) -> dict[str, str]:
    slider = slide(page)
    page.get_by_role("link", name="Investigate").click()
    page.locator(".canvas[data-subject]").wait_for()
    entries = page.get_by_role("region", name="Queue").locator("tbody tr")
    group = latency(page, lambda turn: entries.nth((turn + 1) % 3).click(), "h2.gad")
    verdict = latency(page, lambda _: decide(page, "Dismiss"), "h2.gad")
    node = latency(page, lambda turn: page.mouse.click(*node_point(page, turn % 3)), "h2.gad")
    return {
        "Slider": f"{slider:.0f} ms",
        "Open a group": f"{group:.0f} ms",
        "Verdict to next case": f"{verdict:.0f} ms",
        "Click a node": f"{node:.0f} ms",
    }


def visit(browser: Browser, server: Server) -> Page:
    page = browser.new_context(viewport={"width": 1440, "height": 1000}).new_page()
    page.set_default_timeout(150_000)
    page.goto(server.url)
    page.locator(".js-plotly-plot .scatterlayer path").first.wait_for(state="attached")
    return page


def commands(public: Path, generated: Path, home: Path) -> None:
    cora = public / "graphs" / "cora.mat"
    cases: dict[str, list[object]] = {
        "`--help`": ["--help"],
        "`detect` Cora, default ranking without labels": ["detect", cora, "--label", ""],
        "`detect` Cora, default ranking with its labels": ["detect", cora],
        "`detect` Cora, `arise`": ["detect", cora, "--detectors", "arise"],
    }
    for case in ("10k-edges", "1M-edges", "5M-edges"):
        cases[f"`detect` {case}"] = [
            "detect",
            generated / case / "edges.csv",
            "--nodes",
            generated / case / "nodes.csv",
        ]
    rows = []
    for name, arguments in cases.items():
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"GADENGINE_HOME": str(home), "NUMBA_CACHE_DIR": cache}
            command = [sys.executable, "-m", "gadengine", *map(str, arguments)]
            cold, warm = (
                timed(subprocess.run, command, env=environment, check=True, capture_output=True)[1]
                for _ in range(2)
            )
        rows.append(
            {
                "Command": name,
                "First time, compiling": f"{cold:.2f} s",
                "After that": f"{warm:.2f} s",
            }
        )
    show("Whole commands", rows)


def dashboard(generated: Path, home: Path) -> None:
    rows = []
    with chromium() as browser:
        began = time.perf_counter()
        with Server(home, NUMBA_CACHE_DIR=str(home / "nothing compiled")) as server:
            page = visit(browser, server)
            rows.append(
                {
                    "Graph": "sample",
                    "First ranking": f"{time.perf_counter() - began:.1f} s, nothing compiled",
                }
                | clicks(page)
            )
        with Server(home) as server:
            page = visit(browser, server)
            for case in ("10k-edges", "1M-edges", "5M-edges"):
                began = time.perf_counter()
                upload(
                    page,
                    *(generated / case / f"{name}.csv" for name in ("edges", "nodes", "labels")),
                )
                page.get_by_role("button", name="Run").last.click()
                page.get_by_role("heading", name="edges.csv", exact=True).wait_for()
                page.wait_for_url(lambda url: "first=" in url or "job=" not in url)
                first = time.perf_counter() - began
                page.wait_for_url(lambda url: "job=" not in url)
                waits = {
                    "First ranking": f"{first:.0f} s from the upload",
                    "All four detectors": f"{time.perf_counter() - began:.0f} s",
                }
                settle(page)
                rows.append({"Graph": case} | waits | clicks(page))
    show("The dashboard", rows)


def under_load(home: Path) -> None:
    with Server(home, GADENGINE_HOSTED="1") as server:
        process, memory = psutil.Process(server.process.pid), []

        def visitor(_: int) -> list[float]:
            with chromium() as browser:
                page, sliders = visit(browser, server), []
                for _ in range(RUNS // VISITORS):
                    upload(page, SAMPLE)
                    start(page, "Run")
                    memory.append(
                        sum(own.memory_info().rss for own in (process, *process.children())) / 1e9
                    )
                    sliders.append(slide(page))
                return sliders

        with ThreadPoolExecutor(VISITORS) as pool:
            sliders = [value for values in pool.map(visitor, range(VISITORS)) for value in values]
    row = {f"Memory after {runs} runs": f"{memory[runs - 1]:.2f} GB" for runs in (10, 30, RUNS)}
    show(
        f"{VISITORS} visitors at once, with their browsers on the same cores",
        [row | {"Slider, median": f"{statistics.median(sliders):.0f} ms"}],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("generated", type=Path)
    parser.add_argument("--only", choices=["commands", "dashboard", "load"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if options.only in (None, "commands"):
            commands(options.folder, options.generated, Path(home))
        if options.only in (None, "dashboard"):
            dashboard(options.generated, Path(home))
        if options.only in (None, "load"):
            under_load(Path(home))
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
