"""How the shown sound is mixed, analysed, judged and drawn."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.audio.conditions import Sounds
from workbench.engine.audio.mixing import Stages
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.registry import all_methods, default_method
from workbench.engine.speakers.setup import load_setup
from workbench.engine.storage.mixes import ResolvedMix
from workbench.engine.storage.own_models import tuned_setup
from workbench.engine.storage.state import (
    AttemptSettings,
    Display,
    Mix,
    Tuning,
)
from workbench.gui.model.open_session import OpenSession
from workbench.gui.model.shown_sound import ShownSound


class Settings(QObject):
    """Each setter sends its signal only if something changed, unless it says otherwise."""

    mix_changed = Signal()
    tuning_changed = Signal()
    method_changed = Signal()
    methods_changed = Signal()
    rival_changed = Signal()
    display_changed = Signal()

    def __init__(self, store: OpenSession, shown: ShownSound) -> None:
        super().__init__(store)
        self.setup = load_setup()
        """The parameters and the trained models that `tuning` stands for."""
        self.methods = all_methods()
        """Those that can run here, as of the last `refresh_methods`."""
        self._default_method = default_method()
        self._store, self._shown = store, shown
        self._own_models: dict[str, TrainedModels] = {}

    # The mix

    @property
    def mix(self) -> Mix:
        """As it was chosen. `condition` is what can be applied."""
        return self._store.contents.mix

    @property
    def resolved_mix(self) -> ResolvedMix:
        """The chosen mix, with the sounds that it names."""
        return ResolvedMix.of(self.mix, self._store.contents)

    @property
    def condition(self) -> Mix:
        """The chosen mix, without any sound that the session no longer has."""
        return self.resolved_mix.condition

    @property
    def for_the_log(self) -> AttemptSettings:
        """What an attempt that is made now keeps of these settings."""
        return self.resolved_mix.for_the_log(self.setup.parameters.decision.strictness)

    @property
    def frozen_stages(self) -> Stages | None:
        """The shown transient as it was heard live, for as long as the mix is the same."""
        frozen = self._shown.transient
        return frozen.stages if frozen and frozen.mix == self.mix and not self.condition.is_clean else None

    def sounds_reader(self, mix: ResolvedMix | None = None) -> Callable[[], Sounds]:
        """Reads the session's sounds that `mix`, or else the chosen one, names. It is for the background."""
        mix = mix or self.resolved_mix
        readers = {part: self._store.reader(part) for _, each in mix.sounds for part in each.parts}
        return lambda: mix.read_sounds(lambda part: readers[part]())

    def set_mix(self, **fields: Any) -> None:
        """Change these fields of the `Mix`."""
        if self._store.put("mix", self.mix.model_copy(update=fields), by_hand=True):
            self.mix_changed.emit()

    # Parameters and models

    @property
    def tuning(self) -> Tuning:
        """The preset, and the user's changes to it."""
        return self._store.contents.tuning

    def set_preset(self, preset: str) -> None:
        """Also drops every changed parameter."""
        self._tune(preset=preset, changes={})

    def set_parameter(self, name: str, value: bool | float | str) -> None:
        """`name` is dotted, as in `--set`. A refusal is reported, and `tuning_changed` is still sent."""
        self._tune(changes={**self.tuning.changes, name: value})

    def set_own_models(self, folder_name: str | None, own_models: dict[str, TrainedModels]) -> None:
        """Use the models, by preset, that the session now holds. None and {} mean the shipped ones."""
        self._own_models = own_models
        self._tune(own_models=folder_name)

    def take_up(self, own_models: dict[str, TrainedModels]) -> None:
        """Follow the tuning and the models of a session that has just been opened. No signal is sent."""
        self._own_models = own_models
        self.setup = tuned_setup(self.tuning, own_models)

    def _tune(self, **fields: Any) -> None:
        tuning = self.tuning.model_copy(update=fields)
        try:
            self.setup = tuned_setup(tuning, self._own_models)
        except WorkbenchError as error:
            self._store.failed.emit(str(error))
        else:
            self._store.put("tuning", tuning, by_hand=True)
        self.tuning_changed.emit()  # after a refusal too, so that the form shows the kept value

    # The method and the rival

    @property
    def offered_methods(self) -> list[str]:
        """An upper bound is offered only where what it needs is known."""
        known = {
            None: True,
            "clean": not self.condition.is_clean and not self._shown.live,
            "true_speaker": self._shown.true_speaker is not None,
        }
        return [name for name, method in self.methods.items() if known[method.needs]]

    @property
    def chosen_method(self) -> str | None:
        """The session's choice, if it has made one. It may not be offered here."""
        return self._store.contents.view.method

    @property
    def method(self) -> str:
        """The chosen one's name while it is offered, and otherwise the default's."""
        chosen = self.chosen_method
        return chosen if chosen is not None and chosen in self.offered_methods else self._default_method

    @property
    def blind_method(self) -> str:
        """For audio that is not on show, of which neither the clean signal nor the speaker is known."""
        return self._default_method if self.methods[self.method].needs else self.method

    @property
    def rival(self) -> str | None:
        """The name of the speaker whom the evidence is drawn against. None means the nearest."""
        contents = self._store.contents
        return next((each.name for each in contents.speakers if each.id == contents.view.rival), None)

    def refresh_methods(self) -> None:
        """Take up an encoder that has been installed or removed, by this window or by a command."""
        if (methods := all_methods()).keys() != self.methods.keys():
            self.methods, self._default_method = methods, default_method()
            self.methods_changed.emit()
            self.method_changed.emit()

    def set_method(self, name: str) -> None:
        """The choice is kept even while the method is not offered."""
        if self._set_in_view(method=name):
            self.method_changed.emit()

    def set_rival(self, speaker: int | None) -> None:
        """By the speaker's id. It belongs to the shown recording, so live sound has none."""
        if not self._shown.live and self._set_in_view(rival=speaker):
            self.rival_changed.emit()

    def _set_in_view(self, **fields: Any) -> bool:
        return self._shown.put_view(self._store.contents.view.model_copy(update=fields))

    # The display

    @property
    def display(self) -> Display:
        """How the spectrogram and the track under it are drawn."""
        return self._store.contents.display

    def set_display(self, **fields: Any) -> None:
        """Change these fields of the `Display`."""
        if self._store.put("display", self.display.model_copy(update=fields)):
            self.display_changed.emit()
