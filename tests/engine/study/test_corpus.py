import pytest

from workbench.engine.errors import WorkbenchError
from workbench.engine.study.corpus import read_corpus


@pytest.mark.parametrize(
    "text",
    [
        "path,speaker\na/1.wav,007\nb/2.wav,Zoë\n",
        "\ufeffpath,speaker\r\na/1.wav,007\r\nb/2.wav,Zoë",
        "path,speaker\ra/1.wav,007\rb/2.wav,Zoë",
        "Speaker ; PATH;notes\n007;a\\1.wav;x, y\n;;\n\nZoe\u0308 ;b\\2.wav\n",
        'My speakers, 2026\n\n"path"\t"speaker"\n"a/1.wav"\t"007"\nb/2.wav\tZoë\t\n',
        "sep=;\npath;speaker\na/1.wav;007\npath;speaker\nb/2.wav;Zoë\n",
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "m.csv").write_bytes(text.encode())
    assert read_corpus(tmp_path / "m.csv") == {"007": [tmp_path / "a/1.wav"], "Zoë": [tmp_path / "b/2.wav"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (b"file,who\na.wav,x\n", "'path' and 'speaker'"),
        (b"path,speaker\n", "no audio files"),
        (b"path,speaker\na.wav,x\nb.wav,\n", "line 3: the speaker is missing"),
        (b"path,speaker\na.wav,Surname, Forename\n", "line 2: more cells than columns"),
        (b'path,speaker\na.wav,"x\nb.wav,y\n', "line 2.*quot"),
        (b"path,speaker,speaker\na.wav,x,y\n", "more than one"),
        ("path,speaker\na.wav,Zoë\n".encode("cp1252"), "UTF-8"),
    ],
)
def test_an_ambiguous_manifest_names_the_cause(tmp_path, content, cause):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(WorkbenchError, match=cause):
        read_corpus(tmp_path / "m.csv")


def test_a_folder_gives_a_speaker_for_each_subfolder_and_ignores_strays(tmp_path):
    for name in ("a/1.WAV", "a/deep/2.flac", "a/._1.wav", "a/1.txt", "b/1.mp3", ".DS_Store", ".trash/x.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    expected = {"a": [tmp_path / "a/1.WAV", tmp_path / "a/deep/2.flac"], "b": [tmp_path / "b/1.mp3"]}
    assert read_corpus(tmp_path) == expected
    (tmp_path / "loose.wav").touch()
    with pytest.raises(WorkbenchError, match=r"who speaks in .*loose\.wav"):
        read_corpus(tmp_path)
