"""Label-free search for rings, blocks, flows, farms and odd nodes, in ARISE's frame."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gadengine.detectors.contract import Detector, Gives
from gadengine.detectors.detection import STRONG, Detection, member_table
from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, distinct
from gadengine.detectors.rings.dense import dense_groups
from gadengine.detectors.rings.farms import shared_identifiers, shared_profiles
from gadengine.detectors.rings.flows import flows
from gadengine.detectors.rings.layers import layers_of
from gadengine.detectors.rings.likeness import Likeness, learn_likeness
from gadengine.detectors.rings.oddness import oddness
from gadengine.detectors.rings.reasons import explain_group, explain_node
from gadengine.detectors.rings.scene import Scene
from gadengine.graph import Graph
from gadengine.options import DEFAULT_ALPHA, option

_COLUMNS = ["kind", "evidence", "false_alarms", "topology"]


@dataclass
class Rings(Detector):
    """Groups that neither luck nor a community explains (topology), and odd nodes (attribute).

    Each graph is its own background, so fitting keeps nothing.
    """

    name = "rings"
    gives = Gives(alpha=True, groups=True)

    most_groups: int = option(2_000, "The most groups to list.", least=1)
    flows: bool = option(True, "Whether to look for fans and cycles.")

    explain_group = staticmethod(explain_group)
    explain_node = staticmethod(explain_node)

    def examine(self, graph: Graph) -> Detection:
        scene = Scene.of(graph)
        likeness = learn_likeness(scene)
        self.report(0.2)
        nodes = oddness(scene, likeness).set_axis(scene.order).sort_index()
        groups = distinct(self._proposals(scene, likeness), _pointedness)
        groups = sorted(groups, key=lambda group: -round(group["surprise"], 3))[: self.most_groups]

        members = [scene.order[group.pop("nodes")] for group in groups]
        topology = np.zeros(len(graph))
        for group, own in zip(groups, members, strict=True):
            surprise, suspicion = group.pop("surprise"), 1 - group.get("innocence", 0)
            group["false_alarms"] = np.exp(-max(surprise, -np.log(len(groups))))
            group["topology"] = suspicion * _weight(surprise, len(own))
            topology[own] = np.maximum(topology[own], group["topology"])
        table = pd.DataFrame(groups, columns=None if groups else _COLUMNS)
        table["confident"] = table["false_alarms"].astype(float) < STRONG
        return Detection(
            nodes.reset_index(drop=True).assign(topology=topology),
            {"groups": table, "members": member_table(members)},
        )

    def _proposals(self, scene: Scene, likeness: Likeness) -> list[Proposal]:
        searches = [shared_profiles(scene)]
        clones = np.zeros(len(scene), bool)
        for farm in searches[0]:
            clones[farm["nodes"]] = farm["surprise"] > -np.log(STRONG)
        likeness = likeness.without(clones)
        searches += shared_identifiers(scene)
        for layer in layers_of(scene):
            self.report(0.5)
            searches.append(dense_groups(layer, likeness))
        self.report(0.8)
        searches += flows(scene, self.most_groups) if self.flows else ()
        price = np.log(len(searches))  # each search has false alarms of its own
        return [
            group | {"surprise": group["surprise"] - price}
            for own in searches
            for group in own
            if group["evidence"] >= 0
        ]


def _pointedness(group: Proposal) -> float:
    """Of strong leads that overlap, the one stands that says most about each member."""
    beyond = group["surprise"] + np.log(STRONG)
    return beyond / len(group["nodes"]) if beyond > 0 else beyond


def _weight(surprise: float, size: int) -> float:
    """Rises with the odds against a false alarm on a member, to 1 at the default alpha."""
    nats = np.logaddexp(0, surprise - np.log(size))
    return DEFAULT_ALPHA / (1 - DEFAULT_ALPHA) * nats / (nats + constants.SURE)
