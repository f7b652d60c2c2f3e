"""From what a user asks for to a full description."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.engine.audio.mixing import check_ratio, check_seed
from workbench.engine.audio.utterances import Coverage, Utterance
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.registry import default_method, method_named
from workbench.engine.speakers.setup import load_setup
from workbench.engine.study.experiments.axes import (
    Sweep,
    gathered,
    numbers,
    parameter_grid,
    surroundings_grid,
)
from workbench.engine.study.experiments.description import (
    CLEAN,
    CellPlan,
    Clip,
    Experiment,
    Provenance,
    digests_of,
)
from workbench.engine.study.experiments.material import Intake, identities, possible_talkers
from workbench.engine.study.experiments.protocols import CLEAN_HEARING, Design, Hearing, protocol_named
from workbench.engine.study.experiments.splits import split_corpus
from workbench.engine.study.experiments.status import Watcher, ignore_status
from workbench.engine.study.experiments.surroundings import Surroundings, Value
from workbench.engine.study.layouts.listing import Entry
from workbench.engine.support.skipping import Skipped

_CORPUS_ROLES = ("enrol", "test", "strangers", "corpora")


@dataclass(frozen=True, kw_only=True)
class Request:
    """A grid takes `enrol`, `test`, `strangers` and `methods`; a `protocol` takes `corpora` instead."""

    enrol: Sequence[Path] = ()
    test: Sequence[Path] = ()
    strangers: Sequence[Path] = ()
    methods: Sequence[str] = ()
    protocol: str | None = None
    corpora: Sequence[Path] = ()
    noises: Sequence[str] = ()
    """Files, folders of them, generated noises, and "clean"."""
    snrs_db: Sequence[float] = ()
    sweep: Sweep = field(default_factory=dict)
    """More axes: "room", "distance_m", "talker", "tir_db", "codec", or a parameter's name."""
    seed: int = 0
    preset: str = "default"
    changes: Mapping[str, Value] = field(default_factory=dict)
    models_folder: Path | None = None


def describe(request: Request, *, progress: Watcher = ignore_status) -> Experiment:
    """Reads and hashes the audio. Whatever can be refused without it is refused first."""
    request = _with_axes_in_place(request)
    _check(request)
    setup = load_setup(request.preset, request.changes, models_folder=request.models_folder)
    tunings = parameter_grid(request.sweep, request.preset, request.changes)
    intake = Intake(progress)
    hearings, surroundings = _hearings(request, intake), surroundings_grid(request.sweep, intake)
    strangers: list[Clip] = []
    if request.protocol:
        protocol = protocol_named(request.protocol)
        people = split_corpus(intake.entries(request.corpora), protocol.shape, request.seed, intake)
        enrolment = [clip for person in people for clip in person.takes]
        design = protocol.design(people, hearings, request.seed)
    else:
        enrolment, tests, strangers = _grid_clips(request, intake)
        methods = dict.fromkeys(request.methods or [default_method()])
        plans = [
            CellPlan(method=method, noise=noise, snr_db=snr_db)
            for method in methods
            for noise, snr_db in hearings
        ]
        design = Design(tests, plans)
    _check_talkers([*design.tests, *strangers], enrolment, intake)
    sources = (*request.enrol, *request.test, *request.strangers, *request.corpora, *intake.tables)
    return Experiment(
        protocol=request.protocol,
        enrolment=tuple(enrolment),
        tests=tuple(design.tests),
        strangers=tuple(strangers),
        classifier_training=tuple(design.classifier_training),
        talkers=intake.talker_clips,
        conditions=tuple(
            _placed(plan, heard, changes)
            for plan in design.conditions
            for heard in surroundings
            for changes in tunings
        ),
        seed=request.seed,
        preset=request.preset,
        changes=request.changes,
        models_folder=request.models_folder and request.models_folder.absolute(),
        provenance=Provenance.of(setup),
        method_digests=digests_of(design.conditions),
        sources=tuple(dict.fromkeys(path.absolute() for path in sources)),
        corpora={role: tuple(path.absolute() for path in getattr(request, role)) for role in _CORPUS_ROLES},
        skipped=tuple(intake.skipped),
        notes=tuple(dict.fromkeys(intake.notes)),
    )


def _with_axes_in_place(request: Request) -> Request:
    """Methods, noises and SNRs have fields of their own, but may be given as a sweep too."""
    own: Sweep = {"method": request.methods, "noise": request.noises, "snr_db": request.snrs_db}
    sweep = gathered([*own.items(), *request.sweep.items()])
    return replace(
        request,
        methods=[str(each) for each in sweep.get("method", ())],
        noises=[str(each) for each in sweep.get("noise", ())],
        snrs_db=numbers(sweep, "snr_db"),
        sweep=sweep,
    )


def _placed(plan: CellPlan, surroundings: Surroundings, changes: Mapping[str, Value]) -> CellPlan:
    """No paper measured a room, a second talker or a codec, so its values do not stand beside those."""
    published = plan.published if surroundings == Surroundings() else {}
    return plan.model_copy(update={"surroundings": surroundings, "changes": changes, "published": published})


def _check_talkers(probes: Sequence[Clip], enrolment: Sequence[Clip], intake: Intake) -> None:
    enrolled = {clip.digest for clip in enrolment}
    for source, clips in intake.talker_clips.items():
        voices = {clip.speaker for clip in clips}
        suspects = probes if len(voices) <= 2 else ()  # by name and by audio, a probe rules out two at most
        if alone := next((probe for probe in suspects if not possible_talkers(clips, probe)), None):
            raise WorkbenchError(
                f"{source} has no second talker for {alone.utterance}: it holds only that speaker's voice."
            )
        if any(clip.digest in enrolled for clip in clips):
            intake.notes.append("Some second talkers are heard in speech that they were enrolled from.")


