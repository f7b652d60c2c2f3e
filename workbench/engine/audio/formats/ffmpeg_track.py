"""One audio track that FFmpeg has opened: its length, its samples, and what of it is lost."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import av
import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.formats.decoder import DECODED_BLOCK_SAMPLES, RateRises, is_too_long
from workbench.engine.audio.signal import SAMPLE_RATE_HZ

_LEAST_GAP_S = 0.06  # less is a container's rounding of times
_LEAST_SHORTFALL_S = 0.3  # less is an encoder's delay and padding
_LONGEST_BROADCAST_GAP_S = 10.0  # more is a jump of the clock, as where two recordings were joined
_RUN_IN_S = 0.2  # a lossy frame depends on those before it
_COUNTED_S = 660.0  # just past the length at which a recording is linked
_MOST_FAILURES = 100
_LONGEST_MPEG_FRAME_BYTES = 2881
_LONGEST_AMR_PAUSE_BYTES, _AMR_FRAMES_PER_S = 6, 50
_TAGS = (b"ID3", b"TAG")  # APETAGEX too

_BROADCAST = ("mpegts", "mpeg")
_WITH_TRUE_LENGTH = (
    *("mov", "matroska", "avi", "flv", "mxf", "rm", "wtv"),
    *("flac", "ogg", "caf", "ape", "wv", "tta", "tak"),
)
_WITHOUT_TIMES = ("mp3", "aac", "loas", "ac3", "eac3", "dts", "amr", "wav", "mlp", "truehd", "shn")


class FfmpegTrack:
    """`stream` at `rate_hz`, in the channels that it starts with. It can be measured or read once."""

    def __init__(self, stream: Any, file_bytes: int, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self.faults: list[str] = []
        self._stream, self._file_bytes = stream, file_bytes
        self._layout = stream.codec_context.layout.name
        self._format = stream.container.format.name.partition(",")[0]
        ticks = stream.frames if self._format == "avi" else stream.duration
        self._own_length_s = float((ticks or 0) * stream.time_base)
        self.header_s: float = self._own_length_s or (stream.container.duration or 0) / av.time_base
        # An MP3 starts late if it has the header that also counts its frames.
        counts_frames = self._format == "mp3" and bool(stream.start_time)
        self._has_true_length = counts_frames or self._format in _WITH_TRUE_LENGTH
        self._decoded_s = self._silenced_s = self._last_packet_end_s = 0.0
        self._damage_s: list[float] = []

    def stated_s(self) -> float:
        """By the header. Where that is a guess from the bit rate or past the limit, by counting packets."""
        is_guess = self._format in _WITHOUT_TIMES and not self._has_true_length
        if self.header_s and not is_guess and not is_too_long(self.header_s):
            return self.header_s
        counted_s = 0.0
        for packet in self._packets(self._stream):
            counted_s += (packet.duration or 0) * float(self._stream.time_base)
            if is_too_long(counted_s):
                break
            if counted_s > _COUNTED_S and (packet.pos or 0) > 0:
                estimate_s = counted_s * self._file_bytes / packet.pos
                if not is_too_long(estimate_s):
                    return float(estimate_s)
        return counted_s

    def blocks_from(self, start: int) -> Iterator[Floats]:
        """(samples, channels) blocks, from sample `start` to the end."""
        if start:
            yield from self._blocks_after_seeking(start)
        else:
            yield from self._in_one_format(self._frames())
            self._note_faults()

    def _blocks_after_seeking(self, start: int) -> Iterator[Floats]:
        stream, frames, unwanted = self._stream, self._frames(), start
        zero_s = (stream.start_time or 0) * stream.time_base
        run_in_s = max(start / self.rate_hz - _RUN_IN_S, 0)
        try:
            stream.container.seek(int((zero_s + run_in_s) / stream.time_base), stream=stream)
        except av.FFmpegError:
            run_in_s = 0
        if (first := next(frames, None)) is None:
            return
        first_s = run_in_s if first.time is None else first.time - zero_s
        unwanted -= round(first_s * self.rate_hz)
        for block in chain(self._silence(-unwanted), self._in_one_format(chain([first], frames))):
            if len(block) > unwanted:
                yield block[max(unwanted, 0) :]
            unwanted = max(unwanted - len(block), 0)

    def _packets(self, *streams: Any) -> Iterator[Any]:
        """Carries on after damage, for as long as the demuxer finds more."""
        failures = 0
        while failures < _MOST_FAILURES:
            try:
                for packet in self._stream.container.demux(*streams):
                    if packet.size:
                        failures = 0
                        yield packet
                return
            except IndexError:  # PyAV's end for a file in which a stream was added on the way
                return
            except av.FFmpegError:
                if not failures:
                    self._damage_s.append(self._decoded_s)
                failures += 1

    def _frames(self) -> Iterator[Any]:
        stream, streams = self._stream, self._stream.container.streams
        # A track with no length of its own is whole if any track reaches the end of the file's.
        timed = [stream] if self._own_length_s else [*streams.audio, *streams.video]
        for packet in chain(self._packets(*timed), [None]):  # None empties the decoder
            if packet is not None and len(timed) > 1:
                end_s = ((packet.pts or 0) + (packet.duration or 0)) * packet.time_base
                self._last_packet_end_s = max(self._last_packet_end_s, float(end_s))
                if packet.stream.index != stream.index:
                    continue
            yield from self._decoded(packet)

    def _decoded(self, packet: Any) -> list[Any]:
        codec = self._stream.codec_context
        try:
            frames: list[Any] = self._stream.decode(packet)
            # An MP3's decoder passes over the junk before a frame.
            is_damaged = self._format == "mp3" and packet and packet.size > _LONGEST_MPEG_FRAME_BYTES
        except av.FFmpegError:
            if packet and codec.name.startswith("amr") and packet.size <= _LONGEST_AMR_PAUSE_BYTES:
                return [_amr_pause(packet, codec.sample_rate)]
            frames, is_damaged = [], packet is not None
        if is_damaged and not _is_tag_or_padding(bytes(packet)):
            self._damage_s.append(self._decoded_s)
        return frames

    def _in_one_format(self, frames: Iterator[Any]) -> Iterator[Floats]:
        """Joined files may differ in format. What is missing becomes silence, so later times stay right."""

        def converted(frame: Any) -> Iterator[Floats]:
            for block in converter.resample(frame) if converter else ():
                yield np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1)

        converter, ended_s = None, None
        form: tuple[int, str, str] | None = None
        for frame in frames:
            if self.rate_hz < min(frame.rate, SAMPLE_RATE_HZ):
                raise RateRises
            time_s, frame.pts = frame.time, None
            gap_s = 0.0 if time_s is None or ended_s is None else self._gap_s(time_s - ended_s)
            earlier_form, form = form, (frame.rate, frame.layout.name, frame.format.name)
            if gap_s or form != earlier_form:
                yield from converted(None)
                converter = av.AudioResampler(
                    "flt", self._layout, self.rate_hz, frame_size=DECODED_BLOCK_SAMPLES
                )
            if gap_s:
                self._damage_s.append(self._decoded_s)
                self._silenced_s += gap_s
                yield from self._silence(round(gap_s * self.rate_hz))
            began_s = ended_s if time_s is None else time_s
            ended_s = None if began_s is None else began_s + frame.samples / frame.rate
            self._decoded_s += gap_s + frame.samples / frame.rate
            yield from converted(frame)
        yield from converted(None)

    def _gap_s(self, step_s: float) -> float:
        """How much of a step in the frames' times is missing sound."""
        if self._format in _WITHOUT_TIMES and self._decoded_s not in self._damage_s[-1:]:
            return 0.0  # its times are only reckoned, and go wrong where the rate changes
        is_jump = self._format in _BROADCAST and step_s > _LONGEST_BROADCAST_GAP_S
        return 0.0 if step_s <= _LEAST_GAP_S or is_jump or is_too_long(step_s) else step_s

    def _silence(self, count: int) -> Iterator[Floats]:
        for left in range(count, 0, -DECODED_BLOCK_SAMPLES):
            yield np.zeros(
                (min(left, DECODED_BLOCK_SAMPLES), av.AudioLayout(self._layout).nb_channels), np.float32
            )

    def _note_faults(self) -> None:
        start_s = float((self._stream.start_time or 0) * self._stream.time_base)
        shortfall_s = self.header_s - max(start_s + self._decoded_s, self._last_packet_end_s)
        within_s = [each for each in self._damage_s if each < self._decoded_s - _LEAST_SHORTFALL_S]
        if self._has_true_length and not is_too_long(self.header_s) and shortfall_s > _LEAST_SHORTFALL_S:
            lengths = f"{self._decoded_s:,.1f} s of the {self.header_s:,.1f} s that it states"
            self.faults.append(f"is cut short or damaged: {lengths} could be read.")
        elif len(within_s) < len(self._damage_s):
            self.faults.append(f"is cut short or damaged at its end, after {self._decoded_s:,.1f} s.")
        if within_s:
            outcome = f"{self._silenced_s:,.1f} s became silence" if self._silenced_s else "that was left out"
            self.faults.append(f"has damaged or missing sound, first at {within_s[0]:,.1f} s: {outcome}.")


def _amr_pause(packet: Any, rate_hz: int) -> Any:
    """A telephone sends next to nothing between words, and FFmpeg does not make its comfort noise."""
    frame = av.AudioFrame.from_ndarray(
        np.zeros((1, rate_hz // _AMR_FRAMES_PER_S), np.float32), "fltp", "mono"
    )
    frame.rate, frame.pts, frame.time_base = rate_hz, packet.pts, packet.time_base
    return frame


def _is_tag_or_padding(packet: bytes) -> bool:
    return any(tag in packet for tag in _TAGS) or not packet.strip(b"\0")
