"""Detectors on a card and, without one, on torch's own CPU and meta devices.

A meta tensor has no values and will not mix with a CPU tensor, so a tensor left behind or a value
read inside a step fails here as it would on a card.
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gadengine import InputError, detect, make_detector
from gadengine.detectors.device import on_device
from gadengine.kernels.card import Card

needs_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA card")


@pytest.fixture
def mixed(planted):
    words = sp.random_array((len(planted), 200), density=0.05, dtype=np.float32, rng=0)
    return replace(planted, sparse_attributes=words.tocsr())


@pytest.fixture
def reads(monkeypatch):
    """Puts the detectors on the meta device, and lists each copy back to the host."""
    meta, copies = torch.device("meta"), []

    def to_host(tensor):
        copies.append(tensor.shape)
        assert tensor.is_meta
        return torch.rand(tensor.shape)

    monkeypatch.setattr("gadengine.detectors.device.on_device", lambda _: nullcontext(meta))
    monkeypatch.setattr(
        "gadengine.detectors.amnet.filters.upload_sparse",
        lambda matrix, device: torch.empty(matrix.shape, device=device),
    )
    monkeypatch.setattr("gadengine.detectors.adam.adamw", Mock())  # it has no meta kernel
    monkeypatch.setattr(torch.Tensor, "cpu", to_host)
    return copies


def test_arise_reads_back_only_its_results(mixed, reads):
    detect(mixed, [make_detector("arise", epochs=3, rounds=3)])
    assert reads == [(len(mixed),), (len(mixed), 64)]


def test_amnet_reads_back_once_an_epoch_however_many_steps_it_has(mixed, reads):
    detect(mixed, [make_detector("amnet", epochs=3, batch_size=50)])
    assert len(reads) == 3 * 2 + 4  # logits and attention each epoch; filters and embeddings too


def test_a_full_card_gets_a_plain_message(monkeypatch):
    monkeypatch.setattr("gadengine.kernels.devices.choose", lambda _: Card("cuda", "a card"))
    with pytest.raises(InputError, match="--device to cpu"), on_device("auto"):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")


def refuse(*_, **__):
    raise TypeError("a tensor on a card cannot mix with NumPy")


@pytest.mark.parametrize("attributes", ["dense", "wide", "mixed", "none"])
def test_the_cards_code_on_torch_agrees_with_numpy(planted, mixed, attributes, monkeypatch):
    wide = planted.attributes @ np.random.default_rng(0).normal(size=(12, 80))
    graph = {
        "dense": planted,
        "wide": replace(
            planted, attributes=wide + np.random.default_rng(1).normal(size=wide.shape)
        ),
        "mixed": mixed,
        "none": replace(planted, attributes=planted.attributes[[]]),
    }[attributes]
    detectors = ["rings", "proximity", make_detector("trees", boosting_rounds=5)]
    expected, uploads, put = detect(graph, detectors, device="cpu"), [], Card.put
    for module in ("kernels.devices", "runs.runner"):
        monkeypatch.setattr(f"gadengine.{module}.choose", lambda _: Card("cpu", "torch"))
    monkeypatch.setattr(Card, "put", lambda card, values: uploads.append(1) or put(card, values))
    monkeypatch.setattr("gadengine.kernels.devices._sum", refuse)
    monkeypatch.setattr("gadengine.kernels.devices._dot", refuse)
    monkeypatch.setattr(torch.Tensor, "__array__", refuse)
    monkeypatch.setattr(torch.Tensor, "__array_wrap__", refuse)
    found = detect(graph, detectors)
    assert uploads and found.settings["ran_on"] == "torch"
    assert found.members().equals(expected.members())
    for name in found.detections:
        assert np.corrcoef(found.score(name), expected.score(name))[0, 1] > 0.999


def test_asking_for_a_missing_card_is_refused_before_any_work(planted, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="No CUDA card"):
        detect(planted, ["rings"], device="cuda", progress=pytest.fail)


@pytest.fixture
def dead_card(monkeypatch):
    """A card that torch lists, and on which nothing runs."""
    listed = Mock(wraps=torch)  # torch's own code must not be deceived, or it calls the driver
    listed.cuda.is_available.return_value = True
    listed.ones.side_effect = RuntimeError("CUDA error: no kernel image is available\nfor ...")
    monkeypatch.setattr("gadengine.kernels.card.torch", listed)
    monkeypatch.setattr("gadengine.kernels.devices._has_driver", lambda: True)


def test_auto_passes_over_a_card_that_cannot_run_and_says_so(planted, quick, dead_card):
    auto, cpu = (detect(planted, quick[1:3], device=device) for device in ("auto", "cpu"))
    assert auto.scores().equals(cpu.scores())
    assert "cannot run (CUDA error: no kernel image is available)." in auto.notes[0]
    with pytest.raises(InputError, match="cannot run"):
        detect(planted, ["rings"], device="cuda", progress=pytest.fail)


@pytest.mark.cuda
@needs_card
@pytest.mark.parametrize("name", ["rings", "arise", "amnet", "trees"])
def test_the_card_agrees_with_the_cpu(mixed, name):
    short = {"epochs": 10} if name in ("arise", "amnet") else {}
    on_cpu, on_card = (
        detect(mixed, [make_detector(name, **short)], device=device).score(name)
        for device in ("cpu", "cuda")
    )
    assert np.corrcoef(on_cpu, on_card)[0, 1] > 0.99
