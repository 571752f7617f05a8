"""A person using Slack. Each act returns the app's acknowledgement, once there is one or the time for it is up."""

import time

from tests.support.slack import chat, controls, views
from tests.support.slack.elements import SEARCH_ANSWER, TYPED_FIELDS, options_of
from tests.support.slack.payloads import Payloads
from tests.support.slack.reading import controls as controls_in
from tests.support.slack.reading import visible_text


class Person:
    """`on` is a message or a view. Left out, it is the open modal, else Home."""

    def __init__(self, slack, user_id, connection=None):
        self.id = user_id
        self._slack = slack
        self._workspace = slack.workspace
        self._connection = connection
        self._payloads = Payloads(slack.workspace, user_id)
        self._found = {}  # the options from the last search in each external select

    def via(self, connection):
        """The same person, whose acts all reach one connection (0 is the oldest)."""
        return Person(self._slack, self.id, connection)

    @property
    def modal(self):
        stack = self._workspace.modals[self.id]
        return stack[-1] if stack else None

    @property
    def home(self):
        return self._workspace.homes.get(self.id)

    @property
    def ephemerals(self):
        return self._slack.ephemerals(self.id)

    def wait_for_modal(self, words="", **options):
        return self._slack.wait_for_text(words, lambda: [self.modal], **options)

    def wait_for_home(self, words="", **options):
        return self._slack.wait_for_text(words, lambda: [self.home], **options)

    def wait_for_ephemeral(self, words="", after=0, **options):
        """`after` is how many of this person's earlier ones to pass over."""
        return self._slack.wait_for_text(words, lambda: self.ephemerals[after:], **options)

    def command(self, line, channel=None):
        channel = channel or self._slack.channel

        def show(answer):
            if answer.get("text") or answer.get("blocks"):
                chat.reply(self._workspace, self.id, channel, answer)

        return self._send("slash_commands", self._payloads.command(line, channel), show)

    def answer_to(self, line):
        """Types the command, and waits for its private reply."""
        before = len(self.ephemerals)
        self.command(line)
        return self.wait_for_ephemeral(after=before)

    def open_home(self, tab="home"):
        event = {"type": "app_home_opened", "user": self.id, "tab": tab, "event_ts": f"{time.time():.6f}"}
        return self._send("events_api", self._payloads.event(event))

    def click(self, label, on=None, *, near=None, nth=None):
        """A button's confirmation dialog, if it has one, is answered with yes."""
        surface = self._surface(on)
        buttons = [
            ([element["text"]["text"]], block, element)
            for block, element in controls_in(surface.blocks)
            if element["type"] == "button"
        ]
        block, button = controls.choose(buttons, label, surface, near=near, nth=nth)
        details = {name: button[name] for name in ("type", "text", "value", "style", "url") if name in button}
        return self._act(surface, block, button, details)

    def select(self, label, on=None, *, near=None, nth=None):
        """Pick an option of a menu, of radio buttons or of the last search."""
        return self._pick(label, self._surface(on), True, near=near, nth=nth)

    tick = select

    def clear(self, on=None, *, into):
        """Choose "Clear selection" in a menu."""
        surface = self._surface(on)
        return self._enter(surface, *self._field(surface, into, ("static_select", "external_select")), None)

    def untick(self, label, on=None, *, near=None, nth=None):
        return self._pick(label, self._surface(on), False, near=near, nth=nth)

    def search(self, typed, on=None, *, into=None):
        """Type into an external select. The labels offered are the acknowledgement's `options`."""
        surface = self._surface(on)
        block, menu = self._field(surface, into, ("external_select", "multi_external_select"))
        assert len(typed) >= menu.get("min_query_length", 3), f"Slack would not yet search for {typed!r}"
        ids = controls.ids_of(block, menu)
        self._found[ids] = []

        def offer(answer):
            self._workspace.check(SEARCH_ANSWER, answer, "invalid_options")
            self._found[ids] = options_of(answer)

        ack = self._send("interactive", self._payloads.suggestion(surface, *ids, typed), offer)
        return ack if self._found[ids] else ack._replace(payload={"options": []})

    def pick_user(self, user_id, on=None, *, into=None):
        surface = self._surface(on)
        return self._enter(surface, *self._field(surface, into, ("users_select",)), user_id)

    def type(self, text, on=None, *, into=None):
        surface = self._surface(on)
        block, field = self._field(surface, into, TYPED_FIELDS)
        assert len(text) <= field.get("max_length", 3000), "Slack would not take so long a text"
        return self._enter(surface, block, field, text or None)

    def attach(self, name, data, *, into=None):
        """Upload a file through the open modal's file input."""
        modal = self._surface(None)
        block, field = self._field(modal, into, ("file_input",))
        file = self._workspace.new_file(name, data=data, completed=True)
        described = file.as_json()
        attached = [*controls.value_of(modal, block, field), described]
        assert described["filetype"] in field.get("filetypes", [described["filetype"]]), f"Slack would not take {name}"
        assert len(attached) <= field.get("max_files", 10), "Slack would not take so many files"
        assert len(data) <= 10 * 2**20, "Slack would not take a file over 10 MB"
        self._enter(modal, block, field, attached)
        return file

    def submit(self):
        modal = self.modal
        assert modal and "submit" in modal.definition, f"There is nothing to submit in {modal}"
        for block, field in controls_in(modal.blocks):
            if block["type"] == "input" and not block.get("optional"):
                assert controls.value_of(modal, block, field), f"Slack requires {visible_text(block['label'])!r}"
        payload = self._payloads.submission(modal)
        return self._send("interactive", payload, lambda answer: views.apply_response(self._workspace, modal, answer))

    def close_modal(self):
        modal = self.modal
        views.close(self._workspace, modal)
        if modal.definition.get("notify_on_close"):
            return self._send("interactive", self._payloads.closing(modal))
        return None

    def _surface(self, on):
        surface = on or self.modal or self.home
        assert surface, f"{self.id} has no modal or Home open; pass the message as `on`"
        return surface

    def _field(self, surface, name, kinds):
        fields = [(controls.names_of(*pair), *pair) for pair in controls_in(surface.blocks) if pair[1]["type"] in kinds]
        return controls.choose(fields, name, surface)

    def _pick(self, label, surface, wanted, **where):
        offered = [
            ([visible_text(option["text"])], block, menu, option)
            for block, menu in controls_in(surface.blocks)
            for option in options_of(menu) or self._found.get(controls.ids_of(block, menu), [])
        ]
        block, menu, option = controls.choose(offered, label, surface, **where)
        if menu["type"] == "overflow":
            return self._act(surface, block, menu, {"type": "overflow", "selected_option": option})
        if not controls.holds_several(menu):
            return self._enter(surface, block, menu, option if wanted else None)
        others = [each for each in controls.value_of(surface, block, menu) if each["value"] != option["value"]]
        return self._enter(surface, block, menu, [*others, option] if wanted else others)

    def _enter(self, surface, block, field, value):
        """An input block keeps its value until the modal is submitted, so there is no acknowledgement."""
        with self._workspace.lock:
            surface.entered[controls.ids_of(block, field)] = value
        if block["type"] == "input" and not block.get("dispatch_action"):
            return None
        return self._act(surface, block, field, controls.state_of(surface, block, field))

    def _act(self, surface, block, element, details):
        return self._send("interactive", self._payloads.action(surface, *controls.ids_of(block, element), details))

    def _send(self, kind, payload, on_answer=None):
        return self._slack.send(kind, payload, on_answer, self._connection)
