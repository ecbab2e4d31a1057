import pytest

from whyso.bias.spec import AuditSpec
from whyso.options import Options
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.trees.experiment import Experiment


@pytest.fixture(scope="session")
def case_of():
    def case_of(file, tests=(), options=None, **settings):
        request = Request.of([str(file)], Options(**options or {}), [str(t) for t in tests], **settings)
        return AuditSpec.of(Experiment.of(open_table(request)), request.settings)

    return case_of
