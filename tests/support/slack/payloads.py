"""The payloads in which Slack tells an app what a person did."""

import time

from tests.support.slack.chat import ResponseUrl
from tests.support.slack.controls import state
from tests.support.slack.records import APP, BOT_USER, TEAM, View
from tests.support.slack.views import Trigger


class Payloads:
    """In an interaction `team` is where the app is installed, and only `user.team_id` gives an outsider away."""

    def __init__(self, workspace, user_id):
        self.workspace = workspace
        self.user = workspace.users[user_id]

    def command(self, line, channel_id):
        command, _, text = line.partition(" ")
        return {
            "command": command,
            "text": text,
            "api_app_id": APP,
            "team_id": self.user["team_id"],
            "team_domain": "local",
            "is_enterprise_install": "false",
            "channel_id": channel_id,
            "channel_name": self.workspace.channels[channel_id].name,
            "user_id": self.user["id"],
            "user_name": self.user["name"],
            "response_url": self._response_url(channel_id, None),
            "trigger_id": self._trigger(in_modal=False),
        }

    def event(self, event):
        return {
            "type": "event_callback",
            "api_app_id": APP,
            "team_id": TEAM,
            "event": event,
            "event_id": self.workspace.new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True, "is_enterprise_install": False}],
        }

    def action(self, surface, block_id, action_id, details):
        action = {"block_id": block_id, "action_id": action_id, "action_ts": self.workspace.new_ts(), **details}
        is_view = isinstance(surface, View)
        trigger = self._trigger(in_modal=is_view and surface.definition["type"] == "modal")
        payload = self._interaction("block_actions", surface) | {"actions": [action], "trigger_id": trigger}
        if is_view:
            return payload
        return payload | {"response_url": self._response_url(surface.channel, surface.ts), "state": state(surface)}

    def suggestion(self, surface, block_id, action_id, typed):
        search = {"block_id": block_id, "action_id": action_id, "value": typed}
        return self._interaction("block_suggestion", surface) | search

    def submission(self, modal):
        payload = self._interaction("view_submission", modal)
        del payload["container"]
        return payload | {"trigger_id": self._trigger(in_modal=True), "response_urls": []}

    def closing(self, modal):
        payload = self._interaction("view_closed", modal)
        del payload["container"]
        return payload | {"is_cleared": False}

    def _interaction(self, kind, surface):
        with self.workspace.lock:
            where = self._in_view(surface) if isinstance(surface, View) else self._in_message(surface)
        name, team = self.user["name"], self.user.get("also_in", self.user["team_id"])
        return {
            "type": kind,
            "api_app_id": APP,
            "team": {"id": TEAM, "domain": "local"},
            "user": {"id": self.user["id"], "name": name, "username": name, "team_id": team},
            "enterprise": {"id": "E0GRID", "name": "Grid"} if "also_in" in self.user else None,
            "is_enterprise_install": False,
            **where,
        }

    def _in_view(self, view):
        stack = [each.id for each in self.workspace.modals[view.user]]
        below = stack[: stack.index(view.id)] if view.id in stack else []
        lineage = {"root_view_id": below[0] if below else view.id, "previous_view_id": below[-1] if below else None}
        entered = state(view, view.unreported, self.workspace.rules.untouched_fields)
        return {
            "container": {"type": "view", "view_id": view.id},
            "view": {**view.as_json(), **lineage, "state": entered, "app_installed_team_id": TEAM},
        }

    def _in_message(self, message):
        """An ephemeral message's content is not sent back."""
        container = {"type": "message", "message_ts": message.ts, "channel_id": message.channel}
        thread = {"thread_ts": message.thread_ts} if message.thread_ts else {}
        return {
            "container": {**container, **thread, "is_ephemeral": bool(message.only_for)},
            "channel": {"id": message.channel, "name": self.workspace.channels[message.channel].name},
            **({} if message.only_for else {"message": message.as_json()}),
        }

    def _trigger(self, *, in_modal):
        key = self.workspace.new_id("trigger.")
        self.workspace.triggers[key] = Trigger(self.user["id"], in_modal, self.workspace.now())
        return key

    def _response_url(self, channel_id, clicked_ts):
        key = self.workspace.new_id("r")
        self.workspace.response_urls[key] = ResponseUrl(self.user["id"], channel_id, clicked_ts, self.workspace.now())
        return f"{self.workspace.url}/respond/{key}"
