"""One user's saved runs and verdicts."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.runs.run import Run
from gadengine.store.runs import MANIFEST, load_run, read_manifest, save_run
from gadengine.store.verdicts import Verdicts

_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


def data_folder() -> Path:
    if home := os.environ.get("GADENGINE_HOME"):
        return Path(home)
    import platformdirs

    return platformdirs.user_data_path("gadengine", appauthor=False)


@dataclass(frozen=True)
class Library:
    root: Path = field(default_factory=data_folder)

    def folder(self, run_id: str) -> Path:
        """An id is never a path, so nothing outside the library can be named."""
        folder = self.root / "runs" / run_id
        if not (_RUN_ID.fullmatch(run_id) and (folder / MANIFEST).exists()):
            raise InputError("There is no such saved run here.")
        return folder

    def save(self, run: Run) -> str:
        run_id = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        with suppress(OSError):  # save_run says what is wrong
            self.root.mkdir(0o700, parents=True, exist_ok=True)
        save_run(run, self.root / "runs" / run_id)
        return run_id

    def load(self, run_id: str) -> Run:
        return load_run(self.folder(run_id))

    def delete(self, run_id: str) -> None:
        """Verdicts stay: they belong to the data, not to a run."""
        shutil.rmtree(self.folder(run_id))

    def runs(self) -> pd.DataFrame:
        """Newest first."""
        rows = []
        for path in sorted(self.root.glob(f"runs/*/{MANIFEST}"), reverse=True):
            with suppress(InputError):
                manifest = read_manifest(path.parent)
                facts = (manifest[key] for key in ("title", "created", "nodes", "edges"))
                rows.append(
                    (
                        path.parent.name,
                        *facts,
                        ", ".join(manifest["seconds"]),
                        manifest["settings"]["verdicts"],
                    )
                )
        return pd.DataFrame(
            rows, columns=["run", "title", "created", "nodes", "edges", "detectors", "verdicts"]
        )

    def verdicts(self, graph: Graph) -> Verdicts:
        return Verdicts(self.root / "verdicts.sqlite", graph)
