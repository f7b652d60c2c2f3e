"""The track of who spoke when."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPointF, Signal

from workbench.engine.analysis.labels import Label
from workbench.engine.speakers.turns import editing
from workbench.engine.speakers.turns.error import DiarisationError
from workbench.engine.speakers.turns.timeline import Span, overlaps, parts_within
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage import turns as stored
from workbench.gui.model.editing import annotate
from workbench.gui.picture import Picture
from workbench.gui.tracks.interval_plot import Picked
from workbench.gui.tracks.intervals import IntervalTrack
from workbench.gui.tracks.strip import Row
from workbench.gui.tracks.turn_commands import TurnCommands
from workbench.gui.widgets.controls import add_action


class TurnsTrack(IntervalTrack):
    """A row for each voice, in the order in which they first speak. With a reference, a row of errors."""

    title = "Who spoke when"
    summary = "Each row is one voice, and each box one of its turns."
    explanation = (
        "Click a turn to hear it and to see its evidence. Drag its edge to move it, right-click it for more,"
        " and double-click it to name and enrol its voice. Against a reference, the diarisation error is"
        " (missed + false alarm + confusion) / speech, without the 0.25 s around a reference boundary."
    )
    hear_requested = Signal()
    """A turn has been selected, and should be played from its start."""

    def build(self) -> None:
        super().build()
        self.commands = TurnCommands(self, self.document, self.results.who_spoke)
        self._shown: object = None
        self._turns: dict[tuple[str, float, float], Turn] = {}
        self._fill_menu()
        self.plot.double_clicked.connect(self._name_at)
        self.plot.picked.connect(lambda _: self.hear_requested.emit())
        for signal in (self.results.who_spoke.changed, self.results.who_spoke.finder.queue.idle):
            signal.connect(self._show_recording)
        for signal in (self.document.contents_changed, self.document.shown.recording_changed):
            signal.connect(self.enable_commands)
        self.enable_commands()

    def has_content(self, picture: Picture | None) -> bool:
        if self.document.shown.live:
            return bool(picture and picture.turns)
        return self.results.who_spoke.worth_a_track

    def draw(self, picture: Picture) -> None:
        if not self.document.shown.live:
            self._show_recording()
        elif picture.turns:
            self._shown = None
            self.plot.show_rows(_voice_rows(picture.turns, overlaps(picture.turns)), self._row_px)
            self.set_legend([])

    def play_longest_turn(self, voice: str) -> None:
        """Select it, and ask for it to be played."""
        for row in self.plot.strip.rows:
            if row.name == voice and row.editable:
                self.plot.choose(Picked(row, max(row.labels, key=lambda each: each.stop_s - each.start_s)))
                self.hear_requested.emit()

    def resize_label(self, picked: Picked, from_s: float, to_s: float) -> None:
        turn = self._turn_of(picked)
        self.commands.correct("move boundary", partial(editing.move_boundary, turn, from_s, to_s))

    def enable_commands(self) -> None:
        super().enable_commands()
        shown = self.document.shown
        self._add_action.setEnabled(self.document.view.selection_s is not None and not shown.live)
        self._forget_action.setEnabled(bool(shown.notes.corrections.held))
        for action in self._reference_actions:
            action.setEnabled(bool(shown.notes.reference))

    @property
    def _row_px(self) -> int:
        return self.fontMetrics().height() + 1

    def _fill_menu(self) -> None:
        commands, document = self.commands, self.document

        def on_turn(run: Callable[[Turn], None]) -> Callable[[Picked], None]:
            return lambda picked: run(self._turn_of(picked))

        def correcting(action: str, change: Callable[..., tuple[Turn, ...]]) -> Callable[[Picked], None]:
            return on_turn(lambda turn: commands.correct(action, partial(change, turn)))

        def split(turn: Turn) -> None:
            commands.correct("split turn", partial(editing.split, turn, document.view.cursor_s))

        self.menu.setTitle("&Who Spoke When")
        for text, run, key in (
            ("&Name and Enrol This Voice…", on_turn(lambda turn: commands.name_voice(turn.speaker)), "F2"),
            ("&Give Turn to…", on_turn(commands.reassign), "G"),
            ("&Split Turn at Cursor", on_turn(split), "S"),
            ("&Merge with Next Turn", correcting("merge turns", editing.merge_with_next), "M"),
            ("Move Turn's &End to Cursor", self.move_end_to_cursor, "E"),
            ("&Delete Turn", correcting("delete turn", editing.remove), "Del"),
        ):
            self.add_command_for_chosen(text, run, key)
        self._add_action = self.add_command("&Add Selection as Turn…", commands.add_selection, "A")
        self.end_commands()
        self._forget_action = add_action(
            self.menu, "&Forget All Corrections", partial(annotate, document, stored.forget_corrections)
        )
        self.menu.addSeparator()
        add_action(self.menu, "&Import Reference Turns…", commands.import_reference)
        self._reference_actions = [
            add_action(self.menu, "&Use the Reference as the Turns", commands.adopt_reference),
            add_action(
                self.menu, "&Remove the Reference Turns", partial(annotate, document, stored.remove_reference)
            ),
        ]

    def _turn_of(self, picked: Picked) -> Turn:
        return self._turns[picked.row.name, picked.label.start_s, picked.label.stop_s]

    def _name_at(self, point: QPointF) -> None:
        if (picked := self.plot.label_at(point)) and picked.row.editable and not self.document.shown.live:
            self.commands.name_voice(picked.row.name)

    def _show_recording(self) -> None:
        shown = self.results.who_spoke.value
        if self.document.shown.live:
            return
        if (shown, self._row_px) != self._shown:
            self._shown, rows = (shown, self._row_px), []
            if shown:
                self._turns = {(turn.speaker, turn.start_s, turn.stop_s): turn for turn in shown.turns}
                rows = _voice_rows(shown.turns, shown.overlaps, shown.reference, shown.error)
            self.plot.show_rows(rows, self._row_px)
        self.set_legend(self._legend_entries())

    def _legend_entries(self) -> list[tuple[str, str, str]]:
        shown, colours = self.results.who_spoke.value, self.colours
        if shown is None:
            return []
        entries = [("▨", colours.text, "two at once")] if shown.overlaps else []
        if shown.error:
            entries += [
                ("▁", colours.purple, "reference"),
                ("■", colours.orange, f"error {shown.error.rate:.1%}"),
            ]
        if not shown.found.complete:
            entries.append(("", "", "not all analysed: press F5" if self.results.stopped else "analysing…"))
        return entries


def _voice_rows(
    turns: Sequence[Turn],
    at_once: Sequence[Span],
    reference: Sequence[Turn] = (),
    error: DiarisationError | None = None,
) -> list[Row]:
    """A reference speaker underlines the voice that counts as them, or else gets a row of their own."""
    true_turns = _by_voice(reference) if error else {}
    rows = []
    for voice, own in _by_voice(turns).items():
        underlined = true_turns.pop(error.matches.get(voice, ""), []) if error else []
        hatched = [part for turn in own for part in parts_within(turn, at_once)]
        fill = "pale_blue" if own[0].enrolled else "border"
        rows.append(
            Row(voice, _labels(own, voice), fill, underlined=_labels(underlined), hatched=_labels(hatched))
        )
    rows += [
        Row(f"({name})", (), editable=False, underlined=_labels(own)) for name, own in true_turns.items()
    ]
    if error:
        faults = sorted(Label(*span, fault) for fault, spans in error.places.items() for span in spans)
        rows.append(Row("errors", faults, "orange", editable=False))
    return rows


def _by_voice(turns: Sequence[Turn]) -> dict[str, list[Turn]]:
    grouped: dict[str, list[Turn]] = {}
    for turn in turns:
        grouped.setdefault(turn.speaker, []).append(turn)
    return grouped


def _labels(turns: Sequence[Turn], text: str = "") -> list[Label]:
    return [Label(turn.start_s, turn.stop_s, text) for turn in turns]
