"""Mean CM on real speech as the SNR falls, and on noise alone: `python -m benchmarks.reliability`."""

import numpy as np

from benchmarks.corpus import clips, noises
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import GENERATED_NOISES, generated_noise
from workbench.engine.speakers.setup import PRESETS, load_setup

SNRS_DB = (20, 10, 0, -10)


def mean_cm(setup, signals):
    analyses = map(setup.analyse, signals)
    return np.mean([analysis.reliability(analysis.frames).cm.mean() for analysis in analyses])


def main():
    speech, real = [samples for _, samples in clips("same_session")[::15]], noises("eval")
    alone = real | {name: generated_noise(name) for name in GENERATED_NOISES}
    for preset in PRESETS:
        setup = load_setup(preset)
        print(f"{preset}: clean {mean_cm(setup, speech):.2f}")
        for snr_db in SNRS_DB:
            mixtures = (
                mix(clip, noise, snr_db=snr_db, seed=seed)
                for noise in real.values()
                for seed, clip in enumerate(speech)
            )
            print(f"  {snr_db} dB: {mean_cm(setup, mixtures):.2f}")
        print(
            "  alone:",
            ", ".join(f"{name} {mean_cm(setup, [noise[:320_000]]):.2f}" for name, noise in alone.items()),
        )


if __name__ == "__main__":
    main()
