"""`cached_property` as it is from Python 3.12 on.

In 3.11 it holds one lock for all instances of a class, so one large source would make every other wait for it.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:
    import functools
    from contextlib import nullcontext

    def cached_property(function):
        unlocked = functools.cached_property(function)
        unlocked.lock = nullcontext()
        return unlocked


__all__ = ["cached_property"]
