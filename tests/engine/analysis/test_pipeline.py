from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.corpus import clips, noises
from workbench.engine.analysis import blocks, pipeline
from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.grid import all_frames, windows
from workbench.engine.analysis.tracks import GrowingTracks, compute_tracks
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import GENERATED_NOISES, generated_noise
from workbench.engine.errors import Cancelled
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.setup import all_declarations, load_setup


def mean_cm(setup, signals):
    return np.mean([compute_tracks(setup.analyse(signal)).cm.mean() for signal in signals])


@pytest.mark.parametrize("frames", [range(5), range(2, 90, 3), range(0, 100, 40)])
@pytest.mark.parametrize("length", [400, 513])
def test_every_window_is_centred_on_its_frame(frames, length):
    ramp = np.arange(1, 16_001, dtype=np.float32)
    assert windows(ramp, frames, length)[:, length // 2].tolist() == [160 * frame + 1 for frame in frames]


@given(
    st.integers(1, 9000),
    st.sampled_from([1e-12, 1e-4, 1.0, 2.0**31]),
    st.sampled_from(["hiss", "click", "constant", "square", "zeros"]),
    st.sampled_from(["default", "paper"]),
)
def test_any_finite_signal_gives_finite_tracks_of_the_right_length(length, scale, shape, preset):
    index = np.arange(length)
    samples = {
        "hiss": np.random.default_rng(length).normal(size=length),
        "click": index == length // 2,
        "constant": np.ones(length),
        "square": index // 40 % 2,
        "zeros": np.zeros(length),
    }[shape]
    tracks = compute_tracks(load_setup(preset).analyse((samples * scale).astype(np.float32)))
    for values in asdict(tracks).values():
        assert len(values) == -(-length // 160)
        assert np.isfinite(values).all()
    assert ((tracks.cm >= 0) & (tracks.cm <= 1)).all()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_block_edges_do_not_show(spoken, monkeypatch, preset):
    mixture = mix(spoken("Alto", new=True), generated_noise("pink"), snr_db=10)
    whole = asdict(compute_tracks(load_setup(preset).analyse(mixture)))
    for module in (blocks, pipeline):
        monkeypatch.setattr(module, "BLOCK_FRAMES", 37)
    for name, values in asdict(compute_tracks(load_setup(preset).analyse(mixture))).items():
        assert np.mean(np.isclose(values, whole[name], atol=2e-3)) > 0.99, name


def test_a_cache_too_small_for_the_recording_changes_nothing(spoken, default_setup):
    analysis = default_setup.analyse(np.concatenate(spoken("Bass")))
    assert np.array_equal(
        compute_tracks(replace(analysis, cache=BlockCache(1))).cm, compute_tracks(analysis).cm
    )


def test_a_shared_cache_keeps_parameters_apart(spoken, default_setup):
    analysis = default_setup.analyse(spoken("Alto", new=True))
    before = compute_tracks(analysis)
    changed = load_setup(changes={"harmonics.count": 5})
    after = compute_tracks(replace(analysis, parameters=changed.parameters))
    assert not np.allclose(before.cm, after.cm)
    assert np.array_equal(after.cm, compute_tracks(changed.analyse(analysis.signal)).cm)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (name, type(declared.default)(bound))
        for name, declared in all_declarations().items()
        if declared.group in ("harmonics", "lpmcc", "lpcc", "usable")
        for bound in (declared.lowest, declared.highest)
        if bound is not None
    ],
)
def test_every_bound_of_a_parameter_works(spoken, name, value):
    analysis = load_setup(changes={name: value}).analyse(spoken("Alto", new=True)[:8000])
    for values in (compute_tracks(analysis).cm, analysis.harmonic_lpmcc(range(50)), analysis.lpcc(range(50))):
        assert np.isfinite(values).all()


def test_digital_silence_is_neither_reliable_nor_usable(spoken, default_setup):
    tracks = compute_tracks(default_setup.analyse(np.pad(spoken("Alto", new=True), (16_000, 0))))
    assert not (tracks.cm[:95].any() or tracks.usable_knn[:95].any() or tracks.voiced[:90].any())
    assert tracks.cm[100:].mean() > 0.2


