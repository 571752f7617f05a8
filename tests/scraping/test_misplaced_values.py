"""Values that have gone to other courses, and mass closures, hold a run. Real changes that look like them do not."""

from random import Random

import pytest

from tests.support.matching import course
from tests.support.scraping import SIMPLE, courses, source_at, verdict_on

SOURCE = source_at("https://northfield.example/", SIMPLE)
LADDER = [20_000 + 100 * number for number in range(40)]
RUNGS = [18_000 + 300 * (number % 14) for number in range(40)]
SCATTERED = Random(1).sample(range(18_000, 22_000, 10), 40)
BANDS = Random(2).choices([19_000, 20_000, 21_000], k=60)


def priced(fees):
    return [course(name, fee=f"£{fee:,}" if fee else "") for name, fee in zip(courses(len(fees)), fees, strict=True)]


def after_a_good_run(before, now, **options):
    return verdict_on(now, SOURCE, before, catalogue=before, **options)


def verdict(before, now, **options):
    return after_a_good_run(priced(before), priced(now), **options)


def raised(fees, factor=1.03):
    return [round(fee * factor / 50) * 50 for fee in fees]


def shuffled(fees, seed=0):
    return Random(seed).sample(fees, len(fees))


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (SCATTERED, [*SCATTERED[1:], 23_000]),
        (SCATTERED, [17_000, *SCATTERED[:-1]]),
        (SCATTERED, [*SCATTERED[2:], 0, 0]),
        (SCATTERED, [*SCATTERED[:33], *SCATTERED[34:], 0]),
        (LADDER, [*LADDER[1:], 0]),
        (LADDER, [*LADDER[:6], *LADDER[7:], LADDER[-1]]),
        (sorted(SCATTERED), [*sorted(SCATTERED)[1:], 22_500]),
        (BANDS, [*BANDS[1:], 19_000]),
        (SCATTERED, shuffled(SCATTERED)),
        (SCATTERED, shuffled([*SCATTERED[2:], 17_000, 23_000])),
        (SCATTERED, [*shuffled(SCATTERED[:10]), *SCATTERED[10:]]),
        (BANDS, shuffled(BANDS)),
        (SCATTERED, raised([*SCATTERED[1:], 23_000])),
        (SCATTERED, [fee + 500 for fee in (*SCATTERED[:20], 19_000, *SCATTERED[20:-1])]),
        (BANDS, raised([*BANDS[1:], 19_000])),
        (SCATTERED * 60, [*SCATTERED * 59, *SCATTERED[1:], 0]),
    ],
)
def test_fees_that_belong_to_other_courses_hold_the_run(before, now):
    held = verdict(before, now)
    assert held.status == "held" and "became another course's" in held.reasons[0]
    assert verdict_on(priced(now), SOURCE, catalogue=priced(before)).status == "held"
    assert verdict(before, now, accepting=held).status == "ok"


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (LADDER, [fee + 100 for fee in LADDER]),
        (LADDER, [fee + 500 for fee in LADDER[:30]] + LADDER[30:]),
        (SCATTERED, [round(fee * 1.04, -1) for fee in SCATTERED]),
        (BANDS, [fee + 1_000 for fee in BANDS]),
        (RUNGS, raised(RUNGS)),
        (BANDS, [min(fee + 1_000, 21_000) for fee in BANDS[:25]] + BANDS[25:]),
        (sorted(BANDS), [fee + 1_000 for fee in sorted(BANDS)[:50]] + sorted(BANDS)[50:]),
        (SCATTERED, [SCATTERED[1], SCATTERED[0], *SCATTERED[2:]]),
    ],
)
def test_rises_and_moves_between_bands_are_believed(before, now):
    assert verdict(before, now).reasons == []


@pytest.mark.parametrize("seed", range(40))
def test_courses_that_move_between_a_few_bands_are_believed(seed):
    random = Random(seed)
    bands = [20_000 + 500 * band for band in range(random.randint(2, 6))]
    before = random.choices(bands, k=random.randint(40, 150))
    now = [random.choice(bands) if random.random() < 0.25 else fee for fee in before]
    assert verdict(before, now).reasons == []


def test_a_list_in_another_order_has_not_slipped():
    assert after_a_good_run(priced(SCATTERED), shuffled(priced(SCATTERED))).status == "ok"


def closing(count, how):
    return [how(name) if number < count else course(name, intake="May") for number, name in enumerate(courses(40))]


@pytest.mark.parametrize(
    "how",
    [
        lambda name: course(name, intake="May", availability="Applications closed"),
        lambda name: course(f"{name} (applications closed)", intake="May"),
        lambda name: course(name, intake="May (applications closed)"),
    ],
)
def test_a_mass_closure_is_held_once_and_a_gradual_one_never(how):
    def reasons(before, now):
        return after_a_good_run(closing(before, how), closing(now, how)).reasons

    [reason] = reasons(0, 39)
    assert reason.startswith("39 of 40 courses that were open now read as closed")
    assert reasons(39, 39) == reasons(39, 0) == reasons(0, 12) == reasons(32, 40) == []
