import pytest

from whyso.options import Options
from whyso.reading.request import Request
from whyso.text.reading import open_corpus


@pytest.fixture
def read(write):
    def read(content, name="reviews.csv", **options):
        return open_corpus(Request.of([str(write(content, name))], Options(**options)))[0]

    return read


@pytest.fixture(scope="session")
def sample():
    return open_corpus(Request.of(["course-reviews"]))[0]
