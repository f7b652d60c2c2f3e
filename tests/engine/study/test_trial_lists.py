import csv
import json

import numpy as np
import pytest
from scipy.stats import norm

from workbench.cli import main
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.detection_metrics import detection_metrics
from workbench.engine.study.trial_lists import read_trial_list

RIGHT = [("a/1.wav", "a/2.wav", True), ("a/1.wav", "b/1.wav", False)]


@pytest.fixture
def listed(tmp_path, wav, spoken):
    wav("a/1.wav", np.concatenate(spoken("Bass")[:2]))
    wav("a/2.wav", spoken("Bass", new=True))
    wav("b/1.wav", spoken("Alto", new=True))

    def write(text, encoding="utf-8"):
        (tmp_path / "trials.txt").write_text(text, encoding, newline="")
        return tmp_path / "trials.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1 a/1.wav a/2.wav\n0 a/1.wav b/1.wav\n",
        "a/1.wav  a/2.wav Target\r\n\r\na/1.wav\tb/1.wav NONTARGET",
        "My trials\nlabel,enrol,test\n1,a/1.wav,a/2.wav\n,,\n0,a/1.wav,b/1.wav\n",
        "1.0e0\ta/1.wav\ta/2.wav\tchecked\n0\ta/1.wav\tb/1.wav\t-3.2\n",
        '# made today\n"a/1.wav";"a/2.wav";TRUE\n"a/1.wav";"b/1.wav";FALSE\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lists_as_people_save_them(listed, text, encoding):
    assert read_trial_list(listed(text, encoding)).pairs == RIGHT


def test_kaldi_names_are_utterances_or_speakers(listed, tmp_path):
    (tmp_path / "wav.scp").write_text("r1 a/1.wav\nr2 b/1.wav\n")
    (tmp_path / "segments").write_text("u1 r1 0 2\nu2 r1 2 3\nu3 r2 0 1.5\n")
    (tmp_path / "utt2spk").write_text("u1 bass\nu2 bass\nu3 alto\n")
    trials = read_trial_list(listed("bass u3 nontarget\nu1 u2 target\n"))
    assert {name: len(trials.read(name)) for name in trials.audio} == {
        "bass": 48_000,
        "u1": 32_000,
        "u2": 16_000,
        "u3": 24_000,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 a/9.wav a/8.wav\n1 a/1.wav a/2.wav\n", "line 1: no audio was found for 'a/9.wav'"),
        ("1 a/1.wav a/2.wav\nmaybe a/1.wav b/1.wav\n", "line 2: expected two names"),
        ("n/a a/1.wav a/2.wav\n0 a/1.wav b/1.wav\n", "line 1: expected two names"),
        ("\n", "holds no trials"),
    ],
)
def test_no_row_is_passed_over(listed, text, message):
    with pytest.raises(WorkbenchError, match=message):
        read_trial_list(listed(text))


def test_the_command_answers_a_pair_and_a_list_alike(listed, tmp_path, capsys):
    trials, out = listed("1 a/1.wav a/2.wav\n0 a/1.wav b/1.wav\n"), tmp_path / "scores.csv"
    assert main(["verify", str(tmp_path / "a/1.wav"), str(tmp_path / "a/2.wav"), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert main(["verify", "--trials", str(trials), "--out", str(out)]) == 0
    assert "EER 0.00%, minDCF 0.000" in capsys.readouterr().out
    same, different = csv.DictReader(out.read_text().splitlines())
    assert (answer["decision"], same["decision"], different["decision"]) == ("same", "same", "different")
    assert float(same["log_likelihood_ratio"]) == pytest.approx(answer["log_likelihood_ratio"], abs=1e-4)
    assert main(["verify", str(tmp_path / "a/1.wav")]) == 1
    assert main(["verify", "--trials", str(trials), "--out", str(out), "--channel", "2"]) == 1
    assert "1.wav has no channel 2" in capsys.readouterr().err


def test_the_metrics_of_gaussian_scores_are_the_known_ones():
    """Log likelihood ratios of mean ±4.5 and deviation 3 are calibrated, and 3 deviations apart."""
    spread = 3 * norm.ppf(np.linspace(0, 1, 20_001)[1:-1])
    metrics = detection_metrics(4.5 + spread, -4.5 + spread)
    threshold = np.log(99)
    assert metrics.equal_error_rate == pytest.approx(norm.sf(1.5), abs=1e-3)
    best_cost = norm.cdf(threshold, 4.5, 3) + 99 * norm.sf(threshold, -4.5, 3)
    assert metrics.min_dcf == pytest.approx(best_cost, abs=0.01)
    assert detection_metrics(np.zeros(3), np.zeros(3))[1:] == pytest.approx((1, 1))
