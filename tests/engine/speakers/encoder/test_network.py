import os
import subprocess
import sys

import numpy as np
import pytest

from tests.encoders import tiny_encoder
from workbench.engine.arrays import unit
from workbench.engine.errors import Cancelled, WorkbenchError
from workbench.engine.speakers.scorers.encoder.embedding import embed, embed_windows, split_into_stretches
from workbench.engine.speakers.scorers.encoder.filter_banks import band_powers, network_input
from workbench.engine.speakers.scorers.encoder.network import load_network


@pytest.fixture
def network(tmp_path):
    return load_network(tiny_encoder(tmp_path / "tiny.onnx"))


@pytest.fixture
def speech(spoken):
    return spoken("Alto")[0][:48_000]


@pytest.fixture
def trunk_inputs(network, monkeypatch):
    """The frame count of each run of the trunk."""
    lengths, trunk = [], network.trunk
    monkeypatch.setattr(network, "trunk", lambda features: lengths.append(len(features)) or trunk(features))
    return lengths


def embedding_of(network, setup, samples, weights=None, **options):
    analysis = setup.analyse(samples)
    return embed(network, analysis, analysis.frames, weights, **options)


def test_the_filter_bank_is_kaldis_with_each_frame_centred_on_the_grid(speech):
    kaldi = pytest.importorskip("kaldi_native_fbank")
    speech = speech + np.random.default_rng(0).normal(0, 0.01, len(speech)).astype(np.float32)
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(16_000, speech[2 * 160 - 200 :].tolist())  # its first window is our frame 2
    expected = [bank.get_frame(frame) for frame in range(200)]
    powers = np.maximum(band_powers(speech, range(2, 202)), np.finfo(np.float32).eps)  # Kaldi's floor
    np.testing.assert_allclose(np.log(powers), expected, atol=0.01)


