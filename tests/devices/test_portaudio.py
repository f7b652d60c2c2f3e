import itertools
import queue

import numpy as np
import pytest

from benchmarks.room import DEVICE
from tests.voices import harmonic_tone
from workbench.devices import inputs, portaudio
from workbench.devices.inputs import microphone
from workbench.devices.loudspeaker import play
from workbench.engine.audio.playback import LISTENING_RMS, Audible, Playback
from workbench.engine.errors import WorkbenchError

TONE = harmonic_tone(440, [0.3], [0])


def test_what_is_played_arrives_at_the_microphone_at_its_pitch_and_level(room):
    with microphone(DEVICE) as source:
        positions = list(play(Playback(Audible(TONE, TONE.var()), 0, len(TONE)), DEVICE))
        blocks = (each.samples for each in source.arrivals)
        with_sound = itertools.dropwhile(lambda block: not block.any(), itertools.islice(blocks, 6000))
        heard = np.concatenate(list(itertools.islice(with_sound, 200)))
    assert positions == sorted(positions)
    assert source.rate_hz >= 44_100
    # A busy machine leaves gaps in the sound, which would split a spectrum's peak.
    periods = np.diff(np.flatnonzero((heard[:-1] < 0.01) & (heard[1:] >= 0.01)))
    whole_periods = periods[np.abs(periods - np.median(periods)) < 3]
    assert source.rate_hz / whole_periods.mean() == pytest.approx(440, abs=1)
    assert np.sqrt(np.square(heard).sum() / source.rate_hz) == pytest.approx(LISTENING_RMS, rel=0.05)


def test_a_device_that_comes_back_is_found_without_a_restart(room):
    room.close()
    assert DEVICE not in portaudio.device_names(rescan=True)["input"]
    with (
        pytest.raises(WorkbenchError, match=r"No microphone was found|'pulse' is not connected"),
        microphone(DEVICE),
    ):
        pass
    room.open()
    with microphone(DEVICE) as source:
        assert len(next(source.arrivals).samples)
        with pytest.raises(WorkbenchError, match="Stop recording"):
            portaudio.device_names(rescan=True)


def test_a_headset_plugged_in_later_is_heard_and_named(room, wav):
    with microphone(DEVICE) as source:
        assert source.microphone == "Monitor of Null Output"
    with (
        room.headset("Zoë’s headset") as card,
        microphone(DEVICE) as source,
        room.speak(wav("tone.wav", TONE), card),
    ):
        assert source.microphone == "Zoë’s headset"
        assert any(each.samples.max() > 0.2 for each in itertools.islice(source.arrivals, 500))


def test_without_pactl_the_microphone_has_portaudios_name(room, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with microphone(DEVICE) as source:
        assert source.microphone == DEVICE


def test_a_loudspeaker_that_vanishes_is_reported(room):
    playing = play(Playback(Audible(TONE, TONE.var()), 0, len(TONE), loop=True), DEVICE)
    next(playing)
    room.close()
    with pytest.raises(WorkbenchError, match="loudspeaker stopped answering"):
        list(itertools.islice(playing, 500))


@pytest.mark.parametrize(
    ("code", "refused_hz", "cause"),
    [(-9985, range(10**6), "is busy"), (-9997, range(10**6), "refuses"), (-9997, range(44_000, 10**6), None)],
)
def test_a_busy_or_fussy_device(room, monkeypatch, code, refused_hz, cause):
    """A virtual card is never busy and takes any rate, so PortAudio's answer is stood in for."""
    import sounddevice

    real = sounddevice.RawInputStream

    def fussy(rate_hz, *arguments, **options):
        if rate_hz in refused_hz:
            raise sounddevice.PortAudioError("Error opening RawInputStream", code)
        return real(rate_hz, *arguments, **options)

    monkeypatch.setattr(sounddevice, "RawInputStream", fussy)
    if cause:
        with pytest.raises(WorkbenchError, match=f"microphone 'pulse' {cause}"), microphone(DEVICE):
            pass
    else:
        with microphone(DEVICE) as source:
            assert source.rate_hz == 16_000


def test_an_overflow_is_counted_by_the_clock_and_the_live_channel_is_taken():
    blocks, block = queue.SimpleQueue(), np.stack([np.zeros(480), np.arange(480)], 1).astype(np.int16)
    for overflowed, came_s in ((False, 5.0), (False, 5.2), (True, 5.51)):
        blocks.put((block, overflowed, came_s))
    arrivals = list(itertools.islice(inputs._arrivals(blocks, 48_000), 3))
    assert [each.dropped_before for each in arrivals] == [0, 0, 14_400]
    assert np.array_equal(arrivals[0].samples * 32768, np.arange(480))
