"""Build the Lesson sample from the voices of the first one. tests/gui/test_lesson.py checks each caption."""

from workbench.engine.files import SAMPLE_SESSIONS, replacing
from workbench.engine.storage.locations import FIRST_SAMPLE, SESSION_SUFFIX
from workbench.engine.storage.notes import change_scenes
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Contents, Display, Mix, Scene, View

WAVEFORM, SPECTROGRAM, LOWER = "Waveform", "Spectrogram", "Extracted harmonics"
CM, USABLE, EVIDENCE = "CM reliability", "Usable speech", "Evidence"


def scenes(contents: Contents) -> list[Scene]:
    recordings = {each.name.partition(",")[0]: each.id for each in contents.recordings}
    quiet, bursts = Mix(), Mix(noise="bursts", snr_db=0)
    babble = Mix(noise=contents.noises[0].id, snr_db=5)

    def view(method: str, speaker: str = "Baritone") -> View:
        return View(recording=recordings[speaker], method=method, cursor_s=1.0)

    return [
        Scene(
            name="Clean speech",
            caption="Six synthetic voices are enrolled, and this is a new sentence from one of them. Press"
            " Space to listen. In the quiet, a plain Gaussian mixture for each speaker is enough: it"
            " names Baritone.",
            mix=quiet,
            view=view("gmm"),
            tracks=(WAVEFORM, SPECTROGRAM),
        ),
        Scene(
            name="Noise breaks the baseline",
            caption="The same sentence in a crowd, at 5 dB. The same method now puts someone else first,"
            " though too weakly to give a name. Drag the SNR slider up to 30 dB and watch Baritone"
            " come back.",
            mix=babble,
            view=view("gmm"),
            tracks=(WAVEFORM, SPECTROGRAM, EVIDENCE),
        ),
        Scene(
            name="The pitch survives",
            caption="PreFEst asks which series of harmonics best explains each frame; the lower track is"
            " its answer for every candidate. In nine voiced frames of ten or more, the F0 line is"
            " within 20% of the clean one.",
            mix=babble,
            view=view("gmm"),
            display=Display(lower="salience", top_hz=2500),
            tracks=(SPECTROGRAM, LOWER),
        ),
        Scene(
            name="Hear the harmonics",
            caption="Keep only the 20 peaks at multiples of F0, and play them back as sinusoids. Press"
            " Space, and switch Hear between Harmonics and Mixture. In the voiced frames, less of"
            " the crowd is left.",
            mix=babble,
            view=view("gmm"),
            display=Display(top_hz=2500),
            tracks=(SPECTROGRAM, LOWER),
            hear="Harmonics",
        ),
        Scene(
            name="Trust some frames more",
            caption="CM is high where the harmonics look like a voice, and falls where the crowd takes"
            " over. Scoring only the harmonics, with each frame counted by its CM, Baritone is first"
            " again in the ranking.",
            mix=babble,
            view=view("harmonic-weighted"),
            tracks=(WAVEFORM, CM, EVIDENCE),
        ),
        Scene(
            name="Usable frames",
            caption="Now the noise comes in bursts. A frame is usable if it points to its own speaker. The"
            " k-NN must guess that without knowing who speaks, and it drops most of the frames that"
            " the bursts drown. Press Space to hear what it keeps.",
            mix=bursts,
            view=view("vq-knn"),
            tracks=(WAVEFORM, SPECTROGRAM, USABLE),
            hear="Usable",
        ),
        Scene(
            name="Move the models, not the signal",
            caption="Back in the crowd. The adaptive method moves each speaker's model into the noise that"
            " it hears; the mask is what it takes for speech. It names Baritone, and still ranks"
            " them first at 0 dB.",
            mix=babble,
            view=view("adaptive"),
            display=Display(lower="mask"),
            tracks=(SPECTROGRAM, LOWER, EVIDENCE),
        ),
        Scene(
            name="A stranger",
            caption="This voice was never enrolled. Someone still comes first in the ranking, as someone"
            " must, but the outcome is unknown. Naming a stranger would be a wrong answer.",
            mix=quiet,
            view=view("adaptive", "Stranger"),
            tracks=(WAVEFORM, SPECTROGRAM, EVIDENCE),
        ),
    ]


def main() -> None:
    with replacing(SAMPLE_SESSIONS / f"Lesson{SESSION_SUFFIX}") as scratch:
        session = Session(FIRST_SAMPLE).copy_to(scratch)
        lesson = scenes(session.contents())
        change_scenes(session, lambda saved: saved.extend(lesson))
        session.save(lesson[0].mix, lesson[0].view)


if __name__ == "__main__":
    main()
