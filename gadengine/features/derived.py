"""Named node features that come from the edges alone."""

import numpy as np
import pandas as pd

from gadengine.features.encoding import MOST_CATEGORIES
from gadengine.graph import Graph
from gadengine.kernels.neighbourhoods import neighbour_mean


def structure_columns(graph: Graph, core: np.ndarray, triangles: np.ndarray) -> pd.DataFrame:
    degree = graph.degree.astype(np.float64)
    return pd.DataFrame(
        {
            "neighbours": degree,
            "core number": core,
            "neighbours' mean degree": neighbour_mean(graph.adjacency, degree),
            "clustering": triangles / np.maximum(degree * (degree - 1) / 2, 1),
        },
        dtype=np.float32,
    )


def relation_columns(graph: Graph) -> pd.DataFrame:
    """A node's links in each of the commonest relations, and the crowds that share its values."""
    commonest = sorted(graph.relations.items(), key=lambda item: -item[1].nnz)[:MOST_CATEGORIES]
    columns = {f"links of {name}": np.diff(links.indptr) for name, links in commonest}
    if (found := graph.identifiers) is not None:
        for kind, values in found.values.groupby("kind", observed=True).indices.items():
            columns[f"others on its {kind}"] = found.held[:, values] @ (found.holders[values] - 1)
    return pd.DataFrame(columns, index=range(len(graph)))
