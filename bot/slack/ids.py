"""The names that tie a button or a modal to its listener. Cards in old threads still carry them."""

import re
from enum import StrEnum


class Click(StrEnum):
    DECIDE = "decide"
    ALIAS = "alias"
    DECIDE_GROUP = "decide_group"
    REVIEW_GROUP = "review_group"
    TURN_PAGE = "turn_page"
    KEEP_RULE = "keep_rule"
    UNDO = "undo"
    SNOOZE = "snooze"
    OPEN_QUEUE = "open_queue"
    FILTER_SOURCE = "filter_source"
    FILTER_KIND = "filter_kind"
    FILTER_FIELD = "filter_field"
    FILTER_CAUTION = "filter_caution"
    FILTER_OWNER = "filter_owner"
    OPEN_SEVERAL = "open_several"
    TICK = "tick"
    LIST_SOURCES = "list_sources"
    HAND_OVER = "hand_over"
    WRITE_PENDING = "write_pending"
    RETRY = "retry"
    ACCEPT_DROP = "accept_drop"
    CANCEL_RUN = "cancel_run"
    EDIT_SOURCE = "edit_source"
    TEST_SOURCE = "test_source"
    MENU = "menu"
    COMPARE_REPAIR = "compare_repair"
    RESTORE_SOURCE = "restore_source"
    FIND_AGAIN = "find_again"
    CHECK_FIELDS = "check_fields"
    SHOW_DRAFT = "show_draft"
    ANSWER = "answer"
    UNDO_ANSWER = "undo_answer"
    ADD_READY = "add_ready"
    CHECK_DRAFTS = "check_drafts"
    WITHDRAW_APPROVAL = "withdraw_approval"
    SAMPLE = "sample"

    @property
    def pattern(self) -> re.Pattern[str]:
        """Matches its action id. In a row of buttons that ends with the button's place, as in "decide:1"."""
        return re.compile(rf"^{self.value}(:\d+)?$")


class Form(StrEnum):
    ALIAS = "alias"
    GROUP = "leave_out"
    SEVERAL = "several"
    HAND_OVER = "hand_over"
    SOURCE = "source"
    REPAIR = "repair"
    FIELDS = "fields"
    SITES = "sites"
    UPLOAD = "upload"
    WORKBOOK = "workbook"
    APPLY = "apply"
    APPROVAL = "approval"
    CORRECTION = "correction"
    RENAME = "rename"
    REASON = "reason"
    STOP_TRACKING = "stop_tracking"


class MenuItem(StrEnum):
    """What a card offers besides its buttons."""

    APPROVE = "approve"
    CORRECT = "correct"
    RENAME = "rename"
    REASON = "reason"
    STOP_TRACKING = "stop_tracking"
    SNOOZE = "snooze"


FIELD = "field"
"""The block and action id of a modal's only input."""
SOURCES, OLD_OWNER, NEW_OWNER = "sources", "old_owner", "new_owner"
"""The block ids of the modal that hands sources over."""
EVERY = "every"
"""The block id of the schedule for a sheet of sites."""
