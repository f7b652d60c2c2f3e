"""Two mixtures made from a UBM and one person's frames: their GMM, and a channel-matched UBM.

The speaker's GMM is a MAP adaptation. The channel-matched UBM is given only what a stranger in the same
seat would share with that person: long-term spectrum, dynamic range, spread and component weights.
A GMM that beats it does so by more than a room and a microphone.

A mixture's `means` are those of the frames as given. Its `variances` are those of `frames @ basis`,
where its Gaussians are diagonal; a UBM carries its `basis`.

MAP adaptation of a UBM is Reynolds, Quatieri and Dunn's (2000). SPTK's reference for
`GaussianMixtureModeling` gives the updates; here the prior counts the same in every component.
"""

import numpy as np

from workbench.engine.analysis.gmm import fit_gmm, quadratic_terms, term_factors, to_posteriors
from workbench.engine.arrays import Floats, NamedArrays

RELEVANCE_FRAMES = 8
"""The frames that a component needs before they count as much as its prior."""

GENERIC_KINDS = ("dry", "reverberant")
_UBM_STARTING_FRAMES = 12_000
_UBM_FRAMES = 150_000
_UBM_PASSES = 8
_SPEAKER_PASSES = 3
_MATCHING_PASSES = 2
_LEAST_VARIANCE = 1e-6
_ROWS_AT_ONCE = 2048


def adapt(prior: NamedArrays, basis: Floats, frames: Floats, *, passes: int) -> NamedArrays:
    """MAP estimates of weights, means and variances from (frames, dimensions)."""
    mixture, relevance = prior, RELEVANCE_FRAMES
    for _ in range(passes):
        counts, sums, squares = _statistics(mixture, basis, frames)
        means = (sums + relevance * prior["means"]) / (counts + relevance)
        prior_scatter = prior["variances"] + np.square((prior["means"] - means) @ basis)
        scatter = _scatter(counts, sums @ basis, squares, means @ basis) + relevance * prior_scatter
        mixture = {
            "weights": _weights(counts, prior["weights"]),
            "means": means,
            "variances": np.maximum(scatter / (counts + relevance), _LEAST_VARIANCE),
        }
    return mixture


