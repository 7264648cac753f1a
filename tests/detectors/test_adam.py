import subprocess
import sys

import pytest
import torch

from gadengine.detectors.adam import Adam


@pytest.mark.parametrize("decay", [0, 1])
def test_it_takes_the_steps_of_torchs_adamw(decay):
    start = torch.randn(5, 3, generator=torch.Generator().manual_seed(0))
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    mine, plain = Adam([ours], 0.1, decay), torch.optim.AdamW([theirs], 0.1, weight_decay=decay)
    for _ in range(10):
        plain.zero_grad()
        for weight, optimiser in ((ours, mine), (theirs, plain)):
            (weight.T @ weight).sin().sum().backward()
            optimiser.step()
    assert torch.allclose(ours, theirs, atol=1e-4) and not torch.allclose(ours, start, atol=0.1)


def test_training_does_not_load_torchs_compiler():
    script = """
import sys, gadengine
detectors = [gadengine.make_detector(name, epochs=1) for name in ("arise", "amnet")]
print(*gadengine.detect(gadengine.sample_graph(), detectors, device="cpu").detections)
print("torch._dynamo" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"arise", "amnet"} <= set(printed) and printed[-1] == "False"
