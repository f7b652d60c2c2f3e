import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.signal import correlate, fftconvolve

from tests.voices import voice
from workbench.engine.audio.blockwise import BLOCK_SAMPLES
from workbench.engine.audio.codecs import CODECS, telephone_band, through_codec
from workbench.engine.audio.conditions import Condition
from workbench.engine.audio.made_up_speech import made_up_speech
from workbench.engine.audio.rooms import simulated_response
from workbench.engine.audio.stream import CODEC_DELAY_SAMPLES, Stream
from workbench.engine.errors import WorkbenchError

SPEECH = made_up_speech(11, np.random.default_rng(1)) / 20
SOUNDS = {"other": voice("high", 1.5), "silence": np.zeros(800, np.float32), "talk": SPEECH}
EVERYTHING = Condition(room_s=0.5, talker="other", tir_db=6, noise="pink", snr_db=12, codec="gsm", seed=2)


def ratio_db(one, other):
    return 10 * np.log10(np.var(one, dtype=float) / np.var(other, dtype=float))


def test_the_chain_is_room_then_talker_and_noise_then_codec():
    stages = EVERYTHING.stages(SPEECH[:64_000], SOUNDS)
    target, talker, noise = stages.target[:], stages.interferer[:], stages.noise[:]
    reverberant = fftconvolve(SPEECH, simulated_response(0.5, 1, 2))[:64_000]
    assert np.allclose(target, reverberant * SPEECH[:64_000].std() / reverberant.std(), atol=1e-5)
    assert (ratio_db(target, noise), ratio_db(target, talker)) == pytest.approx((12, 6), abs=0.01)
    assert stages.achieved_ratios_db() == pytest.approx((12, 6), abs=0.01)
    assert np.array_equal(stages.heard[:], through_codec(target + talker + noise, "gsm"))


def test_a_stretch_equals_that_part_of_the_whole_even_after_storing():
    whole = EVERYTHING.apply(SPEECH, SOUNDS)[:]
    stored = Condition.model_validate_json(EVERYTHING.model_dump_json())
    heard = pickle.loads(pickle.dumps(stored.apply(SPEECH, SOUNDS)))
    for stretch in (slice(170_000, None), slice(BLOCK_SAMPLES - 9, BLOCK_SAMPLES + 9), slice(5, 5)):
        assert np.array_equal(heard[stretch], whole[stretch])


@pytest.mark.parametrize(("room_s", "distance_m", "direct_db"), [(0.3, 0.5, 9.4), (1.2, 3, -12.2)])
def test_a_simulated_room_has_its_reverberation_time_and_its_distance(room_s, distance_m, direct_db):
    energy = np.square(simulated_response(room_s, distance_m, 0))
    left_db = 10 * np.log10(np.cumsum(energy[:0:-1])[::-1] / energy[1:].sum())
    assert 2 * (np.argmax(left_db < -35) - np.argmax(left_db < -5)) / 16_000 == pytest.approx(
        room_s, rel=0.05
    )
    assert 10 * np.log10(energy[0] / energy[1:].sum()) == pytest.approx(direct_db, abs=0.1)


def test_a_dc_offset_does_not_ring_through_the_room():
    room, speech = Condition(room_s=2), SPEECH - SPEECH.mean()
    assert np.allclose(room.apply(speech + 0.5)[:], room.apply(speech)[:], atol=1e-4)


def test_a_measured_room_neither_delays_nor_weakens_the_speech():
    response = np.zeros(4000, np.float32)
    response[[700, 3000]] = 0.01, 0.005
    echoed = SPEECH + 0.5 * np.pad(SPEECH, (2300, 0))[: len(SPEECH)]
    heard = Condition(impulse_response=1).apply(SPEECH, {1: response})[:]
    assert np.allclose(heard, echoed * SPEECH.std() / echoed.std(), atol=1e-5)


@pytest.mark.parametrize("codec", CODECS)
def test_blocks_and_live_pieces_of_a_codec_are_aligned_and_as_true_as_the_whole(codec):
    sent = telephone_band(SPEECH) if CODECS[codec].telephone_band else SPEECH
    error = through_codec(SPEECH, codec) - sent
    stream, condition = Stream(16_000), Condition(codec=codec)
    stream.condition = condition.for_stream()
    stream.append(SPEECH[:32_000])
    assert len(stream.heard.clean) == 32_000 - CODEC_DELAY_SAMPLES
    for heard, part in (
        (condition.apply(SPEECH), slice(BLOCK_SAMPLES - 8000, BLOCK_SAMPLES + 8000)),
        (stream.heard.mixture, slice(0, 30_000)),
    ):
        assert correlate(heard[part], sent[part]).argmax() == len(sent[part]) - 1
        assert abs(ratio_db(heard[part] - sent[part], error[part])) < 3


def test_live_sound_goes_through_the_same_room_and_loses_nothing_when_the_codec_goes():
    stream = Stream(16_000)
    stream.condition = EVERYTHING.for_stream(SOUNDS)
    stream.append(SPEECH[:80_000])
    stream.condition = EVERYTHING.model_copy(update={"codec": None}).for_stream(SOUNDS)
    stream.append(SPEECH[80_000:96_000])
    stages = stream.heard.stages
    target, talker, noise = stages.target[:], stages.interferer[:], stages.noise[:]
    assert np.allclose(target, fftconvolve(SPEECH, simulated_response(0.5, 1, 2))[:96_000], atol=1e-5)
    assert (ratio_db(target, noise), ratio_db(target, talker)) == pytest.approx((12, 6), abs=1.5)
    assert np.allclose(stages.heard[80_000:], (target + talker + noise)[80_000:])


def test_a_minute_of_an_hour_is_heard_without_reading_the_rest():
    class Hour:
        samples_read = 0

        def __len__(self):
            return 3600 * 16_000

        def __getitem__(self, stretch):
            positions = np.arange(*stretch.indices(len(self)))
            self.samples_read += len(positions)
            return SPEECH[positions % len(SPEECH)]

    hour = Hour()
    tracemalloc.start()
    heard = EVERYTHING.model_copy(update={"codec": "telephone"}).apply(hour, SOUNDS, float(SPEECH.var()))
    assert heard[30_000_000:30_960_000].std() > 0.01
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert hour.samples_read < 200 * 16_000
    assert peak_bytes < 80e6


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"impulse_response": "silence"}, "impulse response is silent"),
        ({"impulse_response": "talk"}, "may last 10 s at most"),
        ({"talker": "silence"}, "second talker is silent"),
        ({"room_s": 400}, "between 0.1 and 3 s, not 400"),
        ({"room_s": 1, "distance_m": 0}, "distance must lie"),
        ({"tir_db": np.nan}, "target-to-interferer ratio must lie"),
        ({"codec": "amr"}, "no codec 'amr'. Choose from telephone, gsm, opus, mp3"),
    ],
)
def test_an_impossible_condition_is_refused_with_its_cause(fields, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Condition.checked(**fields).apply(SPEECH, SOUNDS)
