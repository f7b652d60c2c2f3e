import io
import multiprocessing
import os
import pickle
from functools import partial

import numpy as np
import pytest

from tests import spawned
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.errors import Cancelled, WorkbenchError
from workbench.engine.speakers.setup import SHIPPED_MODELS
from workbench.engine.support.parallel import run_spawned


def test_spawned_work_reports_and_returns_from_another_process():
    reports = []
    assert run_spawned(spawned.own_id, reports.append) != os.getpid()
    assert reports[-1] == "under way"


@pytest.mark.parametrize(
    ("work", "cause"), [(spawned.refuse, "No such corpus"), (spawned.crash, "ended early")]
)
def test_a_failure_in_spawned_work_names_its_cause(work, cause):
    with pytest.raises(WorkbenchError, match=cause):
        run_spawned(work, lambda _: None)


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without letting it tidy up")
def test_a_cancel_reaches_work_that_has_stopped_reporting_and_lets_it_tidy_up(tmp_path):
    def cancel(report):
        if report:
            raise Cancelled

    before = multiprocessing.active_children()
    with pytest.raises(Cancelled):
        run_spawned(partial(spawned.hold, tmp_path / "scratch"), cancel)
    assert not (tmp_path / "scratch").exists()
    assert set(multiprocessing.active_children()) <= set(before)


def test_models_can_be_sent_to_a_worker_while_another_thread_loads_one():
    """A pool pickles its tasks on a thread of its own, which may pause between any two arrays."""
    models = TrainedModels(SHIPPED_MODELS / "default")
    speech = models["speech"]

    class Interrupted(pickle.Pickler):
        def reducer_override(self, each):
            if isinstance(each, np.ndarray):
                assert models["noise"]
            return NotImplemented

    assert models["vq_world"]
    Interrupted(sent := io.BytesIO()).dump(models)
    assert pickle.loads(sent.getvalue())["speech"].keys() == speech.keys()
