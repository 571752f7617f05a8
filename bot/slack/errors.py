"""What Slack's error codes mean for the bot, and what a person can do about each."""

import re
from http.client import HTTPException
from ssl import SSLCertVerificationError
from urllib.error import HTTPError, URLError

from slack_sdk.errors import SlackApiError, SlackRequestError

from matching.errors import BadInput

BAD_TOKEN = {
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
}
TOO_RICH = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"}
SLOW_DOWN = {"ratelimited", "rate_limited"}
MAY_HAVE_WORKED = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
# No answer, or half of one.
NO_ANSWER = (OSError, HTTPException, SlackRequestError)

INVITE = "Invite the bot there with `/invite @Intake Watcher`, or use a channel that it is in."
ADVICE = {
    "not_in_channel": INVITE,
    "channel_not_found": INVITE,
    "is_archived": "The channel is archived. Use another.",
    "missing_scope": "The app lacks a scope. Update it from manifest.yml and reinstall it.",
}


class SlackUnreachable(BadInput):
    """Unlike a refused token, this may pass."""

    def __init__(self, text: str, wait: float = 0) -> None:
        super().__init__(text)
        self.wait = wait


def unreachable(error: Exception) -> SlackUnreachable:
    reason = reason_of(error)
    if isinstance(error, SlackApiError):
        return SlackUnreachable(f"Slack is not answering properly ({reason}). Try again shortly.", retry_after(error))
    if isinstance(error, URLError) and isinstance(error.reason, SSLCertVerificationError):
        fix = "If a proxy inspects your traffic, set SSL_CERT_FILE to the file of its certificate authority."
    else:
        fix = "Check the network, and SLACK_API_URL if it is set."
    return SlackUnreachable(f"Cannot reach Slack ({reason}). {fix}")


def code_of(error: SlackApiError) -> str:
    if error.response.status_code == 429:
        return "ratelimited"
    # A failing gateway answers in prose, not with a code.
    code = str(error.response.get("error"))
    return code[:60] if error.response.status_code < 500 and " " not in code else "service_unavailable"


def reason_of(error: Exception) -> str:
    """Slack's own code with the fields or scope that it blames, or else what kept the call from Slack."""
    if isinstance(error, SlackApiError):
        details = list((error.response.get("response_metadata") or {}).get("messages", ()))
        if scope := error.response.get("needed"):
            details.append(f"needs {scope}")
        return f"{code_of(error)}: {one_line('; '.join(details))}" if details else code_of(error)
    cause = error.reason if isinstance(error, URLError) and not isinstance(error, HTTPError) else error
    return one_line(str(cause)) or type(error).__name__


def one_line(text: str) -> str:
    """A library's complaint, made fit for a log. It may quote a proxy's address, password and all."""
    return re.sub(r"://\S*@", "://", " ".join(text[:5000].split()))[:500]


def retry_after(error: SlackApiError) -> int:
    headers = {name.lower(): str(value) for name, value in error.response.headers.items()}
    return int(seconds) if (seconds := headers.get("retry-after", "")).isdecimal() else 0


def token_refused(setting: str, code: str) -> BadInput:
    kind = "an app-level token (xapp-…) with connections:write" if "APP" in setting else "the bot token (xoxb-…)"
    return BadInput(f"Slack refused {setting} ({code}). Set it to {kind} from the app's settings.")