def request_of(experiment: Experiment) -> Request:
    """What asks for this experiment again, without any `sweep`. A folder of noises becomes its files."""
    plans, corpora = experiment.conditions, experiment.corpora or _corpora_by_order(experiment)
    return Request(
        enrol=corpora.get("enrol", ()),
        test=corpora.get("test", ()),
        strangers=corpora.get("strangers", ()),
        methods=() if experiment.protocol else tuple(dict.fromkeys(each.method for each in plans)),
        protocol=experiment.protocol,
        corpora=corpora.get("corpora", ()),
        noises=tuple(dict.fromkeys(each.noise.source if each.noise else CLEAN for each in plans)),
        snrs_db=tuple(dict.fromkeys(each.snr_db for each in plans if each.snr_db is not None)),
        seed=experiment.seed,
        preset=experiment.preset,
        changes=experiment.changes,
        models_folder=experiment.models_folder,
    )


def _corpora_by_order(experiment: Experiment) -> dict[str, tuple[Path, ...]]:
    """Release 0.2.0 kept a grid's corpora in one list. Their roles are clear only where each had one."""
    if experiment.protocol:
        return {"corpora": experiment.sources}
    roles = _CORPUS_ROLES[: 3 if experiment.strangers else 2]
    if len(roles) != len(experiment.sources):
        return {}
    return {role: (source,) for role, source in zip(roles, experiment.sources, strict=True)}


def _check(request: Request) -> None:
    if request.protocol:
        protocol_named(request.protocol)
        if request.enrol or request.test or request.strangers or request.methods:
            raise WorkbenchError("A protocol picks its own enrolment, tests and methods: give it a --corpus.")
        if not request.corpora:
            raise WorkbenchError("A protocol needs a corpus to split.")
    elif request.corpora:
        raise WorkbenchError("--corpus goes with --protocol. A grid takes --enrol and --test.")
    elif not (request.enrol and request.test):
        raise WorkbenchError("An experiment needs a corpus to enrol and one to test, or else a protocol.")
    for method in request.methods:
        method_named(method)
    check_seed(request.seed)
    for snr_db in request.snrs_db:
        check_ratio("SNR", snr_db)


def _hearings(request: Request, intake: Intake) -> list[Hearing]:
    noises = intake.noises(request.noises)
    fallback = request.protocol and protocol_named(request.protocol).fallback_noise
    if fallback and not any(noises):
        intake.notes.append(f"No noise was given, so {fallback} noise stands in for the paper's.")
        noises = intake.noises([fallback])
    if request.snrs_db and not any(noises):
        intake.notes.append("No noise was given, so the SNRs do not apply.")
    snrs_db = dict.fromkeys(request.snrs_db or [0.0])
    hearings = (Hearing(noise, snr_db) if noise else CLEAN_HEARING for noise in noises for snr_db in snrs_db)
    return list(dict.fromkeys(hearings)) or [CLEAN_HEARING]


def _grid_clips(request: Request, intake: Intake) -> tuple[list[Clip], list[Clip], list[Clip]]:
    to_enrol, to_test, of_strangers = map(intake.entries, (request.enrol, request.test, request.strangers))
    names = {entry.speaker for entry in to_enrol}
    if known := next((entry for entry in of_strangers if entry.speaker in names), None):
        raise WorkbenchError(f"{known.speaker} is enrolled, so {known.utterance} cannot be a stranger's.")
    intake.files_expected = len(to_enrol) + len(to_test) + len(of_strangers)
    enrolled_audio: dict[str, Clip] = {}
    enrolment = _readable("to enrol", to_enrol, enrolled_audio, intake)
    heard_audio: dict[str, Clip] = {}
    tests = _readable("to test", to_test, heard_audio, intake)
    # A test corpus may hold the strangers too. They are skipped there, so they are no repeats here.
    outsiders = {entry.speaker for entry in of_strangers}
    heard_audio = {key: clip for key, clip in heard_audio.items() if clip.speaker not in outsiders}
    strangers = _readable("of strangers", of_strangers, heard_audio, intake) if request.strangers else []
    _refuse_leaks(tests + strangers, enrolled_audio)
    names = {clip.speaker for clip in enrolment}
    unknown = [clip for clip in tests if clip.speaker not in names]
    if len(unknown) == len(tests):
        raise WorkbenchError(f"None of the test speakers, such as {unknown[0].speaker}, is enrolled.")
    intake.skipped += [
        Skipped(str(clip.utterance), f"Its speaker, {clip.speaker}, is not enrolled.") for clip in unknown
    ]
    return enrolment, [clip for clip in tests if clip.speaker in names], strangers


def _refuse_leaks(probes: Sequence[Clip], enrolled_audio: Mapping[str, Clip]) -> None:
    enrolled = Coverage()
    for take in enrolled_audio.values():
        enrolled.add(take.utterance)

    def enrolled_as(clip: Clip) -> Utterance | None:
        copies = (enrolled_audio[key].utterance for key in identities(clip) if key in enrolled_audio)
        return next(copies, None) or enrolled.overlapping(clip.utterance)

    if leaks := [(clip.utterance, source) for clip in probes if (source := enrolled_as(clip))]:
        tested, source = leaks[0]
        copy = f" (enrolled as {source})" if source != tested else ""
        more = f", and so are {len(leaks) - 1} more files" if len(leaks) > 1 else ""
        raise WorkbenchError(f"{tested} is in both enrolment and test{copy}{more}.")


def _readable(role: str, entries: Sequence[Entry], seen: dict[str, Clip], intake: Intake) -> list[Clip]:
    clips = list(intake.clips(entries, seen))
    if not clips:
        raise WorkbenchError(f"None of the files {role} can be used. {intake.skipped[-1]}")
    return clips
