"""What people get wrong, and the words that must tell them what is wanted."""

import numpy as np
import pytest

import workbench as wb
from tests.conftest import SAMPLE
from tests.voices import voice

SPEECH = voice("low", 1.5)
MISTAKES = r"""
wb.load(x)                                        | sample rate is needed
wb.load(x, sr=16000)                              | no argument `sr`.*\(audio, rate, channel=, track=\)
wb.load()                                         | missing a required argument: 'audio'
wb.load(x, rate=16)                               | sampled at 16 Hz; the limits are
wb.load(x, rate="16k")                            | `rate` must be a whole number
wb.load(x, rate=-1)                               | `rate` must be a whole number from 1 up, not -1
wb.load(file, rate=48000)                         | `rate` is only for a bare array
wb.load(None)                                     | a path, the result of `load`, or an array.*not None
wb.load("")                                       | must be a path
wb.load(b"RIFF")                                  | must be a path.*not a bytes
wb.load(folder)                                   | is a folder
wb.load("gone.wav")                               | gone.wav does not exist
wb.load([file, file])                             | one call for each recording
wb.load([x, x[:9]], rate=16000)                   | must be a path.*not a list
wb.load({"array": x, "sampling_rate": 16000})     | not a dict
wb.load([], rate=16000)                           | is empty
wb.load(x[:99], rate=16000)                       | too short
wb.load(0 * x, rate=16000)                        | is silent
wb.load(np.r_[x, np.nan]    , rate=16000)         | NaN or infinite
wb.load(x * np.float64(1e300), rate=16000)        | far out of range
wb.load(np.fft.fft(x), rate=16000)                | floats or integers, not complex
wb.load(x > 0, rate=16000)                        | floats or integers, not bool
wb.load(x.reshape(80, -1), rate=16000)            | must be a waveform.*not \(80, 300\)
wb.load(x.reshape(2, 2, -1), rate=16000)          | must be a waveform
wb.load(x, rate=16000, channel=0)                 | `channel` must be a whole number from 1 up
wb.load(x, rate=16000, channel=2)                 | no channel 2: it has 1
wb.load(audio, channel=2)                         | already has one channel
audio.between(5, 6)                               | must enclose 25 ms or more of the 1.5 s
audio.between(1, 0.5)                             | must enclose
audio.between("0:01")                             | `start_s` must be a finite number
audio.save(folder / "a.mp3")                      | must end in .wav
audio.plot(folder / "a.jpg")                      | .svg or .png
audio.plot(3)                                     | `path` must be a path
wb.mix(audio, "pink", snr=0)                      | Did you mean `snr_db`
wb.mix(audio, "pink")                             | needs `snr_db` with a noise
wb.mix(audio)                                     | needs a `noise`, a `room`, a `talker` or a `codec`
wb.mix(audio, room=40)                            | between 0.1 and 3 s, not 40
wb.mix(audio, room=0 * x, rate=16000)             | `room` is silent
wb.mix(audio, room="hall.wav")                    | hall.wav does not exist
wb.mix(audio, codec="amr")                        | one of 'telephone', 'gsm'
wb.mix(audio, codec="gsm", distance_m=2)          | distance needs a room
wb.mix(audio, codec="gsm", tir_db=2)              | needs a second talker
wb.mix(audio, talker=0 * x, rate=16000)           | `talker` is silent
wb.mix(file, talker=file)                         | is the speaker
wb.mix(audio, "pnik", 0)                          | no noise 'pnik'.*babble
wb.mix(audio, None, 0)                            | `noise` must be audio, or one of white
wb.mix(audio, 0, "pink")                          | `snr_db` must be a finite number, not 'pink'
wb.mix(audio, x, 0)                               | `noise` is an array, so its sample rate is needed
wb.mix(audio, "pink", [0, 10])                    | `snr_db` must be a finite number, not a list
wb.mix(audio, "pink", float("inf"))               | `snr_db` must be a finite number
wb.mix(audio, "pink", 200)                        | between -80 and 80 dB
wb.mix(audio, "pink", 0, seed=1.5)                | `seed` must be a whole number
wb.analyse(x)                                     | sample rate is needed
wb.analyse(audio, "paper")                        | `rate` must be a finite number, not 'paper'
wb.analyse(audio, preset="papers")                | one of 'default', 'paper'
wb.analyse(audio, changes="harmonics.count=3")    | `changes` must be a dict such as
wb.analyse(audio, changes={"count": 3})           | Did you mean harmonics.count
wb.analyse(audio, changes={"harmonics.count": 0}) | Cannot set harmonics.count
wb.analyse(audio, models=folder)                  | holds no models
wb.analyse(audio, jobs=0)                         | `jobs` must be a whole number from 1 up
wb.analyse(audio, progress=True)                  | `progress` must be a function
wb.enrol(file)                                    | is one recording. To say whose it is
wb.enrol([file])                                  | a dict of each name's audio, not a list
wb.enrol(audio)                                   | a dict of each name's audio, not an Audio
wb.enrol("gone")                                  | gone does not exist
wb.enrol({})                                      | `people` is empty
wb.enrol({"Ada": []})                             | people\['Ada'\]` holds no audio
wb.enrol({"Ada": [x]})                            | people\['Ada'\]` is an array, so its sample rate
wb.enrol({"Ada": [None]})                         | people\['Ada'\]` must be a path
wb.enrol({None: file})                            | a speaker's name, not None
wb.enrol({" ": file})                             | needs a name
wb.enrol({"Ada": file, "Bo": audio})              | same audio is listed under two speakers
wb.enrol({"Ada": audio.between(0, 0.5)})          | Too little speech to enrol Ada
wb.enrol({"Ada": file}, method="gm")              | no method 'gm'. Choose from
wb.enrol({"Ada": file}, method=np.mean)           | `register` gives a name
wb.enrol({"Ada": file}, "gmm")                    | too many positional arguments.*method=
wb.identify(x, roster)                            | sample rate is needed
wb.identify(roster, audio)                        | The audio comes first
wb.identify(audio, folder)                        | `enrol\(people\)` or `Session\(path\).roster\(\)`
wb.identify(audio, session)                       | `Session\(path\).roster\(\)`, not a Session
wb.identify(wb.analyse(audio), roster)            | `audio` must be a path.*not a Tracks
wb.identify(audio, roster, method="gmm")          | Enrol again, with `method='gmm'`
wb.identify(audio, roster, strictness=9)          | Cannot set decision.strictness
wb.identify(audio, roster.only([]))               | No one is enrolled
roster.only(["Bas"])                              | one of 'Alto', 'Bass', 'Soprano', not 'Bas'
wb.evaluate(folder, folder)                       | too many positional arguments.*enrol=, test=
wb.evaluate(enrol=folder)                         | a corpus to enrol and one to test
wb.evaluate(enrol=roster, test=folder)            | `enrol` must be a folder.*not a Roster
wb.evaluate(enrol=folder, test=[file])            | is one recording
wb.evaluate(enrol=folder, test=folder, noise="x") | Did you mean `noises`
wb.evaluate(enrol=folder, test=folder, noises=x)  | sample rate is needed
wb.evaluate(enrol=folder, test=folder, noises="x")| no noise 'x'
wb.evaluate(snrs_db="0, 10")                      | `snrs_db` must be a finite number
wb.evaluate(methods="adaptive,gmm")               | no method 'adaptive,gmm'
wb.evaluate(protocol="table3", corpus=folder)     | one of 'fujihara-table3'
wb.evaluate(out=folder / "grid.csv")              | must end in .experiment
wb.Evaluation(file)                               | not an experiment's result
evaluation.plot(kind="roc")                       | one of 'error', 'confusion', 'det'
evaluation.plot(cell=2)                           | from 0 to 1
evaluation.save(folder / "a.xlsx")                | .csv, .md or .tex
wb.Session("gone.workbench")                      | `Session\(path, create=True\)` makes a new one
wb.Session(file)                                  | not a .*session
wb.Session(None)                                  | the path of a session file
wb.Session()                                      | Session was called wrongly
wb.Session(folder / "new", create=True).roster()  | No one is enrolled in
session.takes("alto")                             | one of 'Alto',
session.recording(0)                              | one of 'Alto, new words'
session.rename("Alto", None)                      | the person's new name
session.add_recording(x, 16000)                   | `name` must be a name
wb.register(np.mean, "mean")                      | needs a name of up to 40
wb.register("my method", np.fft.fft)              | needs a name of up to 40
wb.register("gmm", np.abs)                        | is a built-in method
wb.register("mine", "np.abs")                     | must be a function from audio to a vector
wb.register("mine", wb.Scorer)                    | an instance of a Scorer, or a Method, not the class Scorer
wb.register("mine", np.mean)                      | must return one vector of numbers
wb.register("mine", lambda x: None)               | must return one vector of numbers, not None
wb.register("mine", lambda x: x.reshape(100, -1)) | not an array of shape \(100, 320\)
wb.register("mine", lambda x: x[::160])           | vectors of one length
wb.register("mine", lambda x: [np.nan, 1])        | not finite
wb.register("mine", lambda x, rate: x[:9])        | failed: TypeError.*rate
wb.register("mine", lambda x: random.random(9))   | different vectors for the same sound
wb.register("mine", wb.Method("mine", np.abs))    | one or more Scorer instances
wb.register("mine", wb.methods()["gmm"])          | cannot be registered as 'mine'
wb.calibrate("gmm", folder)                       | has a built-in back end
wb.calibrate("mine", folder)                      | no method 'mine'
wb.calibrate(None, folder)                        | a method of your own
wb.main("methods")                                | must be a list such as
"""


