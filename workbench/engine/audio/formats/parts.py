"""Files that were joined end to end, such as the links of an Ogg chain. Decoders stop after the first."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, BinaryIO

from workbench.engine.audio.formats.headers import OGG_FIRST_PAGE, bytes_at, ogg_page_end, stated_end

_SCANNED_BYTES = 1 << 20
_LONGEST_MARK = 16
# Where a file states no size, the next file's start has to be searched for.
_MARKS = {
    b"OggS": re.compile(re.escape(OGG_FIRST_PAGE)),
    b"fLaC": re.compile(rb"fLaC[\x00\x80]\x00\x00\x22"),
    b"FLV\x01": re.compile(rb"FLV\x01[\x04\x05]\0\0\0\x09\0\0\0\0"),
    b"#!AM": re.compile(rb"#!AMR(-WB)?\n"),
    b"\x1aE\xdf\xa3": re.compile(rb"\x1aE\xdf\xa3(.|\x01\0{6}.)B[\x82\x86]", re.DOTALL),
}


class Part:
    """A range of a file's bytes, which reads as a file of its own."""

    def __init__(self, file: BinaryIO, start: int, stop: int, suffix: str) -> None:
        self.start, self.size_bytes, self.suffix = start, stop - start, suffix
        self._file, self._at = file, 0

    def read(self, count: int = -1) -> bytes:
        """As a file's."""
        left = self.size_bytes - self._at
        if left <= 0:
            return b""
        self._file.seek(self.start + self._at)
        found = self._file.read(left if count < 0 else min(count, left))
        self._at += len(found)
        return found

    def readinto(self, buffer: Any) -> int:
        """As a file's. It saves libsndfile a copy."""
        self._file.seek(self.start + min(self._at, self.size_bytes))
        count = self._file.readinto(memoryview(buffer)[: max(self.size_bytes - self._at, 0)])  # type: ignore[attr-defined]
        self._at += count
        return int(count)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """As a file's, except that no offset out of a damaged header raises an error."""
        self._at = max(offset + (0, self._at, self.size_bytes)[whence], 0)
        return self._at

    def tell(self) -> int:
        """As a file's."""
        return self._at


def split_into_parts(file: BinaryIO, suffix: str = "", *, searched_bytes: int | None = None) -> list[Part]:
    """The files that make up this one, which are nearly always just itself.

    `suffix` is that of its name. With `searched_bytes`, the last part may hold further ones.
    """
    size_bytes = file.seek(0, io.SEEK_END)
    whole = Part(file, 0, size_bytes, suffix.lower())
    if (mark := _MARKS.get(bytes_at(whole, 0, 4))) and not stated_end(whole):
        starts = list(_marked_starts(whole, mark, searched_bytes or size_bytes))
    else:
        starts = list(_stated_starts(file, whole))
    return [Part(file, *bounds, whole.suffix) for bounds in pairwise([0, *starts, size_bytes])]


def _marked_starts(whole: Part, mark: re.Pattern[bytes], searched_bytes: int) -> Iterator[int]:
    is_ogg, previous = bytes_at(whole, 0, 4) == b"OggS", 0
    for at in range(0, min(whole.size_bytes, searched_bytes), _SCANNED_BYTES):
        for found in mark.finditer(bytes_at(whole, at, _SCANNED_BYTES + _LONGEST_MARK)):
            start = at + found.start()
            if start <= previous:
                continue
            # The first pages of streams that play together, such as picture and sound, are adjacent.
            if not (is_ogg and ogg_page_end(whole, previous) == start):
                yield start
            previous = start


def _stated_starts(file: BinaryIO, whole: Part) -> Iterator[int]:
    def kind_at(at: int) -> bytes:
        head = bytes_at(whole, at, 12)
        if head[4:8] == b"ftyp":
            return b"ftyp"
        return head[:4] + head[8:] if head[:4] == b"RIFF" else head[:4]  # a RIFF may be a WAV or an AVI

    start = 0
    while size_bytes := stated_end(Part(file, start, whole.size_bytes, "")):
        ends = start + size_bytes, start + size_bytes + size_bytes % 2  # an odd size may be padded
        start = next((end for end in ends if kind_at(end) == kind_at(0)), 0)
        if not start:
            return
        yield start
