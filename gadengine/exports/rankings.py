"""The rankings as they are on screen, each entry with its case, status and reasons."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gadengine.review.queues import STATUSES, group_queue, row_queue
from gadengine.review.reasons import group_reasons, node_reasons, row_reasons
from gadengine.runs.run import Run
from gadengine.store.verdicts import Verdicts

MOST_EXPLAINED = 5_000
_EXPLAINED = 100


@dataclass
class Rankings:
    run: Run
    verdicts: Verdicts
    alpha: float | None
    ranking: str
    top: int | None

    def nodes(self) -> pd.DataFrame:
        run = self.run
        columns = {name: run.score(name, self.alpha) for name in run.detections}
        score, case = run.score(self.ranking, self.alpha), np.zeros(len(run.graph), int)
        for group in self._listed[::-1].itertuples():  # the highest group stands
            case[run.membership[[group.substructure - 1]].indices] = group.case
        status = np.array(STATUSES)[[2, 1, 0]][self.verdicts.labels()]
        table = pd.DataFrame({"node": run.graph.ids, "score": score} | columns)
        table = table.assign(case=pd.arrays.IntegerArray(case, case == 0), status=status)
        table = table.sort_values("score", ascending=False, kind="stable")[: self.top]
        table.insert(1, "rank", np.arange(1, len(table) + 1))
        return self._explained(table, "node", node_reasons)

    def groups(self) -> pd.DataFrame:
        table = self._queue if self.top is None else self._listed[: self.top]
        return self._explained(table, "substructure", group_reasons)

    def rows(self) -> pd.DataFrame:
        table = row_queue(
            self.run, self.top or len(self.run.graph.events), self.alpha, self.ranking
        )
        cases = self._queue.set_index("substructure")
        table = table.rename(
            columns={name: f"{name} (file)" for name in ("case", "status", "reasons")}
        )
        table["case"] = table["substructure"].map(cases["case"]).astype("Int64")
        table["status"] = (
            table["substructure"].map(cases["status"]).astype(object).fillna("unreviewed")
        )
        return self._explained(table, "row", row_reasons)

    @cached_property
    def _queue(self) -> pd.DataFrame:
        return group_queue(self.run, self.verdicts, self.alpha, self.ranking)

    @cached_property
    def _listed(self) -> pd.DataFrame:
        return self._queue[self._queue["detector"] == self.run.proposer(self.ranking)]

    def _explained(
        self, table: pd.DataFrame, key: str, reasons: Callable[[Run, Any], list[str]]
    ) -> pd.DataFrame:
        said = [" ".join(reasons(self.run, own)) for own in table[key].head(self.top or _EXPLAINED)]
        return table.assign(reasons=said + [""] * (len(table) - len(said)))
