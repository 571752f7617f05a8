"""The views.* methods, and what the answer to a submission does to a person's modals."""

import json
from dataclasses import dataclass

from tests.support.slack.blocks import HOME, MODAL
from tests.support.slack.controls import ids_of
from tests.support.slack.reading import controls
from tests.support.slack.records import NO_SUCH_EXTERNAL_ID, Refused, View


@dataclass
class Trigger:
    user: str
    in_modal: bool
    issued: float
    used: bool = False


def open_modal(workspace, arguments):
    trigger = _live_trigger(workspace, arguments)
    view = _new_view(workspace, trigger.user, MODAL, arguments.get("view"))
    trigger.used = True
    workspace.modals[trigger.user] = [view]
    return {"view": view.as_json()}


def push(workspace, arguments):
    trigger = _live_trigger(workspace, arguments)
    if not trigger.in_modal or not workspace.modals[trigger.user]:
        raise Refused("not_found", "there is no modal to push onto")
    view = _push(workspace, trigger.user, arguments.get("view"))
    trigger.used = True
    return {"view": view.as_json()}


def update(workspace, arguments):
    modals = [view for stack in list(workspace.modals.values()) for view in stack]
    for view in [*modals, *workspace.homes.values()]:
        if view.id == arguments.get("view_id") or view.definition.get("external_id", "") == arguments.get(
            "external_id"
        ):
            _redraw(workspace, view, arguments.get("view"), arguments.get("hash"))
            if workspace.rules.untouched_fields != "reported":
                view.unreported = {ids_of(*pair) for pair in controls(view.blocks)}
            return {"view": view.as_json()}
    raise Refused("not_found", str(arguments.get("view_id") or NO_SUCH_EXTERNAL_ID))


def publish(workspace, arguments):
    user = arguments.get("user_id")
    if user not in workspace.users:
        raise Refused("invalid_arguments", f"no user {user}")
    if user in workspace.homes:
        _redraw(workspace, workspace.homes[user], arguments.get("view"), arguments.get("hash"))
    else:
        workspace.homes[user] = _new_view(workspace, user, HOME, arguments.get("view"))
    return {"view": workspace.homes[user].as_json()}


def apply_response(workspace, view, response):
    view.errors = {}
    match response.get("response_action"):
        case None:
            close(workspace, view)
        case "clear":
            workspace.modals[view.user] = []
        case "update":
            _redraw(workspace, view, response.get("view"))
        case "push":
            _push(workspace, view.user, response.get("view"))
        case "errors":
            errors = response.get("errors") or {}
            inputs = {block["block_id"] for block in view.blocks if block["type"] == "input"}
            if not errors or not errors.keys() <= inputs:
                raise Refused("invalid_response", f"errors must name input blocks, not {list(errors)}")
            view.errors = errors
        case unknown:
            raise Refused("invalid_response", f"unknown response_action {unknown}")


def close(workspace, view):
    workspace.modals[view.user] = [each for each in workspace.modals[view.user] if each is not view]


def _live_trigger(workspace, arguments):
    trigger = workspace.triggers.get(arguments.get("trigger_id"))
    if trigger is None:
        raise Refused("invalid_trigger_id")
    if trigger.used:
        raise Refused("exchanged_trigger_id")
    if workspace.now() - trigger.issued > workspace.rules.trigger_seconds:
        raise Refused("expired_trigger_id")
    return trigger


def _push(workspace, user, definition):
    if len(workspace.modals[user]) == 3:
        raise Refused("push_limit_reached")
    view = _new_view(workspace, user, MODAL, definition)
    workspace.modals[user].append(view)
    return view


def _new_view(workspace, user, rule, definition):
    view = View(id=workspace.new_id("V"), user=user)
    _draw(workspace, view, rule, definition)
    return view


def _redraw(workspace, view, definition, expected_hash=None):
    if expected_hash and expected_hash != view.hash:
        raise Refused("hash_conflict")
    _draw(workspace, view, HOME if view.definition["type"] == "home" else MODAL, definition)
    view.updates += 1


def _draw(workspace, view, rule, definition):
    workspace.check(rule, definition, "invalid_arguments")
    if len(json.dumps(definition, ensure_ascii=False).encode()) > 250_000:
        raise Refused("view_too_large")
    view.definition, view.hash, view.errors = definition, workspace.new_id("hash"), {}
    view.show(workspace.with_ids(definition["blocks"]))
