"""How quickly Slack is answered: with a large backlog, and while one very large source runs."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any

from benchmarks.generate import LISTINGS_PER_SOURCE, listings, with_single_findings
from benchmarks.world import World

TYPED = ("law", "msc", "applied bio", "his", "", "marine eco")
POLL_SECONDS = 0.002


def run(quick: bool) -> Iterator[tuple[str, str]]:
    yield from with_a_backlog(3_000 if quick else 150_000, times=10 if quick else 60)
    for size in (200, 2_000 if quick else 20_000):
        yield from on_a_source_of(size)
    yield from during_a_run(5_000 if quick else 100_000)


def with_a_backlog(size: int, times: int) -> Iterator[tuple[str, str]]:
    with World() as world:
        world.fill(*listings(size))
        with world.serving():
            world.sweep()
            setting = f"{world.database.findings.count_documents({}):,} open findings, on {world.server}"
            yield from ((f"{what}, {setting}", figure) for what, figure in _looking(world, times))


def on_a_source_of(size: int) -> Iterator[tuple[str, str]]:
    """Each single card of the run's thread is clicked, a second after the last. One fee in ten stays open."""
    seconds: dict[str, list[float]] = {"Alias": [], "Undo": [], "Confirm": []}
    with World() as world:
        world.fill(*with_single_findings(size, "large"))
        with world.serving():
            slack, reviewer = world.slack, world.reviewer
            reviewer.command("/intake run large")
            slack.wait_for(lambda: len(slack.messages()) > 2, timeout=600)
            while world.database.runs.find_one({"occupies": "large"}) or world.database.outbox.find_one({"owed": True}):
                time.sleep(0.2)
            for message in slack.messages():
                for place in range(message.buttons.count("Alias…")):
                    reviewer.click("Alias", message, nth=place)
                    reviewer.wait_for_modal()
                    reviewer.select((reviewer.search("welding").options or reviewer.search("phd").options)[place])
                    seconds["Alias"].append(_timed(reviewer.submit, partial(_undos, message)))
                    time.sleep(1)
                    undo = partial(reviewer.click, "Undo", message, nth=0)
                    seconds["Undo"].append(_timed(undo, partial(_undos, message)))
                    time.sleep(1)
            for message in slack.messages():
                while "Confirm" in message.buttons:
                    time.sleep(1)
                    place = [label for label in message.buttons if label.startswith("Confirm")].index("Confirm")
                    click = partial(reviewer.click, "Confirm", message, nth=place)
                    seconds["Confirm"].append(_timed(click, partial(_undos, message)))
    for action, taken in seconds.items():
        yield f"{action} to updated card, on a source of {size:,}, on {world.server}", _percentiles(taken)


def during_a_run(size: int) -> Iterator[tuple[str, str]]:
    with World() as world:
        world.fill(*listings(2 * LISTINGS_PER_SOURCE))
        sides = listings(size, seed=2, per_source=2 * size)
        world.fill(*(side | {"source": ["large"] * len(side["id"])} for side in sides))
        with world.serving():
            setting = f"during a {size:,}-listing run, on {world.server}"
            yield from ((f"{what} {setting}", figure) for what, figure in _clicking(world))


def _undos(message: Any) -> int:
    return sum(label.startswith("Undo") for label in message.buttons)


def _looking(world: World, times: int) -> Iterator[tuple[str, str]]:
    slack, reviewer = world.slack, world.reviewer
    queue = [_timed(lambda: reviewer.command("/intake queue"), lambda: len(reviewer.ephemerals)) for _ in range(times)]
    yield "Queue", _percentiles(queue)
    yield (
        "Home",
        _percentiles([_timed(reviewer.open_home, lambda: len(slack.calls("views.publish"))) for _ in range(times)]),
    )
    reviewer.select("New")
    slack.wait_for(lambda: "Alias…" in reviewer.home.buttons)
    reviewer.click("Alias", reviewer.home, nth=0)
    reviewer.wait_for_modal()
    yield "Alias search", _percentiles([reviewer.search(TYPED[n % len(TYPED)]).seconds for n in range(times)])
    reviewer.close_modal()


def _clicking(world: World) -> Iterator[tuple[str, str]]:
    """Confirm and Undo on another source's cards, for as long as the run lasts."""
    slack, reviewer = world.slack, world.reviewer
    parents = len(slack.parents())
    reviewer.command("/intake run university-1")
    card = slack.wait_for(
        lambda: [message for message in slack.messages() if "Alias…" in message.buttons], timeout=120
    )[-1]
    acks, updates, start = [reviewer.command("/intake run large").seconds], [], time.perf_counter()
    parent = slack.wait_for(lambda: [one for one in slack.parents()[parents:] if "large" in one], timeout=120)[0]
    for label in cycle(("Confirm", "Undo")):
        if updates and "done" in parent:
            break
        assert "failed" not in parent, parent.visible
        updates.append(
            _timed(
                lambda label=label: acks.append(reviewer.click(label, card, nth=0).seconds),
                lambda: "Undo" in card.buttons,
            )
        )
        for _ in range(3):
            acks.append(reviewer.command("/intake help").seconds)
            time.sleep(0.2)
    yield "Time", f"{time.perf_counter() - start:.1f} s"
    yield "Acknowledgement", _percentiles(acks)
    yield "Click to updated card", _percentiles(updates)


def _timed(act: Callable[[], object], state: Callable[[], object]) -> float:
    """Seconds from the act until the state changes."""
    before, start = state(), time.perf_counter()
    act()
    while state() == before:
        assert time.perf_counter() - start < 120, "Slack was never answered"
        time.sleep(POLL_SECONDS)
    return time.perf_counter() - start


def _percentiles(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles([*seconds, *seconds[: len(seconds) == 1]], n=100, method="inclusive")
    return ", ".join(f"p{p} {cuts[p - 1] * 1000:,.0f} ms" for p in (50, 95, 99)) + f" ({len(seconds)} samples)"
