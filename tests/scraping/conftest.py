import shutil

import pytest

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
    pytest.importorskip("playwright")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the path")


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("PATH", "")
