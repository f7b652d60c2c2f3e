import re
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
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [["identified", "Bass"]] * 2


def test_the_readmes_commands_run(working_folder, capsys):
    run_commands("README.md")
    assert "identified as Bass" in capsys.readouterr().out


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
