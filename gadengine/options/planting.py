"""What to plant in a graph. The defaults are ARISE's recipe for a graph the size of Cora."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from gadengine.errors import InputError
from gadengine.options.declaration import check_options, option

if TYPE_CHECKING:
    from gadengine.graph import Graph

SCHEMES, EVASIONS = "Laundering, farms and smears", "Evasions"
TYPOLOGIES = (
    "scatter-gather",
    "chain",
    "stack",
    "gather-scatter",
    "bipartite",
    "structuring",
    "fan-in",
    "fan-out",
)
_scheme = partial(option, section=SCHEMES, least=0)
_evasion = partial(option, section=EVASIONS, least=0)


@dataclass(frozen=True)
class Injection:
    """What ``inject`` plants. No node takes part in more than one anomaly.

    ``gadengine inject --help`` describes each field.

    Example:
        >>> gadengine.Injection(rings=3, ring_size=8, density=0.7).attribute_anomalies
        75
    """

    rings: int = option(5, "Groups whose members are linked to each other.", least=0)
    ring_size: int = option(15, "The nodes in a ring.", least=3)
    largest_ring: int | None = option(
        None, "Draw each ring's size up to this.", kind=int, least=3, label="Ring size, up to"
    )
    density: float = option(
        1.0,
        "The share of a group's pairs to link; 0.9 is the paper's edge-drop variant.",
        positive=True,
        most=1,
    )
    densest: float | None = option(
        None,
        "Draw each group's density up to this.",
        kind=float,
        positive=True,
        most=1,
        label="Density, up to",
    )
    blocks: int = option(0, "Groups of two sides, linked across.", least=0)
    block_size: int = option(15, "The nodes on each side of a block.", least=2)
    camouflage: float = option(
        0.5, "Edges to popular honest nodes, for each edge of a block.", least=0
    )
    attribute_anomalies: int = option(75, "Nodes that get another node's attributes.", least=0)
    swap: str = option(
        "farthest",
        "Whose attributes they get: the farthest of 50 nodes, as in the paper, or one drawn "
        "evenly, so that the norm tells nothing.",
        choices=("farthest", "even"),
    )
    cycles: int = _scheme(0, "Sums that go round, each hop soon after the last.")
    cycle_size: int = _scheme(5, "The nodes on a cycle.", least=3)
    farms: int = _scheme(0, "Groups with one cloned profile, and no new links.")
    smears: int = _scheme(0, "Groups that mark 3 well-liked items down, and rate 10 as others do.")
    farm_size: int = _scheme(25, "The nodes in a farm or a smear.", least=2)
    repeats: int = _evasion(1, "Run each scheme this many times.", least=1)
    split: int = _evasion(1, "Pay each amount in this many parts.", least=1, label="Split in")
    ring_camouflage: float = _evasion(0.0, "Edges to popular nodes, for each edge of a ring.")
    hub_links: int = _evasion(0, "One member of each ring links to this many honest nodes.")
    clone: bool = _evasion(False, "The members of each group share one profile.")
    schemes: int = _scheme(0, "Laundering schemes. Their rows are labelled too.")
    scheme_size: int = _scheme(9, "The accounts in a laundering scheme.", least=6)
    typology: str = option(
        "mixed",
        "Their shape; mixed takes each in turn.",
        choices=("mixed", *TYPOLOGIES),
        section=SCHEMES,
    )

    def __post_init__(self) -> None:
        check_options(self)
        for upper, lower in (("largest_ring", "ring_size"), ("densest", "density")):
            high, low = getattr(self, upper), getattr(self, lower)
            if high is not None and high < low:
                raise InputError(f"{upper} must be at least the {lower} of {low}, not {high}.")
        groups = self.rings + self.blocks + self.cycles + self.farms + self.smears + self.schemes
        if not (groups or self.attribute_anomalies):
            raise InputError("Nothing to plant: ask for some groups or attribute anomalies.")

    @property
    def most_rows(self) -> float:
        largest = self.largest_ring or self.ring_size
        ring = largest * (largest - 1) / 2 * (1 + self.ring_camouflage) + self.hub_links
        rows = self.rings * ring + self.blocks * self.block_size**2 * (1 + self.camouflage)
        rows += self.cycles * self.cycle_size + self.smears * self.farm_size * 13
        rows += self.schemes * self.scheme_size**2 / 3
        return rows * self.repeats * self.split

    @property
    def typologies(self) -> list[str]:
        """That of each laundering scheme."""
        kinds = TYPOLOGIES if self.typology == "mixed" else [self.typology]
        return [kinds[number % len(kinds)] for number in range(self.schemes)]

    @classmethod
    def suited_to(cls, graph: Graph) -> Injection:
        """About as many anomalies as the paper plants in a graph of this size.

        Args:
            graph: The graph to plant in.

        Example:
            >>> gadengine.Injection.suited_to(gadengine.sample_graph()).rings
            5
        """
        rings = min(max(round(len(graph) / 550), 1), 20)
        size = min(max(len(graph) // 10, 3), cls.ring_size)
        return cls(rings, size, attribute_anomalies=rings * size * graph.has_attributes)

    @classmethod
    def from_ratio(
        cls, topology: int, attribute: int, total: int = 150, ring_size: int = 15
    ) -> Injection:
        """Share anomalies out between rings and odd attributes, as nearly as whole rings can.

        Args:
            topology: The rings' part of the ratio.
            attribute: The odd attributes' part.
            total: How many nodes to make anomalous.
            ring_size: The nodes in a ring.

        Example:
            >>> recipe = gadengine.Injection.from_ratio(7, 3)
            >>> recipe.rings, recipe.attribute_anomalies
            (7, 45)
        """
        if min(topology, attribute) < 0 or topology + attribute == 0:
            raise InputError(f"{topology}:{attribute} is no ratio; give one such as 7:3.")
        recipe = cls(ring_size=ring_size)
        in_rings = total * topology / (topology + attribute)
        rings = min(round(in_rings / ring_size), total // ring_size)
        return replace(recipe, rings=rings, attribute_anomalies=total - rings * ring_size)
