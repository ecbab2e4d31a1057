import pytest

from whyso.bias.case import Case
from whyso.options import Options
from whyso.request import Request
from whyso.tables.opening import open_table
from whyso.trees.study import Study


@pytest.fixture(scope="session")
def case_of():
    def case_of(file, tests=(), options=None, **settings):
        request = Request.of([str(file)], Options(**options or {}), [str(t) for t in tests], **settings)
        return Case.of(Study.of(open_table(request)), request.settings)

    return case_of