@pytest.mark.parametrize(
    "mistake", MISTAKES.strip().splitlines(), ids=lambda line: line.split("|")[0].strip()
)
def test_a_mistake_is_told(mistake, roster, evaluation, wav, tmp_path):
    call, told = (part.strip() for part in mistake.split("|"))
    x = SPEECH.copy()
    names = {"wb": wb, "np": np, "random": np.random.default_rng(), "x": x, "audio": wb.load(x, 16_000)}
    names |= {"file": wav("Ada/a.wav", x), "folder": tmp_path, "session": wb.Session(SAMPLE)}
    with pytest.raises(wb.WorkbenchError, match=told):
        eval(call, names | {"roster": roster, "evaluation": evaluation})


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        (["identfy", "a", "b"], "no such command as 'identfy'. Did you mean `workbench identify`?"),
        (["enroll"], "Did you mean `workbench enrol`?"),
        (["Analyze", "--help"], "Did you mean `workbench analyse`?"),
        (["frobnicate"], "no such command as 'frobnicate'. `workbench --help` lists them."),
        (["gone.wav"], "gone.wav is neither a file nor a command."),
    ],
)
def test_a_mistyped_command_is_told(typed, told, capsys):
    assert wb.main(typed) == 1
    assert told in capsys.readouterr().err
