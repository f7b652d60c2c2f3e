"""Fits the encoder's compensation. The network itself is never trained."""

from dataclasses import asdict, dataclass

import numpy as np

from workbench.engine.arrays import Floats, unit
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.scorers.encoder.compensation import CONDITIONS, MODEL, Compensation
from workbench.engine.speakers.scorers.encoder.embedding import embed
from workbench.engine.speakers.scorers.encoder.location import installed_encoder
from workbench.engine.speakers.scorers.encoder.network import Network, load_network
from workbench.engine.speakers.scorers.encoder.telephone import by_telephone
from workbench.engine.speakers.setup import Setup, load_setup
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.encoder_clips import clip_in
from workbench.engine.support.progress import Progress, steps

_MOST_VOICES = 400  # they are the cohort, which every score is compared with
_TAKE_SAMPLES = 5 * SAMPLE_RATE_HZ
_CLIPS_EACH = 2
_CLASSIFIER_RIDGE = 0.1
_WHITENING_RIDGE = 1.0
"""Both in mean eigenvalues."""


@dataclass(frozen=True)
class EmbeddedVoices:
    """Unit embeddings of the background speakers."""

    takes: Floats
    """(voices, dimensions), of the start of each voice as it is."""
    telephone_takes: Floats
    """The same `by_telephone`."""
    clips: Floats
    """(voices, conditions, clips, dimensions), of the rest of each voice."""


def train_encoder(background: Background, setup: Setup, progress: Progress) -> None:
    """Saves the model `encoder`. With no encoder installed, that is a copy of the shipped one."""
    if (path := installed_encoder()) is None:
        setup.models.save(MODEL, load_setup().models[MODEL])
        return
    network = load_network(path)
    compensation = fit_compensation(embed_voices(network, background, progress))
    arrays = {name: array.astype(np.float32) for name, array in asdict(compensation).items()}
    arrays["cohort_by_condition"] = arrays["cohort_by_condition"].astype(np.float16)  # most of the file
    setup.models.save(MODEL, {**arrays, "fingerprint": network.fingerprint})


def embed_voices(network: Network, background: Background, progress: Progress) -> EmbeddedVoices:
    """Each voice as a take, and other words of it as clips in every condition."""
    setup = load_setup()  # an embedding depends on nothing in it

    def embedding_of(samples: Floats) -> Floats:
        analysis = setup.analyse(samples)
        return embed(network, analysis, analysis.frames)

    random = np.random.default_rng(0)
    chosen = np.sort(random.permutation(len(background.voices))[:_MOST_VOICES]).tolist()
    takes, telephone_takes, clips = [], [], []
    for voice, _ in steps([background.voices[each] for each in chosen], progress):
        take, rest = np.split(voice, [min(len(voice) // 2, _TAKE_SAMPLES)])
        takes.append(embedding_of(take))
        telephone_takes.append(embedding_of(by_telephone(take)))
        for condition in CONDITIONS:
            heard = [clip_in(condition, rest, background, random) for _ in range(_CLIPS_EACH)]
            clips.append([embedding_of(clip) for clip in heard])
    by_voice = np.reshape(clips, (len(takes), len(CONDITIONS), _CLIPS_EACH, -1))
    return EmbeddedVoices(np.array(takes), np.array(telephone_takes), by_voice)


def fit_compensation(voices: EmbeddedVoices) -> Compensation:
    """Condition means and their linear discriminant, within-speaker whitening, and the cohort."""
    means = voices.clips.mean(axis=(0, 2), dtype=np.float64)  # (conditions, dimensions)
    centred = voices.clips - means[:, None]
    slopes = np.linalg.solve(_covariance(centred, _CLASSIFIER_RIDGE), means.T)

    # A take is longer than a clip, and counts as a whole condition does.
    centred_takes = voices.takes - voices.takes.mean(axis=0)
    speakers = (centred.mean(axis=2).sum(axis=1) + centred_takes) / (len(CONDITIONS) + 1)
    variances, axes = np.linalg.eigh(_covariance(centred - speakers[:, None, None], _WHITENING_RIDGE))
    whitening = axes / np.sqrt(variances)
    return Compensation(
        condition_slopes=slopes,
        condition_offsets=-np.sum(means * slopes.T, axis=1) / 2,
        condition_means=means,
        mean_telephone_shift=(voices.telephone_takes - voices.takes).mean(axis=0),
        whitening=whitening,
        cohort=unit(speakers @ whitening),
        cohort_by_condition=unit(centred.mean(axis=2) @ whitening).swapaxes(0, 1),
    )


def _covariance(deviations: Floats, ridge: float) -> Floats:
    """Of (..., dimensions) about 0, with `ridge` times its mean eigenvalue added to every eigenvalue."""
    rows = deviations.reshape(-1, deviations.shape[-1])
    covariance = rows.T @ rows / len(rows)
    ridged: Floats = covariance + ridge * covariance.diagonal().mean() * np.eye(len(covariance))
    return ridged
