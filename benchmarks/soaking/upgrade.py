"""The soak's database begins as release 0.1.0 left one, and the bot is killed while it upgrades it."""

import itertools
import signal

from bot.wiring import open_context
from tests.support.format_1 import MADE, restore

# The bot dies straight after its first write to one of these.
WRITTEN = ("findings", "decisions", "write_log", "sources", "meta")


class Upgrade:
    def __init__(self, team, bot):
        self._team, self._bot, self._collections = team, bot, itertools.cycle(WRITTEN)
        self.differences = []
        """Between each interrupted upgrade and one that was left in peace."""
        restore(team)
        self.expected = self._finish()

    def interrupt(self, wait_for):
        """Each time from the start. False if the bot was not killed part way."""
        collection = next(self._collections)
        restore(self._team)
        self._bot.start("tests.support.mortal", collection)
        if not wait_for(lambda: self._bot.status() is not None) or self._bot.status() != -signal.SIGKILL:
            self._bot.kill()
            return False
        self._bot.forget()
        was_under_way = self._team.database.meta.find_one({"_id": "format", "unfinished": True})
        stored = self._finish()
        self.differences += [
            f"{name}, after a kill at {collection}" for name in stored if stored[name] != self.expected[name]
        ]
        return bool(was_under_way)

    def _finish(self):
        with open_context(self._team.settings()):
            return {
                name: list(self._team.database[name].find().sort("_id")) for name in {*MADE["collections"], *WRITTEN}
            }
