"""Finds credentials in addresses: secrets that are named there, and ones that someone typed."""

import re
from typing import Any
from urllib.parse import unquote

from matching.errors import BadInput
from scraping.config.yaml_text import MAX_DEPTH
from scraping.json_tree import walk

SECRET = re.compile(r"\$\{(INTAKE_SECRET_[A-Z0-9_]+)\}")
TYPED_IS_REFUSED = (
    "an address is stored and shown, so it holds no credential. Put it in a variable, and write ${INTAKE_SECRET_NAME} "
    "in its place"
)

_HIDDEN = "(hidden)"
_ADDRESS_KEYS = ("url", "start", "status", "template", "value")
_PARAMETER = re.compile(r"(?<=[?&;])([\w.%\[\]-]{1,60})=([^&;#\s\"']+)")
_CREDENTIAL = re.compile(
    r"(?:(?:api|app|access|auth|client|consumer|developer|licen[cs]e|private|secret|subscription|user|ws)key"
    r"|token|secret|passw(?:or)?d|passphrase|signature|credentials?|authori[sz]ation|jwt)$|^(?:pwd|bearer)$"
)
_PLACE_IN_A_LIST = re.compile(r"page|next|cursor|continuation|resumption|search|query")
# These also name harmless things, as in ?key=nursing, so the value decides.
_MAY_BE_CREDENTIAL = re.compile(r"key$|^(?:auth|sig|pass|appid|code)$")


def typed_parameters(address: str) -> list[str]:
    """Those whose values are credentials, or were before they were hidden."""
    return [parameter for parameter, value in _PARAMETER.findall(address) if _is_credential(parameter, value)]


def refuse_typed(address: str) -> None:
    if typed := typed_parameters(address):
        raise BadInput(f"`{typed[0]}=`: {TYPED_IS_REFUSED}.")


def with_typed_hidden(text: str) -> str:
    return _PARAMETER.sub(_hidden_if_credential, text)


def without_credentials(text: str) -> str:
    """An address or a source file, fit to be shown."""
    return re.sub(r"(?<=://)[^/\s@]{1,500}@", f"{_HIDDEN}@", with_typed_hidden(text))


def addresses_in(settings: dict[str, Any]) -> list[str]:
    """The addresses among a source's settings, and the makings of addresses."""
    nodes = walk(settings, MAX_DEPTH * 2)  # Spelling out a locator's short form adds a level.
    return [node.value for node in nodes if isinstance(node.value, str) and node.keys[-1] in _ADDRESS_KEYS]


def _is_credential(parameter: str, value: str) -> bool:
    if SECRET.search(value) or re.fullmatch(r"\{\w*\}", value):
        return False
    name = re.sub(r"[^a-z]", "", unquote(parameter).lower())
    if _PLACE_IN_A_LIST.search(name) and name.endswith(("token", "key")) and not name.endswith("apikey"):
        return False
    if _CREDENTIAL.search(name) or value == _HIDDEN:
        return True
    shortest = 30 if name == "code" else 8  # A course's code is short, and that of a cloud function is not.
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    looks_random = len(value) >= shortest and (is_mixed or len(re.findall(r"[a-z][A-Z]", value)) > 3)
    return bool(_MAY_BE_CREDENTIAL.search(name) and looks_random)


def _hidden_if_credential(found: re.Match[str]) -> str:
    # In a file, a list such as [a?key=1, b] goes on after the value.
    parameter, value = found[1], found[2].rstrip(",]")
    return f"{parameter}={_HIDDEN}{found[2][len(value) :]}" if _is_credential(parameter, value) else found[0]
