"""Finds credentials in addresses: secrets that are named there, and ones that someone typed."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

from matching.errors import BadInput

SECRET = re.compile(r"\$\{(INTAKE_SECRET_[A-Z0-9_]+)\}")
TYPED_IS_REFUSED = (
    "an address is stored and shown, so it holds no credential. Put it in a variable, and write ${INTAKE_SECRET_NAME} "
    "in its place"
)

_HIDDEN = "(hidden)"
# The keys of a source file that hold an address, or the makings of one.
_ADDRESS_KEYS = ("url", "start", "status", "template", "value")
_PARAMETER = re.compile(r"(?<=[?&;])([\w.%\[\]-]{1,60})=([^&;#\s\"']+)")
_CREDENTIAL = re.compile(
    r"(?:(?:api|app|access|auth|client|consumer|developer|licen[cs]e|private|secret|subscription|user|ws)key"
    r"|token|secret|passw(?:or)?d|passphrase|signature|credentials?|authori[sz]ation|jwt)$|^(?:pwd|bearer)$"
)
_PLACE_IN_A_LIST = re.compile(r"page|next|cursor|continuation|resumption|search|query")
# These also name harmless things, as in ?key=nursing, so the value decides.
_MAY_BE_CREDENTIAL = re.compile(r"key$|^(?:auth|sig|pass|appid|code)$")


class TypedCredential(NamedTuple):
    parameter: str
    value: str
    """As it is spelt in the address."""
    address: str


def is_credential(parameter: str, value: str) -> bool:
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


def refuse_typed(address: str) -> None:
    for parameter, value in _PARAMETER.findall(address):
        if is_credential(parameter, value):
            raise BadInput(f"`{parameter}=`: {TYPED_IS_REFUSED}.")


def without_credentials(text: str) -> str:
    """An address or a source file, fit to be shown."""
    shown = _replace_typed(text, lambda parameter, value: _HIDDEN)
    return re.sub(r"(?<=://)[^/\s@]{1,500}@", f"{_HIDDEN}@", shown)


def lift_typed(entry: Any, found: dict[str, TypedCredential], key: str = "") -> Any:
    """A source file's entry with a made-up secret in place of each typed credential, which is added to `found`."""
    if isinstance(entry, dict):
        return {name: lift_typed(value, found, name) for name, value in entry.items()}
    if isinstance(entry, list):
        return [lift_typed(value, found, key) for value in entry]
    if not isinstance(entry, str) or key not in _ADDRESS_KEYS:
        return entry

    def lifted(parameter: str, value: str) -> str:
        name = next((name for name, typed in found.items() if typed.value == value), None)
        name = name or f"INTAKE_SECRET_TYPED_{len(found) + 1}"
        found.setdefault(name, TypedCredential(parameter, value, entry))
        return f"${{{name}}}"

    return _replace_typed(entry, lifted)


def addresses_in(entry: Any, key: str = "") -> list[str]:
    if isinstance(entry, dict):
        return [address for name, value in entry.items() for address in addresses_in(value, name)]
    if isinstance(entry, list | tuple):
        return [address for value in entry for address in addresses_in(value, key)]
    return [entry] if isinstance(entry, str) and key in _ADDRESS_KEYS else []


def _replace_typed(text: str, replacement: Callable[[str, str], str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        # In a file, a list such as [a?key=1, b] goes on after the value.
        parameter, value = found[1], found[2].rstrip(",]")
        if not is_credential(parameter, value):
            return found[0]
        return f"{parameter}={replacement(parameter, value)}{found[2][len(value) :]}"

    return _PARAMETER.sub(replaced, text)
