"""PreFEst: the predominant F0 of each frame, its weight, and whether the frame is voiced."""

from workbench.engine.analysis.pitch.estimate import Pitch, f0_pdf, track_pitch
from workbench.engine.analysis.pitch.parameters import PitchParameters, candidate_f0s_hz

__all__ = ["Pitch", "PitchParameters", "candidate_f0s_hz", "f0_pdf", "track_pitch"]
