"""Runs of earlier formats, brought up to date as they are read. Their files are never changed."""

import pandas as pd

from gadengine.detectors.registry import DETECTORS, detector_class, kind_of
from gadengine.store.tables import Manifest, Tables


def migrate(manifest: Manifest, tables: Tables) -> None:
    if manifest["format_version"] == 1:
        _from_format_1(manifest, tables)
    if manifest["format_version"] <= 2:
        _from_format_2(manifest, tables)
    if manifest["format_version"] <= 3:
        tables["ids"] = tables["nodes"][["id"]]


def _from_format_1(manifest: Manifest, tables: Tables) -> None:
    # Alpha moved a blend only as far as the fused score weighed in it. Its saved scores stand.
    ranking = manifest["ranking"]
    ranking["tilt"] = {
        name: weight
        for name, weight in ranking["coefficients"].items()
        if "score" not in tables[f"{name}.nodes"]
    }
    ranking["fades"], manifest["settings"]["skipped"] = False, {}
    ran = [name for name in manifest["seconds"] if name in DETECTORS]
    manifest["learners"] = [name for name in ran if detector_class(name).needs.labels]
    manifest["split_seed"] = 0
    if "edges" in (counts := manifest["account"]["counts"]):
        counts["edges_of_rows"] = counts.pop("edges")
    tables.pop("activity", None)  # its float32 lost cents, so it is derived anew


def _from_format_2(manifest: Manifest, tables: Tables) -> None:
    manifest["project"], tables["models"] = None, pd.DataFrame(columns=["detector", "content"])
    for part in ("detectors", "skipped"):
        for column, settings in manifest["settings"][part].items():
            if "boosting_rounds" in settings:
                settings.pop(kind_of(column), None)  # the setting of its own name sized a forest
