import pytest

from scraping.errors import Stopped
from scraping.web.visit import find_chromium
from tests.support.site import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def elsewhere():
    """A second host. `localhost` is one that every system has."""
    with Site(host="localhost") as site:
        yield site


@pytest.fixture
def chromium():
    try:
        find_chromium()
    except Stopped as missing:
        pytest.skip(str(missing))
