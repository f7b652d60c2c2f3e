import pytest

from tests.small_corpus import SMALL_MODELS, write_grid
from workbench.engine.study.experiments.planning import Request
from workbench.engine.study.experiments.running import evaluate


@pytest.fixture(scope="session")
def grid(tmp_path_factory):
    corpora = write_grid(tmp_path_factory.mktemp("corpus"))
    hearing = {"noises": ["clean", "white"], "snrs_db": [-20, 20]}
    return Request(**corpora, **hearing, methods=["adaptive", "gmm", "vq"], changes=SMALL_MODELS, seed=3)


@pytest.fixture(scope="session")
def finished(grid, tmp_path_factory):
    return evaluate(grid, tmp_path_factory.mktemp("result") / "grid.experiment", jobs=1)
