"""Errors and names along the SNR, as the manual's plot."""

from matplotlib.figure import Figure

from benchmarks.identification.conditions import noisy
from benchmarks.identification.defaults import MEASURES, judge
from benchmarks.identification.encoder import Peer
from benchmarks.identification.trials import clips, header, percent, row, takes
from workbench.engine.files import DOCS
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.setup import load_setup

SNRS_DB = (-10, -5, 0, 5, 10, 20)
TITLES = {"error": "The first in the ranking is wrong", "named rightly": "Members named rightly"}
LOOKS = {"fused": ("#0072b2", "o-"), "adaptive": ("#d55e00", "s-"), "CAM++ alone": ("#666666", "^--")}


def snr():
    setup = load_setup()
    roster, peer = enrol(takes(), setup, method="fused"), Peer(setup, takes())
    curves = {"error": {name: [] for name in LOOKS}, "named rightly": {"fused": [], "adaptive": []}}
    for snr_db in SNRS_DB:
        numbered = enumerate(clips("other_session"))
        heard = ((speaker, noisy(samples, number, snr_db)) for number, (speaker, samples) in numbered)
        found = judge(setup, roster, heard, [30], peer)
        curves["error"]["CAM++ alone"].append(100 - percent(found["peer"]))
        for measure in curves:
            for method in ("fused", "adaptive"):
                curves[measure][method].append(
                    percent([MEASURES[measure](*each) for each in found[method, 30]])
                )
    header("Method", "Measure", *(f"{snr_db} dB" for snr_db in SNRS_DB))
    for measure, by_method in curves.items():
        for method, values in by_method.items():
            row(method, measure, *values)
    plot(curves).savefig(DOCS / "accuracy.png", dpi=130)


def plot(curves):
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, (measure, by_method) in zip(figure.subplots(1, 2), curves.items(), strict=True):
        for method, values in by_method.items():
            colour, style = LOOKS[method]
            axes.plot(SNRS_DB, values, style, color=colour, label=method, clip_on=False)
        axes.set(title=TITLES[measure], xlabel="SNR (dB)", ylabel="Clips (%)", xticks=SNRS_DB)
        axes.set_ylim(bottom=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.axes[0].legend(frameon=False)
    return figure
