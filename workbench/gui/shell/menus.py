"""The menu bar and its shortcuts."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from workbench.engine.storage.locations import is_sample, sample_sessions
from workbench.engine.storage.take_export import export_takes
from workbench.gui import theme
from workbench.gui.model.document import Document
from workbench.gui.panels import commands
from workbench.gui.shell.edit_menu import fill_edit_menu
from workbench.gui.shell.experiment_menu import Experiments, fill_experiment_menu
from workbench.gui.shell.exports import Exports
from workbench.gui.shell.help import fill_help_menu, take_lesson
from workbench.gui.shell.layout import Layout
from workbench.gui.shell.services import Services
from workbench.gui.shell.sessions import SessionCommands
from workbench.gui.shell.views import Views
from workbench.gui.tracks.spectral import LOWER_TITLES, SpectrogramTrack
from workbench.gui.tracks.turns import TurnsTrack
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action, add_choice

_DISPLAY_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "window_ms": (
        "Spectrogram &Bandwidth",
        {"Wide-band (5 ms)": 5.0, "Narrow-band (32 ms)": 32.0, "Narrower (64 ms)": 64.0},
    ),
    "source": ("Spectrogram So&urce", {"Mixture": "Mixture", "Clean": "Clean", "Resynthesis": "Harmonics"}),
    "lower": ("Under the Spectro&gram", {title: name for name, title in LOWER_TITLES.items()}),
    "scale": ("Frequency S&cale", {"Linear": "linear", "Logarithmic": "log", "Mel": "mel"}),
    "top_hz": ("&Frequency Range", {f"Up to {hz / 1000:g} kHz": hz for hz in (1200, 2500, 5000, 8000)}),
    "range_db": ("&Dynamic Range", {f"{range_db} dB": range_db for range_db in (30, 40, 50, 60, 70, 90)}),
    "colour_map": (
        "Colour &Map",
        {"Plain": "grey", "Magma": "magma", "Viridis": "viridis", "Cividis": "cividis"},
    ),
}


def add_menus(
    window: QMainWindow,
    services: Services,
    views: Views,
    layout: Layout,
    sessions: SessionCommands,
    experiments: Experiments,
) -> None:
    """Fill the window's menu bar. A view that has a menu of its own only lends it."""
    bar, document = window.menuBar(), services.document
    _fill_file_menu(bar.addMenu("&File"), window, services, views, sessions)
    fill_edit_menu(edit_menu := bar.addMenu("&Edit"), window, document, services.results, views)
    # Its shortcuts would change a recording that is out of sight.
    layout.workspace_actions["Experiments"].toggled.connect(edit_menu.menuAction().setDisabled)
    _fill_view_menu(bar.addMenu("&View"), services, views, layout)
    bar.addMenu(views.transport.menu)
    _fill_speakers_menu(bar.addMenu("&Speakers"), window, document, views)
    bar.addMenu(views.scenes.menu)
    fill_experiment_menu(bar.addMenu("E&xperiment"), window, document, experiments)
    fill_help_menu(bar.addMenu("&Help"), window, partial(take_lesson, sessions, views))


