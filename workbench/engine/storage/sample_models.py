"""The samples' speaker models. A sample is never written to, so they are kept in the data folder."""

from contextlib import suppress
from pathlib import Path

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import data_folder, replacing
from workbench.engine.storage.state import Speaker
from workbench.engine.support.digests import digest_of


def read_sample_model(speaker: Speaker, family: str, key: str) -> bytes | None:
    """The packed arrays that were kept under this `key`, if they were."""
    try:
        stored_key, _, packed = _path_of(speaker, family).read_bytes().partition(b"\n")
    except OSError:
        return None
    return packed if stored_key == key.encode() else None


def keep_sample_model(speaker: Speaker, family: str, key: str, packed: bytes) -> None:
    """It replaces the speaker's last one of this `family`. If it cannot be kept, it is trained again."""
    with suppress(WorkbenchError), replacing(_path_of(speaker, family)) as scratch:
        scratch.write_bytes(key.encode() + b"\n" + packed)


def _path_of(speaker: Speaker, family: str) -> Path:
    """By the takes, so that samples with the same voices share their models."""
    return data_folder() / "sample-models" / digest_of(family, [take.digest for take in speaker.takes])[:24]
