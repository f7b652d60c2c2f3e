"""Speaker Workbench: speaker identification in noise that shows why it decided.

    import workbench as wb

    roster = wb.enrol("people/")
    result = wb.identify(wb.mix("new.wav", noise="babble", snr_db=5), roster)

Each name is imported when it is first used, so importing the package costs next to nothing.
"""

from importlib import import_module

__version__ = "0.3.0"

_HOMES = {
    "api.audio": ("load", "Audio"),
    "api.mixing": ("mix",),
    "api.tracks": ("analyse", "Tracks"),
    "api.rosters": ("enrol", "Roster"),
    "api.identification": ("identify", "Identification"),
    "api.verification": ("verify", "Verification"),
    "api.diarisation": ("diarise", "Diarisation"),
    "api.evaluation": ("evaluate", "Evaluation"),
    "api.sessions": ("Session",),
    "api.display": ("Rows",),
    "api.extending": ("methods", "register", "calibrate", "Calibration"),
    "engine.speakers.methods": ("Method",),
    "engine.speakers.scorers.protocol": ("Scorer", "Scores", "Segment"),
    "engine.speakers.scorers.encoder.scorer": ("EncoderScorer",),
    "cli": ("main",),
    "engine.errors": ("WorkbenchError", "Cancelled"),
    "engine.support.skipping": ("SkippedWarning",),
    "engine.speakers.enrolment_doubts": ("EnrolmentWarning",),
    "engine.support.notices": ("AudioWarning",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
