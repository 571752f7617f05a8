"""What can go wrong in a scrape. `Scraper.scrape` turns each into a failure in its result."""

from matching.errors import IntakeError
from scraping.config.credentials import without_credentials


class ScrapeError(IntakeError):
    """The site, or the source's description of it, is at fault."""


class Stopped(ScrapeError):
    """The whole scrape ends here: it was cancelled, reached a limit, or cannot go on."""


class PageFailed(ScrapeError):
    """One page cannot be had or believed."""

    def __init__(self, url: str, reason: str) -> None:
        super().__init__(url, reason)  # These are what it is rebuilt from when it leaves a worker.
        self._url, self.reason = url, reason

    def __str__(self) -> str:
        return f"{without_credentials(self._url[:5000])[:300]} {self.reason}"


class PageMissing(PageFailed):
    """The site says that there is no such page."""


class PageRefused(PageFailed):
    """The site is blocking us or is down, so asking for more pages will not help."""


class TryAgain(PageRefused):
    """A refusal that may pass."""
