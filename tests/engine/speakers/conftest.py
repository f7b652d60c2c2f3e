from functools import cache

import pytest

from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.methods import METHODS

NAMES = ("Alto", "Bass", "Soprano", "Tenor")


@pytest.fixture(scope="session")
def quartet(default_setup, spoken):
    """`quartet(method)` gives a roster of four sample voices."""

    @cache
    def of_family(family):
        method = next(name for name, method in METHODS.items() if method.family is family)
        return enrol({name: spoken(name) for name in NAMES}, default_setup, method=method)

    return lambda method="adaptive": of_family(METHODS[method].family)