def fit_ubm(dry: Floats, reverberant: Floats, basis: Floats, components: int) -> NamedArrays:
    """What a voice is like before anything is known of whose it is, from many people's frames.

    It carries two adaptations of itself, one for each kind of frame: the `generic_ubms`.
    """
    random = np.random.default_rng(0)
    frames = random.permutation(np.concatenate([dry, reverberant]))[:_UBM_FRAMES]
    start = fit_gmm(frames[:_UBM_STARTING_FRAMES] @ basis, components=components, variance_floor=0.01)
    start = {**start, "means": start["means"] @ np.linalg.pinv(basis)}
    ubm = adapt(start, basis, frames, passes=_UBM_PASSES)
    arrays = {**ubm, "basis": basis}
    for kind, own in zip(GENERIC_KINDS, (dry, reverberant), strict=True):
        drawn = random.permutation(own)[: _UBM_FRAMES // 2]
        arrays |= named(kind, adapt(ubm, basis, drawn, passes=_UBM_PASSES))
    return arrays


def generic_ubms(ubm: NamedArrays) -> list[NamedArrays]:
    """Anyone at all: close to the microphone, and in a reverberant room."""
    return [mixture_named(kind, ubm) for kind in GENERIC_KINDS]


def enrol_speaker(ubm: NamedArrays, frames: Floats) -> NamedArrays:
    """The arrays from which `speaker_gmm` and `channel_matched_ubm` make the two mixtures."""
    seat = _fit_seat(ubm, frames)
    speaker = adapt(ubm, ubm["basis"], frames, passes=_SPEAKER_PASSES)
    return {**seat, **named("voice", heaviest_first(speaker))}


def heaviest_first(mixture: NamedArrays) -> NamedArrays:
    """With its components in falling order of weight, so that the first few can stand for all."""
    order = np.argsort(-mixture["weights"], kind="stable")
    return {name: array[order] for name, array in mixture.items()}


def supervector(ubm: NamedArrays, frames: Floats) -> Floats:
    """(components · features,): how one MAP step on (frames, dimensions) moves the means, in deviations.

    Each component counts by the root of its weight, so that dot products compare voices.
    """
    counts, sums, _ = _statistics(ubm, ubm["basis"], frames)
    shifts = ((sums - counts * ubm["means"]) / (counts + RELEVANCE_FRAMES)) @ ubm["basis"]
    scaled: Floats = shifts * np.sqrt(ubm["weights"][:, None] / ubm["variances"])
    return scaled.ravel()


def speaker_gmm(model: NamedArrays) -> NamedArrays:
    """The person's own mixture, from a model that `enrol_speaker` made."""
    return mixture_named("voice", model)


def channel_matched_ubm(model: NamedArrays, ubm: NamedArrays) -> NamedArrays:
    """The UBM as it would sound in this person's room and through their microphone."""
    return {
        "weights": model["seat_weights"],
        "means": ubm["means"] * model["seat_slopes"] + model["seat_offsets"],
        "variances": ubm["variances"] * model["seat_spreads"],
    }


def named(prefix: str, mixture: NamedArrays) -> NamedArrays:
    """The mixture's arrays, to be stored beside others."""
    return {f"{prefix}_{name}": array for name, array in mixture.items()}


def mixture_named(prefix: str, arrays: NamedArrays) -> NamedArrays:
    """The inverse of `named`."""
    return {name: arrays[f"{prefix}_{name}"] for name in ("weights", "means", "variances")}


def _fit_seat(ubm: NamedArrays, frames: Floats) -> dict[str, Floats]:
    """One straight line for each dimension's means, one factor for its variances, and new weights."""
    basis, weights, means = ubm["basis"], ubm["weights"], ubm["means"]
    matched: NamedArrays = {**ubm, "means": means + (frames.mean(axis=0) - weights @ means)}
    for _ in range(_MATCHING_PASSES):
        counts, sums, squares = _statistics(matched, basis, frames)
        centre = counts[:, 0] @ means / len(frames)
        centred = means - centre
        ridge = RELEVANCE_FRAMES * np.square(centred).mean(axis=0) + _LEAST_VARIANCE  # towards a slope of 1
        slopes = ((centred * sums).sum(axis=0) + ridge) / (counts[:, 0] @ np.square(centred) + ridge)
        offsets = frames.mean(axis=0) - slopes * centre
        scatter = _scatter(counts, sums @ basis, squares, (means * slopes + offsets) @ basis)
        spreads = (scatter / ubm["variances"]).sum(axis=0) + RELEVANCE_FRAMES
        seat = {
            "seat_weights": _weights(counts, weights),
            "seat_slopes": slopes,
            "seat_offsets": offsets,
            "seat_spreads": spreads / (len(frames) + RELEVANCE_FRAMES),
        }
        matched = channel_matched_ubm(seat, ubm)
    return seat


def _statistics(mixture: NamedArrays, basis: Floats, frames: Floats) -> list[Floats]:
    """Each component's count, its sum of frames, and its sum of squares in the basis."""
    factors = term_factors(mixture["weights"], mixture["means"] @ basis, mixture["variances"])
    totals = np.zeros((len(factors), 1 + sum(basis.shape)))
    for start in range(0, len(frames), _ROWS_AT_ONCE):
        rows = frames[start : start + _ROWS_AT_ONCE]
        terms = quadratic_terms(rows @ basis)
        posteriors = factors @ terms.T
        to_posteriors(posteriors)
        totals += posteriors @ np.concatenate([terms[:, -1:], rows, -2 * terms[:, : basis.shape[1]]], axis=1)
    return list(np.split(totals.astype(np.float32), [1, 1 + len(basis)], axis=1))


def _scatter(counts: Floats, sums: Floats, squares: Floats, means: Floats) -> Floats:
    scatter: Floats = np.maximum(squares - 2 * means * sums + counts * np.square(means), 0)
    return scatter


def _weights(counts: Floats, prior: Floats) -> Floats:
    smoothed: Floats = counts[:, 0] + RELEVANCE_FRAMES / 2 * len(prior) * prior
    return smoothed / float(smoothed.sum())
