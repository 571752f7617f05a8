"""Renders a page in Chromium.

The browser has no network of its own. Each request it makes is answered by the fetcher, so the same guard,
robots.txt, pace and limits apply.
"""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Browser, BrowserContext, Error, Locator, Route, async_playwright
from playwright.async_api import Page as Tab

from scraping.config import selectors
from scraping.config.schema import Layout, Limits
from scraping.errors import PageFailed, PageRefused, ScrapeError, Stopped
from scraping.web.addresses import host_of
from scraping.web.fetcher import USER_AGENT, Fetcher, Request
from scraping.web.pacing import CHECK_SECONDS
from scraping.web.page import Page
from scraping.web.transport import check_size

MOST_REQUESTS = 300
LOOK_SECONDS = 0.05
QUIET_LOOKS = 10
"""A page is finished when it has neither asked for anything nor grown in this many looks.

They are counted, not timed, so that a busy machine waits longer instead of reading half a list.
"""

_NO_NETWORK = [
    # With the older spelling, ~NOTFOUND, Chromium still probes for a route to the internet.
    "--host-resolver-rules=MAP * ^NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
_DATA = ("document", "xhr", "fetch")
_NOT_PASSED_ON = ("host", "user-agent", "cookie", "content-length", "accept-encoding", "connection")
_SCROLL = """() => {
    window.scrollTo(0, document.documentElement.scrollHeight);
    return document.readyState === "complete" ? document.getElementsByTagName("*").length : 0;
}"""

PATIENCE = 4
"""How many times a quiet page is waited for again, in case a timer has yet to bring its courses or its button."""
# Linked style sheets are not fetched, so the usual classes are taken at their word.
_STATES = """buttons => buttons.map(button => {
    if (!button.getClientRects().length || button.closest(".hidden, .hide, .is-hidden, .d-none")) return "hidden";
    return button.matches(":disabled, .disabled, [aria-disabled=true]") ? "disabled" : "ready";
})"""
_SHOWN_TEXTS = "items => items.filter(item => item.getClientRects().length).map(item => item.textContent)"


class Chromium:
    """Uses Playwright's asynchronous API, since a script that never ends would block the other for good."""

    def __init__(self, program: str, fetcher: Fetcher, limits: Limits) -> None:
        self._fetcher = fetcher
        self._limits = limits
        self._scripts: dict[str, Page] = {}
        self._runner = asyncio.Runner()
        self._playwright = self._runner.run(async_playwright().start())
        try:
            self._browser = self._runner.run(self._launch(program))
        except Error as error:
            self.close()
            raise Stopped(f"Chromium did not start: {error.message.splitlines()[0]}") from None

    def render(self, page: Page, asked_for: str, layout: Layout) -> Page:
        """`asked_for` keeps the fragment, by which some sites choose what to show."""
        rendering = _Rendering(self._fetcher, self._limits, page, self._scripts)
        return self._runner.run(self._watch(rendering.render(self._browser, asked_for.partition("#")[2], layout)))

    def close(self) -> None:
        self._runner.run(self._playwright.stop())
        self._runner.close()

    async def _watch(self, rendering: Coroutine[None, None, Page]) -> Page:
        """A page's script can keep the browser from answering, and must not hold up a scrape that has been stopped."""
        task = asyncio.create_task(rendering)
        try:
            while not task.done():
                await asyncio.wait([task], timeout=CHECK_SECONDS)
                self._fetcher.allowance.check()
            return task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _launch(self, program: str) -> Browser:
        without_secrets: dict[str, str | float | bool] = {
            name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "LANG", "SYSTEMROOT") if name in os.environ
        }

        async def launch(*, sandbox: bool) -> Browser:
            return await self._playwright.chromium.launch(
                executable_path=program,
                args=_NO_NETWORK,
                env=without_secrets,
                chromium_sandbox=sandbox,
                handle_sigint=False,  # We close it ourselves.
            )

        with suppress(Error):
            return await launch(sandbox=True)
        self._fetcher.warnings.add("Chromium ran without its sandbox, which needs an ordinary user and namespaces.")
        return await launch(sandbox=False)


