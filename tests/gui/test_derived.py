"""The rule for stale results, and background work giving way to a moving view."""

import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QObject

from workbench.engine.errors import WorkbenchError
from workbench.gui import jobs
from workbench.gui.compute.derived import Aside, Derived


@pytest.fixture
def derived(qtbot):
    owner = QObject()
    made = Derived(owner, "Testing")
    made.seen = []
    made.changed.connect(lambda: made.seen.append(made.value))
    made.finish = lambda: qtbot.waitUntil(lambda: not made.busy)
    yield made
    made.queue.close()


def giving(*values):
    return lambda _: iter(values)


def test_a_result_outlasts_a_change_of_detail_but_not_of_subject(derived):
    derived.ensure(giving("Ada, 5 dB"), subject="Ada", detail=5)
    derived.finish()
    derived.ensure(giving("never asked for"), subject="Ada", detail=5)
    derived.ensure(giving("Ada, 0 dB"), subject="Ada", detail=0)
    assert derived.value == "Ada, 5 dB"
    derived.finish()
    derived.ensure(giving("Bo, 0 dB"), subject="Bo", detail=0)
    derived.finish()
    assert derived.seen == ["Ada, 5 dB", "Ada, 0 dB", None, "Bo, 0 dB"]


def test_nothing_about_an_old_subject_arrives_even_if_it_was_already_computed(derived):
    computed, asides = threading.Event(), []

    def work(_):
        yield Aside(lambda: asides.append("Ada"))
        yield "Ada"
        computed.set()

    derived.compute(work, subject="Ada")
    assert computed.wait(30)
    derived.compute(giving(Aside(lambda: asides.append("Bo")), "Bo"), subject="Bo")
    derived.finish()
    assert (derived.seen, asides) == ([None, "Bo"], ["Bo"])


@pytest.mark.parametrize("ending", ["cancelled", "failed", "finished"])
def test_only_work_that_was_cut_short_is_retried_and_only_when_allowed(derived, ending):
    def work(_):
        if ending == "failed":
            raise WorkbenchError("No.")
        yield "first"

    derived.ensure(work, subject="Ada")
    if ending == "cancelled":
        derived.cancel()
    derived.finish()
    derived.ensure(giving("too soon"), subject="Ada")
    derived.allow_retry()
    derived.ensure(giving("second"), subject="Ada")
    derived.finish()
    assert derived.seen == ["first" if ending == "finished" else "second"]


@pytest.mark.parametrize(("age_s", "pauses"), [(0.1, False), (1.0, True)])
def test_only_a_lasting_job_gives_way_and_only_until_the_view_rests(monkeypatch, age_s, pauses):
    slept_s = []
    clock = SimpleNamespace(monotonic=lambda: age_s + sum(slept_s), sleep=slept_s.append)
    monkeypatch.setattr(jobs, "time", clock)
    moving_view = jobs.RightOfWay()
    job = jobs.Job("Testing", giving(), print, moving_view)
    job.report(0.1)
    assert not slept_s
    moving_view.claim()
    job.report(0.2)
    assert bool(slept_s) == pauses
    assert moving_view.give_way() != pauses
