"""What to look at next, and why."""

from gadengine.review.contrasts import node_contrasts
from gadengine.review.exploration import paths_to, search, source_rows
from gadengine.review.queues import group_queue, node_queue
from gadengine.review.reasons import group_reasons, node_reasons

__all__ = [
    "group_queue",
    "group_reasons",
    "node_contrasts",
    "node_queue",
    "node_reasons",
    "paths_to",
    "search",
    "source_rows",
]
