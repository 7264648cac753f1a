"""Running detectors, and everything done with the result."""
