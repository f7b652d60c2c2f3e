"""Speech sent through a real codec and back, aligned to the sample with what went in."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import soundfile
import soxr

from workbench.engine.arrays import Floats
from workbench.engine.audio.blockwise import BLOCK_SAMPLES, Blocks, Blockwise
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, sample_count

LOOK_AHEAD_SAMPLES = sample_count(40)
_LEAD_IN_SAMPLES = sample_count(200)  # an encoder settles in this time
_FADE_IN = np.linspace(0, 1, sample_count(4), dtype=np.float32)
_PEAK = 0.5  # a codec has a level at which it works, whatever the recording's


def _by_libsndfile(subtype: str, samples: Floats, rate_hz: int, file: io.BytesIO) -> None:
    soundfile.write(file, samples, rate_hz, subtype, format="WAV")


def _by_ffmpeg(
    container: str, encoder: str, bit_rate: int, effort: int, samples: Floats, rate_hz: int, file: io.BytesIO
) -> None:
    """libsndfile has these encoders too, but only at an `effort` that is too slow to follow a slider."""
    import av  # slow to import

    frame = av.AudioFrame.from_ndarray(np.asarray(samples[None], np.float32), format="flt", layout="mono")
    frame.sample_rate, frame.pts = rate_hz, 0
    options = {"b": str(bit_rate), "compression_level": str(effort)}
    # FFmpeg and libsndfile disagree on the delay that an MP3's Xing header states, so none is written.
    muxing = {"write_xing": "0"} if container == "mp3" else {}
    with av.open(file, "w", container, container_options=muxing) as output:
        stream = output.add_stream(encoder, rate_hz, options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        output.mux([*stream.encode(frame), *stream.encode(None)])


@dataclass(frozen=True)
class Codec:
    """An encoder whose files libsndfile decodes."""

    title: str
    encode: Callable[[Floats, int, io.BytesIO], None]
    """Writes (samples,) at a rate in Hz into a file."""
    rate_hz: int = SAMPLE_RATE_HZ
    telephone_band: bool = False
    delay_samples: int = 0
    """What the decoder does not take off by itself."""


CODECS = {
    "telephone": Codec("telephone (G.711)", partial(_by_libsndfile, "ULAW"), 8000, telephone_band=True),
    "gsm": Codec("GSM full rate", partial(_by_libsndfile, "GSM610"), 8000, telephone_band=True),
    # At 12 kbit/s and this effort, Opus would drop all above 4 kHz.
    "opus": Codec("Opus, 14 kbit/s", partial(_by_ffmpeg, "ogg", "libopus", 14_000, 1)),
    "mp3": Codec("MP3, 32 kbit/s", partial(_by_ffmpeg, "mp3", "libmp3lame", 32_000, 5), delay_samples=1105),
}


def through_codec(samples: Floats, name: str) -> Floats:
    """(samples,) at 16 kHz, as one of `CODECS` delivers them, at their own level and length."""
    codec = CODECS[name]
    sent = telephone_band(samples) if codec.telephone_band else np.asarray(samples, np.float32)
    gain = _PEAK / max(float(np.abs(sent).max()), 1e-9)
    encoded = io.BytesIO()
    codec.encode(_resampled(sent * gain, SAMPLE_RATE_HZ, codec.rate_hz), codec.rate_hz, encoded)
    encoded.seek(0)
    decoded, rate_hz = soundfile.read(encoded, dtype="float32")
    received = _resampled(decoded[codec.delay_samples :], rate_hz, SAMPLE_RATE_HZ)[: len(samples)] / gain
    return np.pad(received, (0, len(samples) - len(received))).astype(np.float32)


def coded(signal: Signal, name: str) -> Signal:
    """As `through_codec`, but computed a block at a time as it is read."""
    pieces = Blocks(partial(_piece_of_block, signal, name))
    return Blockwise(len(signal), partial(_joined_block, pieces))


def coded_piece(signal: Signal, start: int, stop: int, name: str) -> Floats:
    """Samples `start` to `stop` through a codec, and a few more for `joined` to fade out.

    The encoder hears what comes just before, and `LOOK_AHEAD_SAMPLES` of what follows.
    """
    first = max(start - _LEAD_IN_SAMPLES, 0)
    received = through_codec(signal[first : stop + LOOK_AHEAD_SAMPLES], name)
    return received[start - first : stop - first + len(_FADE_IN)]


def joined(overhang: Floats, piece: Floats) -> Floats:
    """`piece`, faded in from the `overhang` of the one before. Their errors differ, which would click."""
    fade_in, samples = _FADE_IN[: len(overhang)], piece.copy()
    samples[: len(overhang)] = overhang * (1 - fade_in) + piece[: len(overhang)] * fade_in
    return samples


def telephone_band(samples: Floats) -> Floats:
    """Only 300 to 3,400 Hz of (samples,) at 16 kHz."""
    frequencies_hz = np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE_HZ)
    gains = np.interp(frequencies_hz, (200, 300, 3400, 3600), (0, 1, 1, 0))
    return np.fft.irfft(np.fft.rfft(samples) * gains, len(samples)).astype(np.float32)


def _resampled(samples: Floats, from_hz: int, to_hz: int) -> Floats:
    return samples if from_hz == to_hz else soxr.resample(samples, from_hz, to_hz)


def _piece_of_block(signal: Signal, name: str, number: int) -> Floats:
    return coded_piece(signal, number * BLOCK_SAMPLES, (number + 1) * BLOCK_SAMPLES, name)


def _joined_block(pieces: Blocks, number: int) -> Floats:
    overhang = pieces[number - 1][BLOCK_SAMPLES:] if number else np.zeros(0, np.float32)
    return joined(overhang, pieces[number][:BLOCK_SAMPLES])
