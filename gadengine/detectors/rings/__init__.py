"""Label-free search for rings, blocks, flows, farms and odd nodes, in ARISE's frame."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gadengine.detectors.contract import Detector, Gives, Needs, on_its_device
from gadengine.detectors.detection import STRONG, Detection, member_table
from gadengine.detectors.rings.anatomy import described
from gadengine.detectors.rings.calibration import Proposal, distinct, is_strong
from gadengine.detectors.rings.dense import dense_groups
from gadengine.detectors.rings.farms import shared_identifiers, shared_profiles
from gadengine.detectors.rings.layers import layers_of
from gadengine.detectors.rings.ledger import Ledger
from gadengine.detectors.rings.likeness import Likeness, learn_likeness
from gadengine.detectors.rings.oddness import oddness
from gadengine.detectors.rings.reasons import explain_group, explain_node, explain_row
from gadengine.detectors.rings.scene import Scene
from gadengine.detectors.rings.schemes import pointedness, searches_of, whole_schemes
from gadengine.detectors.rings.scores import either, row_scores, weight
from gadengine.graph import Graph
from gadengine.machine.scratch import tidy
from gadengine.options import option

_COLUMNS = ["kind", "evidence", "false_alarms", "topology"]
_NO_COLUMNS = "nodes", "rows", "roles", "real"


@dataclass
class Rings(Detector):
    """Groups that neither luck nor a community explains (topology), and odd nodes (attribute).

    Each graph is its own background, so fitting keeps nothing.
    """

    name = "rings"
    needs = Needs(device=True, feature_copies=2)
    gives = Gives(alpha=True, groups=True)

    most_groups: int = option(2_000, "The most groups to list.", least=1)
    flows: bool = option(True, "Whether to look for laundering schemes among the rows.")

    explain_group = staticmethod(explain_group)
    explain_node = staticmethod(explain_node)
    explain_row = staticmethod(explain_row)

    @on_its_device
    def examine(self, graph: Graph) -> Detection:
        scene = Scene.of(graph)
        likeness = learn_likeness(scene)
        self.report(0.2)
        nodes = oddness(scene, likeness)
        searches, circle = self._by_links(scene, likeness), None
        del likeness
        tidy()
        ledger = Ledger(scene) if self.flows and graph.has_flows else None
        for search in () if ledger is None else searches_of(ledger, self.most_groups):
            self.report(0.8)
            searches.append(search)
        groups = self._proposals(searches)
        if ledger is not None:
            groups, circle = whole_schemes(ledger, groups)
        groups = sorted(groups, key=lambda group: -round(group["surprise"], 3))[: self.most_groups]
        groups = [described(scene, group) if group.pop("flow", 0) else group for group in groups]

        topology = np.zeros(len(graph))
        for group in groups:
            surprise, own = group.pop("surprise"), group["nodes"]
            group["false_alarms"] = np.exp(-max(surprise, -np.log(len(groups))))
            suspicion = 1 - group.get("innocence", 0)
            group["topology"] = suspicion * weight(surprise - np.log(len(own)))
            topology[own] = np.maximum(topology[own], group["topology"])
        if circle is not None:
            topology = either(topology, weight(circle.accounts))
            nodes["by_association"] = circle.accounts.astype(np.float32)
        nodes["topology"] = topology
        tables = _tables(scene, groups)
        if ledger is not None:
            tables["rows"] = row_scores(ledger, nodes, groups, circle)
        return Detection(nodes.take(scene.place).reset_index(drop=True), tables)

    def _by_links(self, scene: Scene, likeness: Likeness) -> list[list[Proposal]]:
        searches = [shared_profiles(scene)]
        clones = np.zeros(len(scene), bool)
        for farm in searches[0]:
            clones[farm["nodes"]] = is_strong(farm)
        likeness = likeness.without(clones)
        searches += shared_identifiers(scene)
        for layer in layers_of(scene):
            self.report(0.4)
            searches.append(dense_groups(layer, likeness))
        self.report(0.6)
        return searches

    def _proposals(self, searches: list[list[Proposal]]) -> list[Proposal]:
        price = np.log(len(searches))  # each search has false alarms of its own
        proposals = [
            group | {"surprise": group["surprise"] - price}
            for own in searches
            for group in own
            if group["evidence"] >= 0
        ]
        groups = distinct((group for group in proposals if "flow" not in group), pointedness)
        return groups[: 2 * self.most_groups] + [group for group in proposals if "flow" in group]


def _tables(scene: Scene, groups: list[Proposal]) -> dict[str, pd.DataFrame]:
    listed = [
        {key: value for key, value in group.items() if key not in _NO_COLUMNS} for group in groups
    ]
    table = pd.DataFrame(listed, columns=None if groups else _COLUMNS)
    table["confident"] = table["false_alarms"].astype(float) < STRONG
    members = member_table([scene.order[group["nodes"]] for group in groups])
    roles = [group.get("roles", [""] * len(group["nodes"])) for group in groups]
    tables = {
        "groups": table,
        "members": members.assign(role=np.concatenate([[], *roles]).astype(str)),
    }
    if any("rows" in group for group in groups):
        rows = [
            scene.graph.edge_rows[np.sort(group.get("rows", np.empty(0, int)))] for group in groups
        ]
        tables["group_rows"] = member_table(rows).rename(columns={"node": "row"})
    return tables
