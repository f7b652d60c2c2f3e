"""Setting up the analysis of the shown recording, under the chosen mix and parameters."""

from collections.abc import Callable

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.tracks import GrowingTracks
from workbench.engine.audio.mixing import power
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, dc_offset, duration_s
from workbench.gui.drawing.subject import LONGEST_EXACT_S, Analysed, Loaded, Mixed
from workbench.gui.model.document import Document

_PREVIEW_LEVEL_SAMPLES = 30 * SAMPLE_RATE_HZ
_LEAST_PREVIEW_POWER = 1e-8


def preparer(
    document: Document, loaded: Loaded, cache: BlockCache, earlier: Analysed | None
) -> Callable[[], Analysed]:
    """Takes the document's state now, to mix the audio in the background."""
    assert document.shown.recording
    settings = document.settings
    mix, setup, frozen = settings.resolved_mix, settings.setup, settings.frozen_stages
    chosen, read_sounds = mix.condition, settings.sounds_reader()
    true_speaker, edits = document.shown.true_speaker, document.shown.notes.edits
    dropouts_s = tuple(dropout.time_s for dropout in document.shown.recording.dropouts)
    first_visible = round(document.view.visible_s[0] * SAMPLE_RATE_HZ)

    def prepare() -> Analysed:
        clean = heard = loaded.waveform.signal
        clean_power = loaded.power
        if clean_power is None:  # until the whole has been read, what is on show sets the level
            visible = clean[first_visible : first_visible + _PREVIEW_LEVEL_SAMPLES]
            clean_power = max(power(visible), _LEAST_PREVIEW_POWER)
        key, mixture, sketch = loaded.key, None, None
        if not chosen.is_clean:
            key, sounds = (key, mix, clean_power, frozen is None), read_sounds()
            stages = frozen or chosen.stages(clean, sounds, clean_power)
            heard, is_costly = stages.heard, chosen.is_costly and not frozen
            mixture = Mixed.of(stages, quick_to_read=not (loaded.is_preview or is_costly))
            if is_costly and duration_s(clean) > LONGEST_EXACT_S:
                dry = chosen.model_copy(update={"room_s": None, "impulse_response": None, "codec": None})
                sketch = Mixed.of(dry.stages(clean, sounds, clean_power), quick_to_read=not loaded.is_preview)
        analysis = Analysis(heard, setup.parameters, setup.models, cache, key, clean, true_speaker, edits)
        mixture_power = clean_power * chosen.power_gain
        growing, offsets = GrowingTracks(analysis), {"Clean": dc_offset(clean), "Mixture": dc_offset(heard)}
        if earlier:
            growing.take_over(earlier.growing)
        return Analysed(
            loaded, analysis, growing, mixture, sketch, clean_power, mixture_power, offsets, dropouts_s
        )

    return prepare
