"""Which files are annotations, and which reader gives the tiers of each."""

from pathlib import Path

from workbench.engine.analysis.labels import Tier
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.label_lines import read_label_lines
from workbench.engine.storage.label_table import read_label_table
from workbench.engine.storage.praat_files import read_textgrid
from workbench.engine.support.delimited import read_text, require_decoded

PITCH_TIER_SUFFIX = ".pitchtier"
RTTM_SUFFIX = ".rttm"
_TIER_SUFFIXES = (".textgrid", ".txt", ".csv", ".tsv", ".table", ".phn", ".wrd")
ANNOTATION_SUFFIXES = (*_TIER_SUFFIXES, PITCH_TIER_SUFFIX, RTTM_SUFFIX)
_TIMIT_RATE_HZ = 16_000


def read_tiers(path: Path) -> list[Tier]:
    """A TextGrid or a TIMIT file by its suffix, and anything else as a table or as Audacity's labels."""
    suffix = path.suffix.lower()
    if suffix == ".textgrid":
        return read_textgrid(path)
    require_decoded(text := read_text(path), path)
    lines, timit_name = text.split("\n"), {".phn": "phones", ".wrd": "words"}.get(suffix)
    tiers = None if timit_name else read_label_table(path, lines)
    if tiers is None:
        labels = sorted(read_label_lines(path, lines, _TIMIT_RATE_HZ if timit_name else 1))
        tiers = [Tier(timit_name or path.stem, tuple(labels))] if labels else []
    if not tiers:
        raise WorkbenchError(f"{path} holds no labels: each line should be a start, an end and a text.")
    return tiers
