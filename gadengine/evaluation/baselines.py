"""Rankings that need no model. A detector that cannot beat them has found nothing."""

import numpy as np
import pandas as pd

from gadengine.features import Features
from gadengine.kernels.ranks import percentile


def baseline_scores(features: Features) -> pd.DataFrame:
    """Degree; and, where there are attributes, the larger rank of degree and attribute norm."""
    baselines = {"degree": features.graph.degree}
    if features.magnitude.any():
        ranks = percentile(features.graph.degree), percentile(features.magnitude)
        baselines["degree and norm"] = np.maximum(*ranks)
    return pd.DataFrame(baselines, dtype=np.float32)
