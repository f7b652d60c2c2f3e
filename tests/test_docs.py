import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_python_example_runs(people, wav, spoken, tmp_path, monkeypatch, capsys):
    wav("new.wav", spoken("Bass", new=True))
    monkeypatch.chdir(tmp_path)
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/scripting.md").read_text(encoding="utf-8"), re.S)[1],
        {},
    )
    assert capsys.readouterr().out.startswith("identified Bass")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
