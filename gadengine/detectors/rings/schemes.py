"""From what the searches propose to whole schemes, in which a row is explained once."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from gadengine.detectors.detection import STRONG
from gadengine.detectors.rings.calibration import Proposal, is_strong
from gadengine.detectors.rings.circle import Circle, circle_around
from gadengine.detectors.rings.flows import fans_and_cycles
from gadengine.detectors.rings.ledger import Ledger
from gadengine.detectors.rings.partition import circle_schemes
from gadengine.detectors.rings.structuring import structuring
from gadengine.detectors.rings.webs import webs
from gadengine.machine.scratch import tidy

_SAME = 0.75  # of a dense group's rows


def searches_of(ledger: Ledger, most: int) -> Iterator[list[Proposal]]:
    yield from fans_and_cycles(ledger, most)
    tidy()
    if ledger.scene.time is not None:
        yield from webs(ledger, most)
        tidy()
    if ledger.scene.amount is not None:
        yield structuring(ledger, most)


def pointedness(group: Proposal) -> float:
    """Of strong leads that overlap, the one stands that says most about each member."""
    beyond = group["surprise"] + np.log(STRONG)
    return beyond / len(group["nodes"]) if beyond > 0 else beyond


def whole_schemes(
    ledger: Ledger, proposals: list[Proposal]
) -> tuple[list[Proposal], Circle | None]:
    """The groups that stand by themselves, and the schemes that their accounts give away."""
    scene = ledger.scene
    for group in proposals:
        if "rows" not in group:
            group["rows"] = scene.index.among(group["nodes"])
    groups = _explained_once(proposals, len(scene.source))
    real, found, durations = np.zeros(len(ledger), np.float32), np.zeros(len(ledger), bool), []
    for group in groups:
        moves_money = "flow" in group or ("moments" in group and scene.amount is not None)
        if moves_money and (chance := 1.0 if is_strong(group) else group.get("real", 0)):
            own = ledger.dealing[group["rows"]]
            real[own], found[own] = np.maximum(real[own], chance), found[own] | is_strong(group)
            durations.append(ledger.duration(own))
    tidy()
    if not found.any():
        return groups, None
    circle = circle_around(ledger, found, real)
    groups += circle_schemes(ledger, circle.dealings, ~found, max(durations))
    return _explained_once(groups, len(scene.source)), circle


def _explained_once(groups: list[Proposal], rows: int) -> list[Proposal]:
    """Less each whose rows are mostly those of better ones. Strong schemes that overlap are one."""
    kept: list[Proposal] = []
    owner = np.full(rows, -1, np.int32)
    for group in sorted(groups, key=lambda g: (-round(pointedness(g), 3), -len(g["nodes"]))):
        owners = owner[group["rows"]]
        new, number = group["rows"][owners < 0], len(kept)
        inside = 2 * len(new) < len(owners)
        if len(new) < len(owners) and "flow" in group:
            rival, shared = Counter(owners[owners >= 0].tolist()).most_common(1)[0]
            if "flow" not in kept[rival]:
                # Where a block or a farm is this scheme, the scheme says more: when, and which way.
                if kept[rival]["kind"] != "ring" and shared > _SAME * len(kept[rival]["rows"]):
                    kept[rival], owner[new] = _with(group, kept[rival], new[:0]), rival
                    continue
            # A fan takes all its hub's dealings of those days, where a web picks among them.
            elif is_strong(group) and not (inside and "kind" in group):
                kept[rival], owner[new] = _with(kept[rival], group, new), rival
                continue
        if not inside:
            kept.append(group)
            owner[new] = number
    return kept


def _with(scheme: Proposal, other: Proposal, rows: np.ndarray) -> Proposal:
    """Its ``nodes`` are brought up to date when it is described."""
    best = {key: max(scheme[key], other[key]) for key in ("evidence", "surprise")}
    if not len(rows) or scheme.get("kind") == "cycle":  # which is whole once it closes
        return scheme | best
    return {"nodes": scheme["nodes"], "rows": np.r_[scheme["rows"], rows], "flow": True} | best
