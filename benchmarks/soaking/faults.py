"""What goes wrong. Faults of one lane follow each other, and those of different lanes overlap.

A fault counts only once it has struck: a 429 when a call has had it, a broken page when the bot has asked for it.
"""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.soaking.world import PAGE_SECONDS, World
from tests.support.site import Reply

UPGRADE = "upgrade"
"""The lane that goes first, and alone."""
OPENING = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html><body><ul>"


class Fault(NamedTuple):
    lane: str
    name: str
    weight: float
    """Restarts are the rarest, since little else can strike while one lasts."""
    strike: Callable[[World], object]
    """Returns whether it struck."""


def deal(count: int, chance: random.Random) -> dict[str, list[Fault]]:
    """By lane. Every kind comes once before any comes twice."""
    more = chance.choices(FAULTS, [fault.weight for fault in FAULTS], k=max(count - len(FAULTS), 0))
    hand = [*FAULTS[:count], *more]
    chance.shuffle(hand)
    return {lane: [fault for fault in hand if fault.lane == lane] for lane in sorted({fault.lane for fault in hand})}


def _on_socket(name: str, weight: int, break_it: Callable) -> Fault:
    def strike(world: World) -> bool:
        if is_connected := world.wait_for(lambda: world.slack.connections):
            break_it(world.slack)
        return is_connected

    return Fault("machine", f"socket: {name}", weight, strike)


def _on_call(lane: str, method: str, name: str, weight: int, **fault: object) -> Fault:
    def strike(world: World) -> bool:
        world.slack.fail(method, **fault) if fault else world.slack.lose_reply(method)
        before = len(world.slack.calls(method))
        return world.wait_for(lambda: len(world.slack.calls(method)) > before)

    return Fault(lane, f"{method}: {name}", weight, strike)


def _on_page(name: str, page: Callable[[], object]) -> Fault:
    def strike(world: World) -> bool:
        with world.sites.second_page_broken(page) as requests:
            if is_asked_for := world.wait_for(lambda: requests):
                world.pause(3 * PAGE_SECONDS)  # Long enough to outlast some runs' retries.
        return is_asked_for

    return Fault(f"page: {name}", f"page: {name}", 5, strike)


def _slow() -> Iterator[bytes]:
    yield OPENING
    time.sleep(5 * PAGE_SECONDS)


def _endless() -> Iterator[bytes]:
    yield OPENING
    while True:
        time.sleep(0.05)
        yield b"<li></li>"


def _huge() -> Iterator[bytes]:
    return itertools.chain([OPENING], itertools.repeat(b" " * 1_000_000, 10_000))


def _cut_short() -> Iterator[bytes]:
    yield OPENING.replace(b"\r\n\r\n", b"\r\nContent-Length: 5000\r\n\r\n")


POST, EDIT, SHARE = "chat.postMessage", "chat.update", "files.completeUploadExternal"
FAULTS = [
    Fault("machine", "bot: SIGKILL", 2, World.kill_bot),
    Fault("machine", "database: SIGKILL", 0.5, lambda world: world.restart_database(kill=True)),
    Fault(UPGRADE, "upgrade: SIGKILL", 2, World.kill_upgrade),
    Fault("workers", "busy worker: SIGKILL", 5, lambda world: world.kill_child(world.bot.busy_workers)),
    Fault("redesigns", "site: redesigned", 2, World.redesign_a_site),
    _on_socket("dropped", 4, lambda slack: slack.drop_sockets()),
    _on_call("posts", POST, "lost reply", 5),
    _on_call("edits", EDIT, "503", 5, status=503),
    _on_page("slow", _slow),
    _on_call("files", SHARE, "lost reply", 2),
    Fault("workers", "any child process: SIGKILL", 3, lambda world: world.kill_child(world.bot.descendants)),
    _on_page("endless", _endless),
    _on_page("huge", _huge),
    _on_call("posts", POST, "429", 3, status=429),
    _on_call("posts", POST, "500 after posting", 3, status=500, accepted=True),
    _on_call("posts", POST, "503", 2, status=503),
    _on_call("edits", EDIT, "429", 5, status=429),
    _on_call("edits", EDIT, "lost reply", 5),
    _on_call("files", "upload", "503", 1, status=503),
    _on_page("cut short", _cut_short),
    _on_page("500", lambda: Reply("Server error", 500)),
    _on_socket("refreshed", 2, lambda slack: slack.disconnect()),
    Fault("machine", "database: restart", 0.25, lambda world: world.restart_database(kill=False)),
]
