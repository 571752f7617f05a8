"""Clicks a list's "load more" button until the list is whole. Anything that may leave it short fails the page."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from playwright.async_api import Locator
from playwright.async_api import Page as Tab

from scraping.config import selectors
from scraping.errors import PageFailed

PATIENCE = 4
"""How many times a quiet page is waited for again, in case a timer has yet to bring its courses or its button."""

# Linked style sheets are not fetched, so the usual classes are taken at their word.
_STATES = """buttons => buttons.map(button => {
    if (!button.getClientRects().length || button.closest(".hidden, .hide, .is-hidden, .d-none")) return "hidden";
    return button.matches(":disabled, .disabled, [aria-disabled=true]") ? "disabled" : "ready";
})"""
_SHOWN_TEXTS = "items => items.filter(item => item.getClientRects().length).map(item => item.textContent)"


@dataclass
class Traffic:
    """What a page has asked for since it opened, or since the latest click."""

    requests: int = 0
    answered: int = 0
    """Requests for data, not for scripts."""
    faults: list[str] = field(default_factory=list)

    def reset(self) -> None:
        self.requests = self.answered = 0
        self.faults.clear()


def locate(tab: Tab, selector: str) -> Locator:
    return tab.locator(f"xpath={selectors.html_selector(selector).path}")


class LoadMore:
    """`settle` waits until the page is quiet, and raises if the scrape has to end."""

    def __init__(
        self, tab: Tab, button: str, item: str, traffic: Traffic, settle: Callable[[], Awaitable[None]]
    ) -> None:
        self.batches = 1
        """The courses that the page came with, and each click that brought more."""
        self._tab = tab
        self._selector = button
        self._buttons = locate(tab, button)
        self._items = locate(tab, item)
        self._traffic = traffic
        self._settle = settle
        self._spent = 0
        """How many buttons stay on the page with nothing more to give. Each section may have its own."""

    async def click(self) -> bool:
        """One click, and the wait for what it brings. False if no button is left."""
        ready = await self._wait_for_buttons()
        if len(ready) <= self._spent:
            return False
        before, markup = await self._courses(), await self._tab.content()
        self._traffic.reset()
        # Not by the mouse, which a cookie banner would be in the way of.
        await self._buttons.nth(ready[self._spent]).dispatch_event("click")
        after = await self._wait_for_more(before)
        if len(after) > len(before):
            self.batches += 1
            return True
        await self._check_end(before, after, markup)
        if len(await self._places("ready")) >= len(ready):
            self._spent += 1
        return True

    async def _check_end(self, before: set[str], after: set[str], markup: str) -> None:
        """A click that brings nothing is the end of the list, unless it went wrong."""
        if self._traffic.faults:
            raise self._failure(self._traffic.faults[0])
        if len(after) < len(before) or len(before - after) > len(before) / 2:
            raise self._failure("it took courses off the page. For a list in pages, use `next` or `paging`")
        if self._traffic.answered:
            return
        if await self._places("disabled"):
            raise self._failure("the button is still waiting")
        if self.batches == 1 and await self._tab.content() == markup:
            raise self._failure("nothing happened. If its script is on another host, add that to `hosts`")

    async def _wait_for_buttons(self) -> list[int]:
        for _ in range(PATIENCE):
            if ready := await self._places("ready"):
                return ready
            await self._settle()
        return await self._places("ready")

    async def _wait_for_more(self, before: set[str]) -> set[str]:
        for _ in range(1 + PATIENCE):
            await self._settle()
            after = await self._courses()
            if len(after) > len(before):
                break
        return after

    async def _places(self, state: str) -> list[int]:
        states = await self._buttons.evaluate_all(_STATES)
        return [place for place, each in enumerate(states) if each == state]

    async def _courses(self) -> set[str]:
        return set(await self._items.evaluate_all(_SHOWN_TEXTS))

    def _failure(self, reason: str) -> PageFailed:
        return PageFailed(self._tab.url, f"gave no more courses when `{self._selector}` was clicked: {reason}")