def _fill_file_menu(
    menu: QMenu, window: QWidget, services: Services, views: Views, sessions: SessionCommands
) -> None:
    document = services.document

    def list_recent() -> None:
        recent.clear()
        for paths in (services.preferences.recent("sessions"), services.preferences.recent("audio")):
            if paths and not recent.isEmpty():
                recent.addSeparator()
            for path, title in zip(paths, _distinct_titles(paths), strict=True):
                add_action(recent, title.replace("&", "&&"), partial(sessions.open_paths, [path]))

    add_action(menu, "&Open Audio…", partial(commands.open_audio, window, document), "Ctrl+O")
    menu.addSeparator()
    add_action(menu, "&New Session", sessions.new_session, "Ctrl+Shift+N")
    add_action(menu, "Open &Session…", sessions.choose_session, "Ctrl+Shift+O")
    recent = menu.addMenu("Open &Recent")
    recent.aboutToShow.connect(list_recent)
    samples = menu.addMenu("Sa&mple Sessions")
    for sample in sample_sessions():
        add_action(samples, sample.stem, partial(sessions.open_session, sample))
    add_action(menu, "Sa&ve Session", sessions.save, "Ctrl+S")
    add_action(menu, "Save Session &As…", sessions.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    menu.addMenu(views.recordings.menu)
    add_action(menu, "&Import Labels or F0…", partial(commands.choose_labels, window, document))
    Exports(menu.addMenu("&Export"), window, document, services.results, views.stack)
    menu.addSeparator()
    add_action(menu, "&Quit", window.close, "Ctrl+Q")


def _distinct_titles(paths: Sequence[Path]) -> list[str]:
    """Their names, with the folder of any that shares its name with another."""
    names = [f"{path.name} (sample)" if is_sample(path) else path.name for path in paths]
    return [
        name if names.count(name) == 1 else f"{name} – {path.parent}"
        for name, path in zip(names, paths, strict=True)
    ]


def _fill_view_menu(menu: QMenu, services: Services, views: Views, layout: Layout) -> None:
    document = services.document

    def zoom(factor: float) -> None:
        document.view.zoom(factor, document.view.cursor_s)

    def analyse_again() -> None:
        services.results.refresh()
        document.reread()

    menu.addActions(list(layout.workspace_actions.values()))
    menu.addSeparator()
    before_zooming = len(menu.actions())
    add_action(menu, "Zoom &In", partial(zoom, 0.5), "Ctrl+1", "Ctrl+I", "Ctrl++", "Ctrl+=")
    add_action(menu, "Zoom &Out", partial(zoom, 2), "Ctrl+3", "Ctrl+-")
    add_action(menu, "Zoom to &Selection", document.view.zoom_to_selection, "Ctrl+N", "Ctrl+E")
    add_action(menu, "Zoom to &All", document.view.show_all, "Ctrl+F")
    add_action(menu, "Scroll &Back", partial(document.view.scroll, -0.5), "Ctrl+Left")
    add_action(menu, "Scroll For&ward", partial(document.view.scroll, 0.5), "Ctrl+Right")
    layout.presentation.kept_actions += menu.actions()[before_zooming:]
    menu.addSeparator()
    for field, (title, choices) in _DISPLAY_CHOICES.items():
        _add_display_choice(menu.addMenu(title), document, field, choices)
    menu.addMenu(views.stack.track_of(SpectrogramTrack).overlays.menu)
    menu.addSeparator()
    menu.addMenu(views.stack.menu)
    panels = menu.addMenu("&Panels")
    panels.addAction(layout.lists_action)
    panels.addSeparator()
    for place, title in enumerate(views.details.titles, 1):
        add_action(panels, f"{title} Panel", partial(views.details.choose, title), f"Ctrl+Shift+F{place}")
    add_action(menu, "Reset &Layout", layout.reset)
    themes = {choice: choice for choice in theme.CHOICES}
    add_choice(menu.addMenu("&Theme"), themes, services.theme.choice, services.theme.choose)
    menu.addAction(layout.presentation.action)
    menu.addSeparator()
    add_action(menu, "Go to the T&racks", views.stack.focus_plot, "F6")
    add_action(menu, "Ne&xt Misleading Frame", views.why.jump_to_misleading, "Ctrl+M")
    add_action(menu, "Anal&yse Again", analyse_again, "F5")


def _add_display_choice(menu: QMenu, document: Document, field: str, choices: dict[str, Any]) -> None:
    def tick_current() -> None:
        for action, value in zip(menu.actions(), choices.values(), strict=True):
            action.setChecked(value == getattr(document.settings.display, field))

    add_choice(menu, choices, None, lambda value: document.settings.set_display(**{field: value}))
    document.settings.display_changed.connect(tick_current)


def _fill_speakers_menu(menu: QMenu, window: QWidget, document: Document, views: Views) -> None:
    def export() -> None:
        if folder := dialogs.choose_folder(window, "Choose an Empty Folder for the Takes"):
            document.change(
                "Exporting", lambda session, progress: export_takes(session, folder, progress=progress)
            )

    def enable() -> None:
        for action in for_roster:
            action.setEnabled(bool(document.contents.speakers))

    menu.addActions(views.speakers.enrol_actions)
    menu.addSeparator()
    menu.addActions(views.speakers.edit_actions)
    menu.addSeparator()
    menu.addActions([views.stage.voice_action, views.identification.log_action])
    menu.addMenu(views.stack.track_of(TurnsTrack).menu)
    add_action(menu, "Are Two the Same &Person?…", lambda: views.verification.begin())
    for_roster = [
        add_action(menu, "&Check the Roster…", lambda: views.roster_check.begin()),
        add_action(menu, "E&xport All Takes…", export),
    ]
    menu.addSeparator()
    menu.addMenu(views.encoder_offer.menu)
    document.contents_changed.connect(enable)
