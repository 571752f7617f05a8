import time
from datetime import UTC, datetime

from bot.slack.outbox.pacing import AWAITED_EDITS, BACKGROUND_BURST, Pacing
from bot.workflow.outbox.delivery import Message, Topic


def message(name, topic=Topic.RUN, channel="C1", ts="", clicked_at=0):
    return Message(name, topic, channel, datetime.now(UTC), ts=ts, clicked_at=clicked_at)


def test_a_channel_that_must_wait_holds_up_its_own_messages_only():
    pacing, first, second, elsewhere = Pacing(1000), message("1"), message("2"), message("3", channel="C2")
    assert pacing.choose([first, second, elsewhere]) == first

    pacing.failed(first)

    assert pacing.choose([first, second, elsewhere]) == elsewhere


def test_progress_takes_turns_within_its_share_and_never_holds_up_a_clicked_card():
    pacing, owed, sent = Pacing(1000), [message("sweep", ts="1"), message("run", ts="2")], []

    while chosen := pacing.choose(owed):
        pacing.sent(chosen)
        sent.append(chosen.id)

    assert sent[:4] == ["sweep", "run", "sweep", "run"] and len(sent) == BACKGROUND_BURST + 1
    assert pacing.choose([*owed, message("card", Topic.CARDS, ts="3", clicked_at=time.time())]).id == "card"


def test_a_summary_that_was_slow_to_draw_rests_while_other_progress_goes_on():
    pacing, sweep, run = Pacing(1000), message("sweep", Topic.SWEEP, ts="1"), message("run", ts="2")

    pacing.sent(sweep, seconds_taken=1)
    pacing.sent(run, seconds_taken=1)

    assert pacing.choose([sweep]) is None
    assert pacing.choose([sweep, run]) == run


def test_a_mass_redraw_keeps_within_its_share_and_takes_turns_with_progress():
    pacing, run, sent = Pacing(1000), message("run", ts="1"), []
    cards = [message(f"card {number}", Topic.CARDS, ts="2") for number in range(50)]

    while chosen := pacing.choose([*(card for card in cards if card not in sent), run]):
        pacing.sent(chosen)
        sent.append(chosen)

    assert sent[:4] == [cards[0], run, cards[1], run] and len(sent) == BACKGROUND_BURST + 1


def test_a_click_that_changes_hundreds_of_cards_leaves_allowance_for_the_next_click():
    pacing, now, sent = Pacing(1000), time.time(), []
    cards = [message(f"card {number}", Topic.CARDS, ts="1", clicked_at=now) for number in range(200)]

    while chosen := pacing.choose([card for card in cards if card not in sent]):
        pacing.sent(chosen)
        sent.append(chosen)

    assert len(sent) == AWAITED_EDITS + BACKGROUND_BURST + 1
    assert pacing.choose([*cards, message("next", Topic.CARDS, ts="2", clicked_at=now + 1)]).id == "next"
