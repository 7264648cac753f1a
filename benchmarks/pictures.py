"""The walk-through's pictures, taken from the running dashboard.

python -m benchmarks.pictures docs/pictures
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.browser import Server, chromium, settle, upload
from gadengine.experiments.sample import sample_files

PAGES = {
    "overview": ("Overview", 845),
    "investigate": ("Investigate", 900),
    "arise": ("Inside ARISE", 1200),
    "amnet": ("Inside AMNet", 592),
}


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        page = browser.new_page()
        page.goto(server.url)
        page.locator(".js-plotly-plot").first.wait_for(timeout=120_000)

        def take(name: str, height: int) -> None:
            page.set_viewport_size({"width": 1440, "height": height})
            settle(page)
            page.wait_for_timeout(1000)
            page.screenshot(path=folder / f"{name}.png")

        page.set_viewport_size({"width": 1440, "height": 900})
        for name, (link, height) in PAGES.items():
            page.get_by_role("link", name=link).click()
            if link == "Investigate":
                page.locator("tbody tr", has_text="scatter-gather").first.click()
            take(name, height)
        upload(page, *sample_files()[:2])
        take("upload", 960)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
