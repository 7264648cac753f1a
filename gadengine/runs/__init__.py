"""Running detectors on a graph, and the Run that results."""
