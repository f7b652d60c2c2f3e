"""Build the Lesson sample from the voices of the first one. tests/gui/test_lesson.py checks each caption."""

from workbench.engine.files import SAMPLE_SESSIONS, replacing
from workbench.engine.storage.locations import FIRST_SAMPLE, SESSION_SUFFIX
from workbench.engine.storage.notes import change_scenes
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Contents, Display, Mix, Scene, View, key_of

WAVEFORM, SPECTROGRAM, LOWER = "Waveform", "Spectrogram", "Extracted harmonics"
CM, USABLE, EVIDENCE = "CM reliability", "Usable speech", "Evidence"
TIR = "True TIR"


def scenes(contents: Contents) -> list[Scene]:
    recordings = {each.name.partition(",")[0]: each.id for each in contents.recordings}
    quiet, bursts = Mix(), Mix(noise="bursts", snr_db=0)
    babble = Mix(noise=contents.noises[0].id, snr_db=5)

    interrupted = Mix(talker=key_of("recordings", recordings["Soprano"]), tir_db=5)
    soprano = next(each.id for each in contents.speakers if each.name == "Soprano")

    def view(method: str | None, speaker: str = "Baritone", rival: int | None = None) -> View:
        """Without a `method`, the default one: it uses the encoder where that is installed."""
        return View(recording=recordings[speaker], method=method, cursor_s=1.0, rival=rival)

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
            caption="This is the same sentence in a crowd, at 5 dB. The same method now ranks another voice"
            " above Baritone, though it is not sure. Drag the SNR slider up to 30 dB, and Baritone leads"
            " the other voices again.",
            mix=babble,
            view=view("gmm"),
            tracks=(WAVEFORM, SPECTROGRAM, EVIDENCE),
        ),
        Scene(
            name="The pitch survives",
            caption="PreFEst asks which series of harmonics best explains each frame. The lower track shows"
            " how well each pitch does, and the orange line above follows the best. In most voiced frames"
            " it stays close to the pitch of the clean speech.",
            mix=babble,
            view=view("gmm"),
            display=Display(lower="salience", top_hz=2500),
            tracks=(SPECTROGRAM, LOWER),
        ),
        Scene(
            name="Hear the harmonics",
            caption="Keep only the 20 peaks at multiples of the pitch, and play them back as sinusoids. Press"
            " Space, and switch the box beside Play between Harmonics and Mixture. In the voiced frames,"
            " less of the crowd is left.",
            mix=babble,
            view=view("gmm"),
            display=Display(top_hz=2500),
            tracks=(SPECTROGRAM, LOWER),
            hear="Harmonics",
        ),
        Scene(
            name="Trust some frames more",
            caption="The reliability CM is high where the harmonics look like a voice, and falls where the"
            " crowd takes over. This method scores only the harmonics, and counts each frame by its CM."
            " Baritone leads the other voices again.",
            mix=babble,
            view=view("harmonic-weighted"),
            tracks=(WAVEFORM, CM, EVIDENCE),
        ),
        Scene(
            name="Usable frames",
            caption="Now the noise comes in bursts. A frame is usable if it points to its own speaker. The"
            " k-NN, in the top lane, must guess that without knowing who speaks. It drops most of the frames"
            " that the bursts drown. Press Space to hear what it keeps.",
            mix=bursts,
            view=view("vq-knn"),
            tracks=(WAVEFORM, SPECTROGRAM, USABLE),
            hear="Usable",
        ),
        Scene(
            name="Move the models, not the signal",
            caption="Back in the crowd, the adaptive method moves each speaker's model into the noise that"
            " it hears. The mask shows what it takes for speech. It names Baritone, who still leads the"
            " other voices if you drag the SNR down to 0 dB.",
            mix=babble,
            view=view("adaptive"),
            display=Display(lower="mask"),
            tracks=(SPECTROGRAM, LOWER, EVIDENCE),
        ),
        Scene(
            name="On the telephone",
            caption="There is no noise here, but the line cuts off everything above about 3.5 kHz. That is"
            " enough to mislead the plain Gaussian mixture, which ranks another voice above Baritone."
            " Choose the method adaptive, and Baritone leads again.",
            mix=Mix(codec="telephone"),
            view=view("gmm"),
            display=Display(top_hz=8000),
            tracks=(WAVEFORM, SPECTROGRAM),
        ),
        Scene(
            name="A second talker",
            caption="Soprano now talks over Baritone, 5 dB more softly. The True TIR track shows who is"
            " louder in each frame. The evidence for Baritone comes from the frames above the line. Drag"
            " the TIR slider down to −10 dB, and Soprano takes the lead.",
            mix=interrupted,
            view=view("adaptive", rival=soprano),
            tracks=(SPECTROGRAM, TIR, EVIDENCE),
        ),
        Scene(
            name="A stranger",
            caption="This voice was never enrolled. One of the six is still the nearest, as one must be. But"
            " the bar for nobody enrolled is long, so the voice is not identified. To name a stranger"
            " would be a wrong answer.",
            mix=quiet,
            view=view(None, "Stranger"),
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
