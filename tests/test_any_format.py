"""The same speech gives the same answer, however it was saved."""

import json

import av
import numpy as np
import pytest
import soundfile
import soxr

from workbench.cli import main
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound

# The file's name, its container and coding, its rate in Hz, and its channels.
LOSSLESS = [
    ("16.wav", "WAV", "PCM_16", 16_000, 1),
    ("24.WAV", "WAV", "PCM_24", 48_000, 2),
    ("32.wav", "WAV", "PCM_32", 96_000, 1),
    ("float.wav", "WAV", "FLOAT", 44_100, 2),
    ("double.wav", "WAV", "DOUBLE", 8000, 1),
    ("extensible.wav", "WAVEX", "PCM_24", 48_000, 6),
    ("rf64.wav", "RF64", "PCM_16", 192_000, 2),
    ("话者/Ζωή 1.FLAC", "FLAC", "PCM_24", 192_000, 4),
    ("flac named.mp3", "FLAC", "PCM_16", 16_000, 3),
    ("mac.aiff", "AIFF", "PCM_16", 22_050, 2),
    ("timit.sph", "NIST", "PCM_16", 8000, 1),
    ("SPHERE NAMED.WAV", "NIST", "PCM_16", 16_000, 1),
    ("apple lossless.m4a", "ipod", "alac", 44_100, 2),
    ("no suffix", "WAV", "PCM_16", 11_025, 5),
]
LOSSY = [
    ("u8.wav", "WAV", "PCM_U8", 22_050, 1),
    ("mu-law.wav", "WAV", "ULAW", 8000, 1),
    ("vorbis.ogg", "OGG", "VORBIS", 44_100, 2),
    ("voice.opus", "OGG", "OPUS", 48_000, 1),
    ("song.MP3", "MP3", "MPEG_LAYER_III", 44_100, 2),
    ("mp3 named.wav", "MP3", "MPEG_LAYER_III", 16_000, 1),
    ("Запись/памятка.M4A", "ipod", "aac", 48_000, 1),
    ("m4a named.wav", "ipod", "aac", 44_100, 2),
]


def save(path, speech, container, coding, rate_hz, channels):
    """Rounded to 16 bits first, which every lossless form holds exactly."""
    mono = np.rint(soxr.resample(speech, 16_000, rate_hz) * 32768).astype(np.float32) / 32768
    samples = np.tile(mono[:, None], channels)
    path.parent.mkdir(exist_ok=True)
    if container != "ipod":
        with path.open("wb") as file:
            soundfile.write(file, samples, rate_hz, coding, format=container)
        return str(path)
    layout = ("mono", "stereo")[channels - 1]
    with av.open(path, "w", container) as file:
        stream = file.add_stream(coding, rate=rate_hz, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout=layout)
        frame.rate, frame.pts = rate_hz, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return str(path)


def sentence(spoken, name, seconds):
    speech = spoken(name, new=True)[: seconds * 16_000]
    return 0.7 * speech / np.abs(speech).max()


def test_every_form_gives_the_same_speaker(spoken, tmp_path, capsys):
    session = Session(tmp_path / "a.workbench", create=True)
    for name in ("Alto", "Bass", "Soprano"):
        session.add_takes({name: [NewSound(name, take) for take in spoken(name)]})
    speech = sentence(spoken, "Alto", 4)
    files = [save(tmp_path / name, speech, *form) for name, *form in LOSSLESS + LOSSY]
    assert main(["identify", str(session.path), *files, "--json"]) == 0
    results = map(json.loads, capsys.readouterr().out.splitlines())
    assert {each["file"]: each["speaker"] for each in results} == dict.fromkeys(files, "Alto")


@pytest.mark.parametrize("form", LOSSLESS, ids=lambda form: form[0])
def test_a_lossless_form_gives_the_tracks_of_a_plain_wav_at_its_rate(spoken, tmp_path, form):
    speech, (name, *_, rate_hz, channels) = sentence(spoken, "Bass", 1), form
    files = (
        save(tmp_path / name, speech, *form[1:]),
        save(tmp_path / "plain.wav", speech, "WAV", "PCM_16", rate_hz, 1),
    )
    assert main(["analyse", *files, "--out-dir", str(tmp_path / "out")]) == 0
    one, other = (np.loadtxt(path, delimiter=",", skiprows=1) for path in (tmp_path / "out").iterdir())
    assert len(one) >= 100
    tolerance = 0 if channels in (1, 2, 4) else 1e-3  # a third of a float32 is rounded
    np.testing.assert_allclose(one, other, rtol=tolerance, atol=tolerance)
