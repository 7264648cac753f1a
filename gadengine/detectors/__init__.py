"""The contract that detectors keep, their registry, and a folder for each."""
