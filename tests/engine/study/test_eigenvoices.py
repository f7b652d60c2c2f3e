import numpy as np

from workbench.engine.study.training.eigenvoices import fit_projection


def test_the_projection_keeps_what_parts_people_and_drops_what_one_person_varies_in():
    random, people = np.random.default_rng(0), np.repeat(np.arange(40), 5)
    clips = random.standard_normal((len(people), 3, 100))
    clips[..., 0] += 3 * random.standard_normal(40)[people, None]  # the voice
    clips[..., 1] += 6 * random.standard_normal((len(people), 1))  # the microphone
    model = fit_projection(list(clips + 5), people)
    of_voice, of_microphone = np.linalg.norm(model["projection"][:2].astype(float), axis=1)
    assert of_voice > 5 * of_microphone
    assert np.abs((clips + 5).mean(axis=(0, 1)) @ model["projection"] - model["centre"]).max() < 0.05
