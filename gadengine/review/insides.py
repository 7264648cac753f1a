"""The inner workings of a run's detectors, as tables to draw."""

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, TEST, UNKNOWN, labels_of
from gadengine.kernels.ranks import highest
from gadengine.runs.run import Run

MAP_METHODS = {"pca": "PCA", "t-sne": "t-SNE"}


def score_plane(run: Run, detector: str, alpha: float, top: int, most: int) -> pd.DataFrame:
    """Nodes' topology and attribute scores, by position, and whether each is in the ``top``.

    Of a graph with more than ``most`` nodes: the top, the extremes of each score, and a sample.
    """
    nodes, score = run.detections[detector].nodes, run.score(detector, alpha)
    leading = highest(score, top)
    extremes = (highest(nodes[part].to_numpy(), most // 8) for part in ("topology", "attribute"))
    sample = np.arange(0, len(score), -(-len(score) // most))
    shown = np.unique(np.concatenate([leading, *extremes, sample]))
    return nodes.iloc[shown][["topology", "attribute"]].assign(
        node=run.graph.ids[shown],
        score=score[shown],
        top=np.isin(shown, leading),
        anomalous=labels_of(run.graph)[shown] == ANOMALOUS,
    )


def region_tree(run: Run, detector: str, alpha: float) -> pd.DataFrame:
    """Nested groups by number, outer ones first, with each one's ``parent``; 0 is none."""
    regions = run.substructures(alpha, detector).set_index("substructure")
    regions = regions[regions["detector"] == detector].sort_index()
    regions = regions.sort_values("size", ascending=False, kind="stable")
    starts, members = run.membership.indptr, run.membership.indices
    innermost, parents = np.zeros(len(run.graph), int), []
    for number in regions.index:
        inside = members[starts[number - 1] : starts[number]]
        parents.append(innermost[inside[0]])
        innermost[inside] = number
    return regions.assign(parent=np.array(parents, int))


def attention_by_class(
    run: Run, detector: str, verdicts: np.ndarray
) -> tuple[dict[str, np.ndarray], str]:
    """The attention on the high-pass filter, and which nodes that is for."""
    labels, held_out = labels_of(run.graph, verdicts), run.split == TEST
    labels = np.where(held_out, labels, UNKNOWN) if held_out.any() else labels
    high = run.attention(detector)[:, -1]
    by_class = {"normal": high[labels == NORMAL], "anomalous": high[labels == ANOMALOUS]}
    return by_class, "held-out" if held_out.any() else "labelled"


def embedding_map(
    run: Run, detector: str | None = None, method: str = "pca", most: int = 2_000
) -> pd.DataFrame:
    """Nodes' places ``x`` and ``y`` in a plane, from the directions of their embeddings.

    Args:
        run: The run.
        detector: As for ``Run.embeddings``.
        method: ``pca``, or ``t-sne``, which takes some seconds.
        most: A larger graph is shown by its highest nodes, a fifth of this, and a random sample.

    Example:
        >>> arise = gadengine.make_detector("arise", epochs=1, rounds=1)
        >>> list(gadengine.review.embedding_map(gadengine.detect(gadengine.sample_graph(), arise)))
        ['node', 'x', 'y', 'score', 'anomalous']
    """
    if method not in MAP_METHODS:
        raise InputError(f"A map is made by {' or '.join(MAP_METHODS)}, not {method!r}.")
    score, rng = run.score(detector or "score"), np.random.default_rng(0)
    sample = rng.choice(len(score), min(most, len(score)), replace=False)
    shown = np.sort(pd.unique(np.r_[highest(score, max(most // 5, 1)), sample])[:most])
    vectors = run.embeddings(detector)[shown].astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    vectors = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, 1)))  # one may be all there is
    places = vectors @ np.linalg.svd(vectors, full_matrices=False).Vh[:2].T
    if method == "t-sne" and places.any():
        from sklearn.manifold import TSNE

        perplexity = min(30, (len(shown) - 1) / 3)
        places = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(vectors)
    columns = {"node": run.graph.ids[shown], "x": places[:, 0], "y": places[:, 1]}
    anomalous = labels_of(run.graph)[shown] == ANOMALOUS
    return pd.DataFrame(columns | {"score": score[shown], "anomalous": anomalous}, shown)
