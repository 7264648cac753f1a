"""Every constant of the model. ``benchmarks.constants`` halves and doubles each."""

MOST_FRAUD = 0.2
"""The share of nodes in schemes, at most. Groups that are more common than that are ordinary."""

CLOSENESS = 2
"""Members link by this power of their closeness, as a shared contact is but half inside."""

DOUBT = 2.0
"""What a community explains is uncertain, by this many times the root of its nats."""

ONE_RELATION = 0.75
"""A group with this share of its links in one relation is judged against that one alone."""

HOUSEHOLD = 5
"""So many share a device, an address or a profile with no cause for surprise."""

SHARING = 8
"""Twice as many do so 2^8 times more rarely, until the graph shows a heavier tail."""

TWIN = 1 / 3
"""Profiles are near-identical within this share of the usual distance to the nearest one."""

CLONES = 0.1
"""In most columns, clones are nearer each other than all but this share of linked pairs."""

DISSENT = 0.05
"""The share of ratings, at each end, that are far from their item's others."""

DEALING = 0.015
"""Rows of one pair within this share of the whole period of each other are one dealing."""

LOCKSTEP = 1 / 8
"""Rows reach a target together when their gaps are under this share of its mean gap."""

RHYTHM = 0.15
"""The spread of a standing relation's gaps, over their mean. Months differ by less."""

USUAL_HUBS = 10
"""Among the amounts of standing relations, the graph's others count as this many hubs'."""

HABITS = 1.5
"""People have usual sums and hours, so this many alike dealings tell as much as one would."""

BUSY = 16
"""Counterparties from which a hub has seasons and prices of its own, so that more tell less."""

RIVALRY = 0.7
"""A motif holds a web together if it has this share of the nats of any other on its dealings."""

CONDUCT = 0.75
"""The share of the weight left that goes to what a node does, before where it lies."""

TAIL = 0.1
"""The share of nodes in a measure's tail. Those below it set the scale."""

EARNED = 2.5
"""The z-score for a node's nat beyond the tail, for each nat that all exceed it on average."""

POSITION = 0.05
"""What position alone is worth, beside evidence on what a node is or does."""

ODDEST = 0.25
"""The oddest node's score, where a certain group's is 1: some node is oddest in any graph."""

SURE = 5.0
"""Nats against a member's being a false alarm, which earn half a certain group's score."""
