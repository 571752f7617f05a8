"""Finds credentials in a source: secrets that are named there, and ones that someone typed.

One that is typed as a parameter is refused. In a path or a body it cannot be told from an id, such as a shared
sheet's, so it is used as it stands and is hidden wherever it would be shown.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from matching.errors import BadInput
from scraping.config.yaml_text import MAX_DEPTH, load_yaml
from scraping.json_tree import walk

SECRET = re.compile(r"\$\{(INTAKE_SECRET_[A-Z0-9_]+)\}")
TYPED_IS_REFUSED = (
    "an address is stored and shown, so it holds no credential. Put it in a variable, and write ${INTAKE_SECRET_NAME} "
    "in its place"
)
HIDDEN_IS_REFUSED = (
    "“(hidden-1)” and the like stand for the keys of a stored source, each in its own place and for the same hosts. "
    "Type the key again or, better, write ${INTAKE_SECRET_NAME} in its place"
)
STAND_IN = re.compile(r"\(hidden-\d+\)")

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
_ADDRESS = re.compile(r"""(https?://[^/\s]{1,500})(/[^?#\s"'<>|`“”]*)?""", re.IGNORECASE)
_PIECE = re.compile(r"[\w%=+~-]+")
_PLACEHOLDER = re.compile(r"\$?\{\w*\}|\(hidden\)")
_PAIR = re.compile(r"""(\w{1,60})["']?\s{0,3}[=:]\s{0,3}["']?([\w%+/.~-]+)""")
_SAYS_KEY = re.compile(r"secret(?!ar)|token(?!i)|api[-_]?key|^(?:[sp]k[-_]|key_)", re.IGNORECASE)
# Unlike "signature" or "credentials", these head no section of a university's site.
_ONLY_BEFORE_A_KEY = re.compile(r"(?:api|access|auth)[-_]?(?:key|token)|token|password", re.IGNORECASE)
_LETTER_BESIDE_DIGIT = re.compile(r"(?=[A-Za-z]\d|\d[A-Za-z])")
_SHORTEST_KEY = 6
_MOST_KEYS = 100


def typed_parameters(address: str) -> list[str]:
    """Those whose values are credentials, or were before they were hidden."""
    return [parameter for parameter, value in _PARAMETER.findall(address) if _is_credential(parameter, value)]


def refuse_typed(address: str) -> None:
    if typed := typed_parameters(address):
        raise BadInput(f"`{typed[0]}=`: {TYPED_IS_REFUSED}.")


def with_typed_hidden(text: str) -> str:
    return _PARAMETER.sub(_hidden_if_credential, text)


def holds_credential(address: str) -> bool:
    """One that no source may have."""
    return _without_login(with_typed_hidden(address)) != address


def without_credentials(message: str, keys: Sequence[str] = ()) -> str:
    """An address, or a message that quotes some, fit to be shown. `keys` are those of the source that it is about."""
    for key in keys:
        message = _alone(key).sub(_HIDDEN, message)
    return _ADDRESS.sub(_with_path_hidden, _without_login(with_typed_hidden(message)))


def link_to(address: str, keys: Sequence[str] = ()) -> str:
    """One of a source's own addresses, or "" if any of it is hidden or secret. It would not open without its key."""
    return "" if SECRET.search(address) or without_credentials(address, keys) != address else address


def with_keys_hidden(file: str) -> str:
    """A source's file, fit to be shown. It can be edited and saved again: see `with_keys_restored`."""
    for number, key in enumerate(_keys_in_file(file), 1):
        file = _alone(key).sub(f"(hidden-{number})", file)
    return _without_login(with_typed_hidden(file))


def with_keys_restored(edited: str, stored: str) -> str:
    """Raises BadInput if the edit would send a key to another host, or put it where it would be shown."""
    if not STAND_IN.search(edited):
        return edited
    keys = {f"(hidden-{number})": key for number, key in enumerate(_keys_in_file(stored), 1)}
    restored, shown = STAND_IN.sub(lambda found: keys.get(found[0], found[0]), edited), with_keys_hidden(stored)
    still_hidden = _keys_in_file(restored)
    is_in_place = all(
        keys.get(mark) in still_hidden and edited.count(mark) <= shown.count(mark) for mark in STAND_IN.findall(edited)
    )
    if not (is_in_place and _origins(restored) <= _origins(stored)):
        raise BadInput(f"{HIDDEN_IS_REFUSED}.")
    return restored


def typed_keys(settings: dict[str, Any]) -> list[str]:
    """What looks like a key in the paths of a source's addresses, and in the bodies and headers that it sends."""
    return _keys_in_settings(settings, _looks_like_a_key)


def named_keys(settings: dict[str, Any]) -> list[str]:
    """Those of the typed keys that are called one, by their own words or by the name before them."""
    return _keys_in_settings(settings, _says_it_is_a_key)


def holds_key(text: str, key: str) -> bool:
    return key in text and _alone(key).search(text) is not None


def addresses_in(settings: dict[str, Any]) -> list[str]:
    """The addresses among a source's settings, and the makings of addresses."""
    nodes = walk(settings, MAX_DEPTH * 2)  # Spelling out a locator's short form adds a level.
    return [node.value for node in nodes if isinstance(node.value, str) and node.keys[-1] in _ADDRESS_KEYS]


def _keys_in_file(file: str) -> list[str]:
    try:
        documents = load_yaml(file)
    except BadInput:
        return []
    sources = (each for document in documents for each in (document if isinstance(document, list) else [document]))
    return [key for source in sources if isinstance(source, dict) for key in typed_keys(source)]


def _keys_in_settings(settings: dict[str, Any], is_key: Callable[[str], bool]) -> list[str]:
    """`is_key` judges a piece that nothing announces."""
    keys: list[str] = []
    for node in walk(settings, MAX_DEPTH * 2):
        if node.is_scalar and not {"body", "form", "headers"}.isdisjoint(node.keys[:2]):
            keys += _keys_in_value(node.keys[-1], str(node.value), is_key)
        if isinstance(node.value, str) and node.keys[-1] in _ADDRESS_KEYS:
            keys += (key for _, path in _ADDRESS.findall(node.value) for key in _keys_in_path(path, is_key))
    return sorted(set(keys), key=lambda key: (-len(key), key))[:_MOST_KEYS]


def _keys_in_path(path: str, is_key: Callable[[str], bool]) -> Iterator[str]:
    before = ""
    for piece in _PIECE.findall(_PLACEHOLDER.sub("/-/", path)):
        is_announced = (
            _is_credential(before, piece) if re.search(r"\d", piece) else _ONLY_BEFORE_A_KEY.fullmatch(before)
        )
        if (is_announced and len(piece) >= _SHORTEST_KEY) or is_key(piece):
            yield piece
        before = piece


def _keys_in_value(name: str, value: str, is_key: Callable[[str], bool]) -> Iterator[str]:
    """A value may itself be a query, in GraphQL or as a form."""
    if _is_credential(name, value) and value.strip():
        yield value
    else:
        value = SECRET.sub("", value)
        yield from (inner for word, inner in _PAIR.findall(value) if _is_credential(word, inner) and len(inner) > 3)
        yield from filter(is_key, _PIECE.findall(value))


def _looks_like_a_key(piece: str) -> bool:
    """Names, years and course codes have few places where a letter meets a digit, and are parted into words."""
    text = unquote(piece)
    if len(text) < 12:
        return False
    if _says_it_is_a_key(piece):
        return True
    has_long_run = any(not run.isalpha() or run[1:] != run[1:].lower() for run in re.findall(r"[A-Za-z\d]{24,}", text))
    return has_long_run or len(_LETTER_BESIDE_DIGIT.findall(text)) >= 3


def _says_it_is_a_key(piece: str) -> bool:
    text = unquote(piece)
    return len(text) >= 12 and bool(_SAYS_KEY.search(text) and re.search(r"[\dA-Z]", text))


def _with_path_hidden(address: re.Match[str]) -> str:
    path = address[2] or ""
    for key in list(_keys_in_path(path, _looks_like_a_key)):
        path = _alone(key).sub(_HIDDEN, path)
    return address[1] + path


def _without_login(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s@]{1,500}@", f"{_HIDDEN}@", text)


def _alone(key: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])")


def _origins(file: str) -> set[str]:
    """Every host that the file names, however its YAML spells it."""
    nodes = [node for node in walk(load_yaml(file), MAX_DEPTH * 2) if isinstance(node.value, str)]
    hosts = {node.value for node in nodes if node.keys[-1:] == ["hosts"]}
    return hosts | {origin for node in nodes for origin, _ in _ADDRESS.findall(node.value)}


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
