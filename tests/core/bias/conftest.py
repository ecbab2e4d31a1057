import pytest

from core.bias.case import Case
from core.options import Options
from core.request import Request
from core.tables.opening import open_table
from core.trees.study import Study


@pytest.fixture(scope="session")
def case_of():
    def case_of(file, tests=(), options=None, **settings):
        request = Request.of([str(file)], Options(**options or {}), [str(t) for t in tests], **settings)
        return Case.of(Study.of(open_table(request)), request.settings)

    return case_of
