import re
import runpy
import shlex
from pathlib import Path

import pytest

from workbench.cli import main

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


@pytest.fixture
def working_folder(people, wav, spoken, tmp_path, monkeypatch):
    wav("new.wav", spoken("Bass", new=True))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_commands(page):
    lines = [
        line for block in examples(page, "sh") for line in block.splitlines() if line.startswith("workbench ")
    ]
    assert [main(shlex.split(line, comments=True)[1:]) for line in lines] == [0] * max(len(lines), 1)


def test_the_examples_of_commands_and_of_python_run(working_folder, capsys):
    run_commands("docs/scripting.md")
    printed = capsys.readouterr().out
    assert "new.wav: identified as Bass" in printed
    assert '"speaker": "Bass"' in printed
    assert (working_folder / "frames/noisy.csv").exists()
    assert (working_folder / "takes/Bass").is_dir()
    exec("".join(examples("docs/scripting.md", "python")), {})
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [["identified", "Bass"]] * 4


def test_the_readmes_examples_run(working_folder, capsys):
    run_commands("README.md")
    assert "identified as Bass" in capsys.readouterr().out
    exec("".join(examples("README.md", "python")), {})
    assert "identified as Bass" in capsys.readouterr().out


def test_the_example_script_goes_from_a_folder_of_speech_to_a_plotted_decision(
    working_folder, capsys, monkeypatch
):
    monkeypatch.setattr("sys.argv", ["decide.py", "people", "new.wav", "--snr", "20", "--out", "why.svg"])
    runpy.run_path(str(ROOT / "examples/decide.py"), run_name="__main__")
    assert "identified as Bass" in capsys.readouterr().out
    assert "identified as Bass" in (working_folder / "why.svg").read_text(encoding="utf-8")


def test_the_api_reference_is_current():
    reference = runpy.run_path(str(ROOT / "scripts/make_api_reference.py"))["reference"]()
    assert (ROOT / "docs/api.md").read_text(encoding="utf-8") == reference, (
        "Run scripts/make_api_reference.py."
    )


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [path for path, _ in targets if not path.exists()] == []
    assert [
        (path.name, anchor) for path, anchor in targets if anchor and anchor not in anchors_of(path)
    ] == []
