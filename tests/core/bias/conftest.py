import pytest

from whyso.bias.recorded import DecisionSpec
from whyso.bias.spec import AuditSpec
from whyso.options import Options
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.workspace.tree_files import experiment_of


@pytest.fixture(scope="session")
def spec_of():
    def spec_of(file, tests=(), options=None, **settings):
        request = Request.of([str(file)], Options(**options or {}), [str(t) for t in tests], **settings)
        return AuditSpec.of(experiment_of(open_table(request), request), request.settings)

    return spec_of


@pytest.fixture(scope="session")
def decision_of():
    def decision_of(file, **settings):
        request = Request.of([str(file)], **settings)
        return DecisionSpec.of(open_table(request).table, request.settings)

    return decision_of
