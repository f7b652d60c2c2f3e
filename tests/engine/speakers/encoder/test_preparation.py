import numpy as np
import onnx
import pytest

from tests.encoders import tiny_encoder
from workbench.engine.speakers.scorers.encoder import graph, preparation
from workbench.engine.speakers.scorers.encoder.location import prepared_folder
from workbench.engine.speakers.scorers.encoder.network import Network
from workbench.engine.speakers.scorers.encoder.runtime import Runner


def features(frames):
    ramp = np.linspace(0.5, 2, frames, dtype=np.float32)[:, None]
    return np.random.default_rng(frames).standard_normal((frames, 80), np.float32) * ramp


def prepared_like_its_file(path, lengths):
    """The kinds of node that run, once their embeddings have proved to be the file's own."""
    model = onnx.load(path)
    graph.average_over_real_frames(model.graph)
    fast = preparation.prepared(path.read_bytes(), path.name).graph
    original, runner = Runner(model.SerializeToString()), Runner(fast)
    for batch in (features(frames)[None] for frames in lengths):
        np.testing.assert_allclose(runner.run(batch)[0], original.run(batch)[0], rtol=1e-4, atol=1e-4)
    return {node.op_type for node in onnx.load_model_from_string(fast).graph.node}


def test_masks_are_computed_by_segment_at_any_length(tmp_path):
    path = tiny_encoder(tmp_path / "masked.onnx", mask_taps=1)
    assert "Expand" not in prepared_like_its_file(path, [40, 41, 79, 80, 81, 1023])


def test_campplus_is_rewritten(real_encoder):
    assert "Expand" not in prepared_like_its_file(real_encoder, [40, 403])


def test_what_only_looks_like_a_mask_runs_as_it_was_written(tmp_path):
    assert "Expand" in prepared_like_its_file(tiny_encoder(tmp_path / "alike.onnx", mask_taps=3), [81])


@pytest.mark.parametrize("oddity", [{"mask_taps": 1}, {"pooling": "maximum"}])
def test_a_file_is_prepared_once_and_again_if_its_copy_is_damaged(oddity, tmp_path, monkeypatch):
    contents = tiny_encoder(tmp_path / "own.onnx", **oddity).read_bytes()
    runs, prepare = [], preparation._prepare
    monkeypatch.setattr(preparation, "_prepare", lambda contents: runs.append(1) or prepare(contents))
    first, second = Network(contents, "own"), Network(contents, "own")
    assert len(runs) == 1
    (kept,) = prepared_folder().iterdir()
    damaged = bytearray(kept.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    kept.write_bytes(damaged)
    third = Network(contents, "own")
    assert len(runs) == 2
    for later in (second, third):
        np.testing.assert_array_equal(later.embed(features(100)), first.embed(features(100)))
        np.testing.assert_array_equal(later.fingerprint, first.fingerprint)
        np.testing.assert_equal(later.head and vars(later.head), first.head and vars(first.head))


def test_only_a_few_copies_are_kept(tmp_path):
    for seed in range(5):
        Network(tiny_encoder(tmp_path / "own.onnx", seed=seed).read_bytes(), "own")
    assert len(list(prepared_folder().iterdir())) == 3


def test_an_encoder_runs_where_no_copy_can_be_kept(tmp_path):
    prepared_folder().touch()
    assert Network(tiny_encoder(tmp_path / "own.onnx").read_bytes(), "own").embed(features(100)).any()
