from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from tests.small_corpus import SMALL_MODELS, SPEAKERS, write_speakers
from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.analysis.usable import classifiers_labelling
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import generated_noise
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.study.experiments.cells import summarise
from workbench.engine.study.experiments.classifiers import packed_models, speech_classes
from workbench.engine.study.experiments.material import clip_samples
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.plots import all_plots
from workbench.engine.study.experiments.rendering import Ink, render_plot
from workbench.engine.study.experiments.running import evaluate
from workbench.engine.study.experiments.tables import cell_table


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A manifest of 26 women and 34 men with 12 files each. The files only need to differ."""
    folder, random = tmp_path_factory.mktemp("crowd"), np.random.default_rng(0)
    rows = ["path,speaker,sex"]
    for speaker, sex in enumerate("F" * 26 + "M" * 34):
        for number in range(12):
            soundfile.write(folder / f"{speaker}-{number}.wav", random.normal(0, 0.1, 500), 16_000)
            rows.append(f"{speaker}-{number}.wav,{sex}{speaker},{sex}")
    (folder / "all.csv").write_text("\n".join(rows))
    return [folder / "all.csv"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("protocols")
    corpora = [write_speakers(folder / "people", SPEAKERS, range(5))]

    def protocol(name, **more):
        request = Request(protocol=name, corpora=corpora, changes=SMALL_MODELS, **more)
        result = evaluate(request, folder / f"{name}.experiment", jobs=1)
        return result, summarise(result)

    return protocol


def own_models(result, cell):
    setup = result.experiment.load_setup()
    return TrainedModels(setup.models.folder, packed_models(result, cell.condition, setup))


def sexes(clips):
    return Counter(name[0] for name in {clip.speaker for clip in clips})


def test_table_3_takes_fifteen_of_each_sex_and_enrols_their_first_ten(crowd):
    experiment, other = (describe(Request(protocol="fujihara-table3", corpora=crowd, seed=n)) for n in (0, 1))
    assert sexes(experiment.enrolment) == {"F": 15, "M": 15}
    assert Counter(clip.path.stem.split("-")[1] for clip in experiment.tests) == {"10": 30, "11": 30}
    assert len(experiment.enrolment) == 300
    assert set(experiment.takes) != set(other.takes)
    assert "2 test utterances a speaker, not 40" in " ".join(experiment.notes)


def test_iyers_classifiers_train_on_36_speakers_and_are_tested_on_12_others(crowd):
    experiment = describe(Request(protocol="iyer-table1", corpora=crowd))
    training, tests = experiment.classifier_training, experiment.tests
    assert (sexes(training), sexes(tests)) == ({"F": 18, "M": 18}, {"F": 6, "M": 6})
    assert not {clip.speaker for clip in training} & {clip.speaker for clip in tests}
    assert len({clip.digest for clip in (*experiment.enrolment, *training, *tests)}) == 480
    assert len(experiment.enrolment) == 48 * 4
    assert experiment.notes == (
        "The protocol uses 480 of the corpus's 720 utterances, from 48 of its 60 speakers.",
    )
    assert [experiment.trial_count(each) for each in experiment.conditions] == [792, 792, 72, 72]


def test_on_the_same_speakers_the_classifiers_train_on_other_utterances(crowd):
    unseen, same = (
        describe(Request(protocol=name, corpora=crowd))
        for name in ("iyer-table1", "iyer-table1-same-speakers")
    )
    assert (len(same.classifier_training), len(same.tests)) == (36, 36)
    assert {*(clip.digest for clip in same.classifier_training + same.tests)} == {
        clip.digest for clip in unseen.tests
    }
    assert {clip.speaker for clip in same.classifier_training} == {clip.speaker for clip in same.tests}


def test_figure_4_has_the_papers_384_trials_over_every_pairing_of_sexes(crowd):
    experiment = describe(Request(protocol="iyer-figure4", corpora=crowd))
    pairings = Counter(clip.speaker[0] + rival[0] for clip in experiment.tests for rival in clip.rivals)
    assert pairings == dict.fromkeys(("FF", "FM", "MF", "MM"), 96)


def test_a_corpus_too_small_for_a_protocol_is_refused(tmp_path):
    corpora = [write_speakers(tmp_path, ["low", "high"], range(2))]
    with pytest.raises(WorkbenchError, match="at least 4 speakers"):
        describe(Request(protocol="iyer-table1", corpora=corpora))


def test_table_3_runs_five_conditions_beside_the_published_values(run):
    result, cells = run("fujihara-table3", noises=["white"])
    table = cell_table(result.experiment, cells)
    published = table.header.index("Published †")
    assert [(row[0], row[1], row[2], row[published]) for row in table.rows] == [
        ("(i)", "harmonic-weighted", "white", "10.7"),
        ("(ii)", "harmonic", "white", "26.5"),
        ("(iii)", "gmm", "white", "18.9"),
        ("(iv)", "harmonic-clean-f0", "white", "5.1"),
        ("(v)", "gmm", "clean", "1.5"),
    ]
    assert [cell.baseline and cell.baseline.label for cell in cells] == [
        "(iii)",
        "(iii)",
        None,
        "(iii)",
        None,
    ]
    assert "From other data" in table.notes[0]
    assert "5 speakers, not 30" in table.notes[-1]
    assert cells[-1].figures["error_percent"] < cells[2].figures["error_percent"]
    assert cells[1].figures["p1"] != cells[3].figures["p1"]


def test_figure_4s_usable_frames_widen_the_margin_on_less_speech(run):
    result, (every_frame, usable) = run("iyer-figure4")
    assert len(clip_samples(result.experiment.tests[0])) == 32_000
    assert {len(trial.ranking) for trial in result.trials(usable.condition)} == {2}
    assert usable.figures["used_s"] < every_frame.figures["used_s"] == 2
    assert usable.figures["p1"] > every_frame.figures["p1"]
    assert usable.figures["correct_percent"] == 100
    marks = render_plot(all_plots(result)["figure4"], Ink(), (600, 400), 1).marks
    p1_tops = [
        min(y for x, y, cell in marks if x > 300 and cell == each.condition) for each in (every_frame, usable)
    ]
    assert p1_tops[0] > p1_tops[1]  # pixels count downwards


def test_each_labelling_trains_its_own_classifiers(run):
    result, cells = run("iyer-section5.1")
    figures = {cell.condition.system: cell.figures for cell in cells}
    assert figures["two-speaker vq"]["usable_hit_percent"] == 100
    assert figures["two-speaker vq"]["usable_percent"] > figures["whole-roster vq"]["usable_percent"]
    paired, whole = (own_models(result, cells[row])["usable_knn"] for row in (0, -1))
    meanings = [classifiers_labelling(own_models(result, cells[row])) for row in (0, -1)]
    assert meanings == ["against one rival", "against everyone"]
    assert len(paired["points"]) == 3 * 250  # the training speakers' frames, and no others
    assert paired["own_labels"].mean() > whole["own_labels"].mean()
    setup, clip = result.experiment.load_setup(), clip_samples(result.experiment.tests[0])
    for row in (1, 4):  # each labelling's vq-knn
        analysis = replace(setup, models=own_models(result, cells[row])).analyse(clip)
        kept = analysis.usable_knn(analysis.frames).usable
        assert next(result.trials(cells[row].condition)).used_s == kept.sum() / 100


def test_given_a_noise_the_classifiers_train_in_it_and_the_classes_count_its_frames(run):
    result, cells = run("iyer-table1", noises=["clean", "white"], snrs_db=[5])
    experiment, in_noise = result.experiment, cells[-1].condition
    setup = experiment.load_setup()
    takes = {name: list(map(clip_samples, clips)) for name, clips in experiment.takes.items()}
    roster, cepstra, truths, sonorants = enrol(takes, setup, method="vq"), [], [], []
    for clip in experiment.classifier_training:
        seed = experiment.noise_seed(clip, in_noise.noise)
        heard = setup.analyse(mix(clip_samples(clip), generated_noise("white"), snr_db=5, seed=seed))
        cepstra += heard.lpcc(heard.frames).tolist()
        nearest = VQ.score_block(heard, heard.frames, roster.models_for(VQ)).argmax(axis=1)
        truths += list(nearest == roster.names.index(clip.speaker))
        sonorants += list(heard.detectors(heard.frames)[:, DETECTORS.index("sonorant")])
    templates = own_models(result, cells[-1])["usable_knn"]["points"]
    assert np.sort(templates, axis=0) == pytest.approx(np.sort(cepstra, axis=0), abs=1e-4)
    assert not np.array_equal(own_models(result, cells[2])["usable_knn"]["points"], templates)
    _, (everything, sonorant, *_) = speech_classes(result)[-1]
    assert everything == ("all frames", 750, pytest.approx(100 * np.mean(truths)))
    assert sonorant == ("sonorant", sum(sonorants), pytest.approx(100 * np.array(truths)[sonorants].mean()))
    assert render_plot(all_plots(result)["classes"], Ink(), (600, 400), 1).rgba.shape == (400, 600, 4)
