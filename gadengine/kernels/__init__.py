"""Graph kernels: arrays in, arrays out."""