def input_of(samples):
    return network_input(band_powers(samples, range(len(samples) // 160)))


def assert_cut_rightly(network, samples, tolerance):
    hidden, whole = network.trunk(input_of(samples)), network.embed(input_of(samples))
    pooled = network.head.pool(hidden, np.full(len(hidden), 1 / len(hidden), np.float32))
    assert np.linalg.norm(pooled - whole) < tolerance * np.linalg.norm(whole)


def test_the_cut_graph_gives_the_whole_graphs_embedding(network, speech):
    assert_cut_rightly(network, speech, 0.01)  # its deviation divides by n, and CAM++'s by n − 1


@pytest.mark.parametrize("oddity", [{}, {"pooling": "maximum"}])
def test_windows_embed_together_as_they_do_alone(oddity, tmp_path, default_setup, speech):
    network = load_network(tiny_encoder(tmp_path / "own.onnx", **oddity))
    analysis = default_setup.analyse(np.concatenate([speech, np.zeros(32_000, np.float32)]))
    windows = [range(30), range(100), range(50, 150), range(250, 350), range(380, 480)]
    weights = {each: np.linspace(0, 1, len(each), dtype=np.float32) for each in windows}
    together = dict(zip(windows, embed_windows(network, analysis, windows, [*weights.values()]), strict=True))
    unweighted = embed_windows(network, analysis, windows)[1]
    np.testing.assert_allclose(unweighted, embed(network, analysis, windows[1]), atol=2e-3)
    for window in windows:
        np.testing.assert_allclose(
            together[window], embed(network, analysis, window, weights[window]), atol=2e-3
        )


def test_campplus_is_cut_too(real_encoder, speech):
    assert_cut_rightly(load_network(real_encoder), speech, 1e-4)


@pytest.mark.parametrize("oddity", [{"pooling": "maximum"}, {"last": "Relu"}])
def test_a_graph_that_cannot_be_cut_runs_whole_without_the_dropped_frames(
    oddity, tmp_path, default_setup, speech, spoken
):
    network = load_network(tiny_encoder(tmp_path / "own.onnx", **oddity))
    assert network.head is None
    weights = (np.arange(400) < 290).astype(np.float32)
    endings = [np.concatenate([speech, spoken(name)[1][8000:24_000]]) for name in ("Bass", "Soprano")]
    first, second = (embedding_of(network, default_setup, each, weights) for each in endings)
    np.testing.assert_allclose(first, second, atol=1e-5)
    assert first @ unit(network.embed(input_of(speech[:46_400]))) > 0.999


@pytest.mark.parametrize(("gain", "offset"), [(1e-3, 0), (30, 0), (1, 0.3)])
def test_level_and_dc_offset_do_not_matter(gain, offset, network, default_setup, speech):
    speech = speech + np.random.default_rng(0).normal(0, 1e-3, len(speech)).astype(np.float32)
    changed = embedding_of(network, default_setup, speech * gain + offset)
    np.testing.assert_allclose(changed, embedding_of(network, default_setup, speech), atol=2e-3)


def test_digital_silence_does_not_count(network, default_setup, speech):
    padded = embedding_of(network, default_setup, np.pad(speech, (32_000, 0)))
    assert padded @ embedding_of(network, default_setup, speech) > 0.999
    assert not embedding_of(network, default_setup, np.zeros(8000, np.float32)).any()


@pytest.mark.parametrize("samples", [100, 400, 1000, 6500])
def test_the_shortest_sounds_have_an_embedding(samples, network, default_setup, speech):
    embedding = embedding_of(network, default_setup, speech[20_000:][:samples])
    assert np.linalg.norm(embedding) == pytest.approx(1)


@pytest.mark.parametrize(
    "frames", [range(3), range(767), range(500, 530), range(255, 1279), range(7, 99_999)]
)
def test_stretches_cover_the_frames_and_are_neither_long_nor_needlessly_short(frames):
    stretches = split_into_stretches(frames)
    assert [frame for stretch in stretches for frame in stretch] == list(frames)
    assert all(min(256, len(frames)) <= len(stretch) < 1024 for stretch in stretches)


def test_new_weights_and_a_moved_selection_reuse_the_trunk(network, trunk_inputs, default_setup):
    analysis = default_setup.analyse(np.random.default_rng(0).standard_normal(480_000, np.float32))
    embed(network, analysis, range(3000))
    assert sum(trunk_inputs) == 3000
    trunk_inputs.clear()
    embed(network, analysis, range(3000), np.linspace(0, 1, 3000))
    embed(network, analysis, range(100, 3000))
    assert trunk_inputs == [412]


def test_threads_change_nothing_and_a_cancel_stops_the_work(network, trunk_inputs, default_setup):
    noise = np.random.default_rng(0).standard_normal(480_000, np.float32)
    alone = embedding_of(network, default_setup, noise)
    np.testing.assert_array_equal(embedding_of(network, default_setup, noise, jobs=3), alone)

    def cancel(share_done):
        if share_done > 0:
            raise Cancelled

    trunk_inputs.clear()
    with pytest.raises(Cancelled):
        embedding_of(network, default_setup, noise, progress=cancel)
    assert trunk_inputs == [512]


def test_a_selection_hears_nothing_of_its_neighbours(network, default_setup, speech, spoken):
    endings = [np.concatenate([speech, spoken(name)[0]]) for name in ("Bass", "Soprano")]
    first, second = map(default_setup.analyse, endings)
    before, after = range(100, 250), range(310, 400)
    np.testing.assert_allclose(embed(network, first, before), embed(network, second, before), atol=1e-4)
    assert np.abs(embed(network, first, after) - embed(network, second, after)).max() > 0.01


def test_a_file_that_is_no_encoder_is_refused_by_name(tmp_path):
    (tmp_path / "page.onnx").write_text("<html>")
    (tmp_path / "empty.onnx").touch()
    tiny_encoder(tmp_path / "other.onnx", bands=40)
    for name in ("page", "empty", "other"):
        with pytest.raises(WorkbenchError, match=f"{name}.onnx is not an ONNX speaker encoder"):
            load_network(tmp_path / f"{name}.onnx")
    with pytest.raises(WorkbenchError, match=r"Cannot read .*gone\.onnx"):
        load_network(tmp_path / "gone.onnx")


def test_the_runtime_loads_late_and_with_its_telemetry_off(tmp_path):
    program = """
import os, pathlib, sys
from workbench.engine.speakers.scorers.encoder.location import installed_encoder
installed_encoder()
print("numpy" in sys.modules)
from workbench.engine.speakers.scorers.encoder import scorer, network
print("onnx" in sys.modules, "onnxruntime" in sys.modules)
network.load_network(pathlib.Path(sys.argv[1]))
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    command = [sys.executable, "-c", program, tiny_encoder(tmp_path / "tiny.onnx")]
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "0"}
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["False", "False", "False", "1"]
