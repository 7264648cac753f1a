"""What to look at next, and why."""

from gadengine.review.contrasts import node_contrasts
from gadengine.review.differences import compare_runs
from gadengine.review.exploration import paths_to, search, source_rows
from gadengine.review.insides import embedding_map
from gadengine.review.likeness import similar_nodes
from gadengine.review.queues import group_queue, node_queue, row_queue
from gadengine.review.reasons import group_reasons, group_rows, node_reasons, row_reasons
from gadengine.review.stopping import audit
from gadengine.review.trails import follow_money

__all__ = [
    "audit",
    "compare_runs",
    "embedding_map",
    "follow_money",
    "group_queue",
    "group_reasons",
    "group_rows",
    "node_contrasts",
    "node_queue",
    "node_reasons",
    "paths_to",
    "row_queue",
    "row_reasons",
    "search",
    "similar_nodes",
    "source_rows",
]
