"""When each owed message may go: within Slack's allowances, and more slowly after a failure."""

import time
from collections import Counter
from collections.abc import Sequence

from bot.workflow.outbox.delivery import Message, Topic

# Spans are in paces. One pace is the time between two posts in a channel.
SECONDS_BETWEEN_POSTS = 1.0
LONGEST_BACK_OFF = 30
# Slack shares a file a little after it has answered, so a lost upload is not looked for at once.
SHORTEST_FILE_BACK_OFF = 8
# chat.update allows about 50 calls a minute. Edits that nobody is waiting for may use half, so that clicks never wait.
BACKGROUND_INTERVAL = 2.4
BACKGROUND_BURST = 6
# A click can change its card twice: once with the answer, and again with the question that follows from it.
AWAITED_SECONDS = 60
# A workbook, or all the pending decisions, can change hundreds of messages with one click. Nobody waits for them all.
AWAITED_EDITS = 10
# A summary reads every run that it tells of, so one of thousands rests for this many times as long as it took.
SUMMARY_REST = 10
SUMMARIES = (Topic.SWEEP, Topic.QUIET_RUNS, Topic.ONBOARDING)


class Pacing:
    """For one lane, so for posts or for edits."""

    def __init__(self, pace: float) -> None:
        self._pace = pace
        self._paused_until = self._background_spent_until = 0.0
        self._not_before: dict[str, float] = {}
        self._failures: Counter[str] = Counter()
        self._edits_by_click: Counter[float] = Counter()

    def choose(self, owed: Sequence[Message]) -> Message | None:
        """A click's card comes first. Then the queue that has waited longest goes, so that none is starved."""
        now = time.monotonic()
        if not owed:
            self._not_before = {queue: moment for queue, moment in self._not_before.items() if moment > now}
            self._edits_by_click.clear()
        has_allowance = self._background_spent_until <= now + BACKGROUND_INTERVAL * BACKGROUND_BURST * self._pace
        ready = (
            message
            for message in owed
            if max(self._paused_until, self._turn(message)) <= now
            and (has_allowance or not self._is_background(message))
        )
        return min(ready, key=lambda message: (self._is_background(message), self._turn(message)), default=None)

    def sent(self, message: Message, seconds_taken: float = 0) -> None:
        now = time.monotonic()
        self._failures.pop(self._queue(message), None)
        rest = min(SUMMARY_REST * seconds_taken, LONGEST_BACK_OFF) if message.topic in SUMMARIES else 0
        self._not_before[self._queue(message)] = now + (rest if message.ts else 1) * self._pace
        if self._is_background(message):
            self._background_spent_until = max(self._background_spent_until, now) + BACKGROUND_INTERVAL * self._pace
        elif message.ts:
            self._edits_by_click[message.clicked_at] += 1

    def failed(self, message: Message) -> None:
        self._failures[self._queue(message)] += 1
        shortest = SHORTEST_FILE_BACK_OFF if message.topic is Topic.FILE else 0
        paces = max(min(2 ** self._failures[self._queue(message)], LONGEST_BACK_OFF), shortest)
        self._not_before[self._queue(message)] = time.monotonic() + paces * max(self._pace, 0.05)

    def pause(self, seconds: float) -> None:
        self._paused_until = time.monotonic() + seconds

    def _turn(self, message: Message) -> float:
        return self._not_before.get(self._queue(message), 0.0)

    def _queue(self, message: Message) -> str:
        """New messages queue behind each other in their channel, which also keeps a thread in order.

        Cards that nobody clicked share one queue, so that a run's progress takes turns with any number of them.
        """
        if not message.ts:
            return message.channel
        return Topic.CARDS if message.topic is Topic.CARDS and self._is_background(message) else message.id

    def _is_background(self, message: Message) -> bool:
        is_recent = time.time() - message.clicked_at <= AWAITED_SECONDS
        return bool(message.ts) and not (is_recent and self._edits_by_click[message.clicked_at] < AWAITED_EDITS)
