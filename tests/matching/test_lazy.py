import threading

from matching.lazy import cached_property


def test_one_objects_slow_property_does_not_hold_up_anothers():
    both_inside = threading.Barrier(2, timeout=30)

    class Source:
        @cached_property
        def place(self):
            return both_inside.wait()

    first, second = Source(), Source()
    thread = threading.Thread(target=lambda: first.place)
    thread.start()
    place = second.place
    thread.join()

    assert {first.place, place} == {0, 1}
