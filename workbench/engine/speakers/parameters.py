"""Every parameter of the engine, in groups."""

from workbench.engine.analysis.pipeline import AnalysisParameters
from workbench.engine.parameter import ParameterGroup, parameter


class GmmParameters(ParameterGroup):
    """Speaker GMMs"""

    components: int = parameter(64, paper=64, ge=1, le=512, help="Gaussians in each speaker's mixture.")
    variance_floor: float = parameter(
        0.1,
        paper=0.001,
        printed=False,
        ge=1e-6,
        le=1,
        help="Added to every variance, as a share of that feature's variance over the speaker's frames.",
    )


class VqParameters(ParameterGroup):
    """Speaker codebooks"""

    codewords: int = parameter(128, paper=128, ge=1, le=1024, help="Codewords in each speaker's codebook.")


class Parameters(AnalysisParameters):
    gmm: GmmParameters = GmmParameters()
    vq: VqParameters = VqParameters()
