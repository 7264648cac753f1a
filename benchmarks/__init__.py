"""Measurements of quality, speed and memory, and the inputs they run on."""