class _Rendering:
    def __init__(self, fetcher: Fetcher, limits: Limits, page: Page, scripts: dict[str, Page]) -> None:
        self._fetcher = fetcher
        self._limits = limits
        self._url = page.url
        self._document: Page | None = page
        self._scripts = scripts
        self._failure: ScrapeError | None = None
        self._traffic = _Traffic()
        self._data_urls: list[str] = []
        self._in_flight = self._quiet_looks = 0

    async def render(self, browser: Browser, fragment: str, layout: Layout) -> Page:
        try:
            context = await browser.new_context(
                user_agent=USER_AGENT, service_workers="block", accept_downloads=False, offline=True
            )
            try:
                return await self._render(context, fragment, layout)
            finally:
                await context.close()
        except TimeoutError:
            awaited = f"show `{layout.wait_for}`" if layout.wait_for else "finish"
            reason = f"did not {awaited} in the browser within {self._limits.seconds:g} s (limits.seconds)"
            raise PageRefused(self._url, reason) from None
        except Error as error:
            raise PageFailed(self._url, f"failed in the browser: {error.message.splitlines()[0][:200]}") from None

    async def _render(self, context: BrowserContext, fragment: str, layout: Layout) -> Page:
        await context.route("**/*", self._answer)
        tab = await context.new_page()
        tab.on("pageerror", lambda error: self._traffic.faults.append("one of the page's scripts failed"))
        async with asyncio.timeout(self._limits.seconds):
            await tab.goto(f"{self._url}#{fragment}" if fragment else self._url, wait_until="commit", timeout=0)
        await self._settle(tab, layout.wait_for)
        batches = await self._load_more(tab, layout.load_more, str(layout.item)) if layout.load_more else 1
        url, body = tab.url.partition("#")[0], await self._markup(tab)
        data_urls = tuple(dict.fromkeys(self._data_urls))
        return Page(url, body, "text/html; charset=utf-8", is_rendered=True, batches=batches, data_urls=data_urls)

    async def _load_more(self, tab: Tab, button: str, item: str) -> int:
        """Each click has the time and the requests of a page, and counts as one even if it asks for nothing."""

        async def settle() -> None:
            # Waiting has its own limit, which leaves out the time spent on our pacing.
            deadline.reschedule(None)
            await self._settle(tab, None)
            deadline.reschedule(asyncio.get_running_loop().time() + self._limits.seconds)

        loader = _LoadMore(tab, button, item, self._traffic, settle)
        while True:
            async with asyncio.timeout(self._limits.seconds) as deadline:
                if not await loader.click():
                    return loader.batches
            if not self._traffic.requests:
                self._fetcher.allowance.count_page()
            await self._markup(tab)

    async def _markup(self, tab: Tab) -> bytes:
        """Raises if the page has grown past the size limit."""
        async with asyncio.timeout(self._limits.seconds):
            markup = (await tab.content()).encode(errors="replace")
        check_size(self._url, len(markup), self._limits)
        return markup

    async def _settle(self, tab: Tab, wait_for: str | None) -> None:
        size, waited, self._quiet_looks = 0, 0.0, 0
        while self._in_flight or self._quiet_looks < QUIET_LOOKS:
            began = time.monotonic()
            await asyncio.sleep(LOOK_SECONDS)
            if self._failure:
                raise self._failure
            if self._in_flight:
                continue  # Time spent on our own pacing is not the page's.
            async with asyncio.timeout(self._limits.seconds - waited):
                before, size = size, await self._size(tab, wait_for)
            self._quiet_looks = self._quiet_looks + 1 if size and size == before else 0
            waited += time.monotonic() - began

    async def _size(self, tab: Tab, wait_for: str | None) -> int:
        """Scroll to the end, for lists that load as they are read. 0 while the page is not ready."""
        with suppress(Error):  # A script has moved to another page.
            size = int(await tab.evaluate(_SCROLL))
            if not wait_for or await _locate(tab, wait_for).count():
                return size
        return 0

    async def _answer(self, route: Route) -> None:
        self._in_flight += 1
        try:
            page = await self._page_for(route)
            with suppress(Error):  # The page has gone.
                if page is None:
                    await route.abort()
                else:
                    origin = route.request.headers.get("origin", "*")
                    headers = {"Content-Type": page.content_type, "Access-Control-Allow-Origin": origin}
                    await route.fulfill(body=page.body, headers=headers)
        finally:
            self._in_flight -= 1

    async def _page_for(self, route: Route) -> Page | None:
        asked = route.request
        if self._document and asked.is_navigation_request():
            page, self._document = self._document, None
            return Page(page.url, page.text.encode(), "text/html; charset=utf-8")
        if asked.resource_type not in (*_DATA, "script") or asked.method not in ("GET", "POST"):
            return None
        if (host := host_of(asked.url)) not in self._fetcher.site:
            self._fetcher.warnings.add(f"The browser was kept from {host}. If pages need it, add it to `hosts`.")
            if asked.resource_type in _DATA:
                self._traffic.faults.append(f"it asked {host} for data. To allow that, add it to `hosts`")
            return None
        self._traffic.requests += 1
        if self._traffic.requests > MOST_REQUESTS:
            self._failure = PageRefused(self._url, f"made more than {MOST_REQUESTS} requests in the browser")
            return None
        headers = {name: value for name, value in asked.headers.items() if name not in _NOT_PASSED_ON}
        request = Request(asked.url, asked.method, asked.post_data_buffer, headers)
        try:
            page = self._scripts.get(asked.url) or await asyncio.to_thread(self._fetcher.fetch, request)
        except ScrapeError as failure:
            self._note(failure, is_data=asked.resource_type in _DATA)
            return None
        finally:
            self._quiet_looks = 0
        if asked.resource_type == "script":
            self._scripts[asked.url] = page
        else:
            self._traffic.answered += 1
            if asked.method == "GET" and asked.resource_type != "document":
                self._data_urls.append(asked.url)
        return page

    def _note(self, failure: ScrapeError, *, is_data: bool) -> None:
        """Data that fails to load leaves a list short, so the page fails. Most sites have some dead request."""
        if isinstance(failure, Stopped) or (is_data and isinstance(failure, PageRefused)):
            self._failure = failure
        else:
            self._traffic.faults.append(str(failure))
            self._fetcher.warnings.add(f"In the browser, {failure}.")


@dataclass
class _Traffic:
    """What a page has asked for since it opened, or since the latest click."""

    requests: int = 0
    answered: int = 0
    """Requests for data, not for scripts."""
    faults: list[str] = field(default_factory=list)

    def reset(self) -> None:
        self.requests = self.answered = 0
        self.faults.clear()


class _LoadMore:
    """`settle` waits until the page is quiet, and raises if the scrape has to end."""

    def __init__(
        self, tab: Tab, button: str, item: str, traffic: _Traffic, settle: Callable[[], Awaitable[None]]
    ) -> None:
        self.batches = 1
        """The courses that the page came with, and each click that brought more."""
        self._tab = tab
        self._selector = button
        self._buttons = _locate(tab, button)
        self._items = _locate(tab, item)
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


def _locate(tab: Tab, selector: str) -> Locator:
    return tab.locator(f"xpath={selectors.html_selector(selector).path}")
