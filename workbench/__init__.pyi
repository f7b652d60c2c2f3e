# For editors and type checkers, which cannot follow the lazy imports of __init__.py.
from workbench.api.audio import Audio as Audio
from workbench.api.audio import load as load
from workbench.api.diarisation import Diarisation as Diarisation
from workbench.api.diarisation import diarise as diarise
from workbench.api.display import Rows as Rows
from workbench.api.evaluation import Evaluation as Evaluation
from workbench.api.evaluation import evaluate as evaluate
from workbench.api.extending import Calibration as Calibration
from workbench.api.extending import calibrate as calibrate
from workbench.api.extending import methods as methods
from workbench.api.extending import register as register
from workbench.api.identification import Identification as Identification
from workbench.api.identification import identify as identify
from workbench.api.mixing import mix as mix
from workbench.api.rosters import Roster as Roster
from workbench.api.rosters import enrol as enrol
from workbench.api.sessions import Session as Session
from workbench.api.tracks import Tracks as Tracks
from workbench.api.tracks import analyse as analyse
from workbench.api.verification import Verification as Verification
from workbench.api.verification import verify as verify
from workbench.cli import main as main
from workbench.engine.errors import Cancelled as Cancelled
from workbench.engine.errors import WorkbenchError as WorkbenchError
from workbench.engine.speakers.enrolment_doubts import EnrolmentWarning as EnrolmentWarning
from workbench.engine.speakers.methods import Method as Method
from workbench.engine.speakers.scorers.encoder.scorer import EncoderScorer as EncoderScorer
from workbench.engine.speakers.scorers.protocol import Scorer as Scorer
from workbench.engine.speakers.scorers.protocol import Scores as Scores
from workbench.engine.speakers.scorers.protocol import Segment as Segment
from workbench.engine.support.notices import AudioWarning as AudioWarning
from workbench.engine.support.skipping import SkippedWarning as SkippedWarning

__version__: str
