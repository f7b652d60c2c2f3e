from types import SimpleNamespace

import pytest

from workbench.engine.storage.session import Session


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path / "a ?#% 话者.workbench", create=True)


def outcome(speaker, **scores):
    """As much of an identification as the log keeps."""
    decision = "identified" if speaker else "unknown"
    return SimpleNamespace(
        method="vq",
        decision=decision,
        speaker=speaker,
        confidence=0.9,
        speech_s=2.0,
        ranking=list(scores.items()),
    )