def test_the_progress_callback_can_cancel(spoken, default_setup):
    shares = []

    def stop_after_a_block(share_done):
        shares.append(share_done)
        if share_done:
            raise Cancelled

    with pytest.raises(Cancelled):
        compute_tracks(default_setup.analyse(np.concatenate(spoken("Bass"))), progress=stop_after_a_block)
    assert 0 < shares[-1] < 0.5


@pytest.mark.parametrize("name", GENERATED_NOISES)
def test_cm_is_near_zero_on_generated_noise(default_setup, name):
    assert mean_cm(default_setup, [generated_noise(name)[:64_000]]) < 0.02


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_cm_on_real_speech_falls_with_the_snr(corpus, preset):
    setup, speech = load_setup(preset), [samples[:32_000] for _, samples in clips("same_session")[::90]]
    for name, noise in noises("eval").items():
        means = [
            mean_cm(setup, [mix(clip, noise, snr_db=snr, seed=seed) for seed, clip in enumerate(speech)])
            for snr in (30, 10, 0, -10)
        ]
        assert means == sorted(means, reverse=True), name


def test_cm_is_near_zero_on_real_noise(corpus, default_setup):
    on_noise = [mean_cm(default_setup, [noise[:320_000]]) for noise in noises("eval").values()]
    on_speech = mean_cm(default_setup, [samples for _, samples in clips("same_session")[::30]])
    assert max(on_noise) < 0.1  # crowds hold real voices
    assert np.mean(on_noise) < on_speech / 5


def test_a_dc_offset_changes_no_track_even_at_the_ends(default_setup, spoken):
    speech = spoken("Alto", new=True)[8000:40_000]
    plain, offset = (compute_tracks(default_setup.analyse(speech + np.float32(dc))) for dc in (0, 0.25))
    for name, values in vars(plain).items():
        assert np.allclose(getattr(offset, name), values, rtol=1e-4, atol=2e-3), name


def test_tracks_grown_in_any_order_are_the_same(default_setup, spoken):
    speech = np.resize(spoken("Alto", new=True), 17 * 16_000)
    whole, growing = (
        compute_tracks(default_setup.analyse(speech)),
        GrowingTracks(default_setup.analyse(speech)),
    )
    growing.grow(1100)
    assert [growing.has(frame) for frame in (0, 1023, 1024, 1535, 1536)] == [False, False, True, True, False]
    while not growing.complete:
        growing.grow(1100)
    assert all(np.array_equal(getattr(growing.tracks, name), values) for name, values in vars(whole).items())


@pytest.mark.parametrize("noise_samples", [300, 5000])
def test_sparse_windows_are_those_of_the_dense_ones(spoken, noise_samples):
    noise = np.random.default_rng(0).standard_normal(noise_samples, np.float32)
    mixture = mix(spoken("Alto", new=True), noise, snr_db=3)
    frames = range(-10, len(all_frames(mixture)) + 10)
    assert np.array_equal(windows(mixture, frames[::5], 640), windows(mixture[:], frames, 640)[::5])


def test_threads_change_no_number(default_setup, spoken):
    speech = np.resize(spoken("Alto", new=True), 70 * 16_000)
    roster = enrol({name: spoken(name) for name in ("Alto", "Bass")}, default_setup)
    one, two = (compute_tracks(default_setup.analyse(speech), jobs=jobs) for jobs in (1, 2))
    assert all(np.array_equal(getattr(two, name), values) for name, values in vars(one).items())
    one, two = (identify(default_setup.analyse(speech), roster, jobs=jobs) for jobs in (1, 2))
    assert (one.ranking, one.confidence) == (two.ranking, two.confidence)


def test_after_an_edit_only_its_surroundings_are_grown_again(default_setup, spoken):
    plain = default_setup.analyse(np.resize(spoken("Alto", new=True), 30 * 16_000))
    earlier, edit = GrowingTracks(plain), Edit(1020, 1024, (300.0,) * 4)
    for edits in ((), (edit,), (edit, Edit(10, 20, usable=False)), ()):
        growing = GrowingTracks(analysis := replace(plain, edits=edits))
        growing.take_over(earlier)
        assert growing.has(2900) == earlier.complete
        while not growing.complete:
            growing.grow(0)
        assert all(
            np.array_equal(getattr(growing.tracks, name), values)
            for name, values in vars(compute_tracks(analysis)).items()
        )
        earlier = growing
    other = GrowingTracks(replace(plain, parameters=load_setup("paper").parameters))
    other.take_over(earlier)
    assert other.share_done == 0
