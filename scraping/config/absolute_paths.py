"""Finds what in an XPath starts at the top of the page, so that it is looked for once and not for every item."""

from functools import lru_cache

import regex

_QUOTED = regex.compile(r"""'[^']*'|"[^"]*\"""")
_PREDICATE = r"(?P<predicate>\[(?:[^\[\]]++|(?&predicate))*+\])"
_STEPS = regex.compile(r"(?://?(?:[a-z-]+::)?@?(?:\*|[\w.:-]+)(?:\(\))?)+")
# A function that is given nothing reads the item, and so does lang().
_NOTHING_OF_THE_ITEM = regex.compile(r"(?:[\s\d(),|]|(?!lang\()[a-z-]+\((?!\s*\)))*+")
_PATH_TO_ELEMENTS = regex.compile(
    rf"(?<=(?:^|[(\[,|=<>+]|\s(?:and|or)\s)\s*)(?://?[\w.:*-]++(?!\s*[(:])(?:\s*{_PREDICATE})*+)+"
)


@lru_cache(maxsize=4096)
def is_absolute(xpath: str) -> bool:
    """Whether it gives the same from anywhere on a page, as `//h1` and `string((//h1)[1])` do."""
    outline = regex.sub(_PREDICATE, "", _QUOTED.sub("0", xpath))
    return bool(_NOTHING_OF_THE_ITEM.fullmatch(_STEPS.sub(" 0 ", outline)))


@lru_cache(maxsize=4096)
def with_variables(xpath: str) -> tuple[str, dict[str, str]]:
    """The XPath with a variable in place of each absolute path to elements, and those paths by the variables' names."""
    without_quotes = _QUOTED.sub(lambda quoted: "0" * len(quoted[0]), xpath)
    paths: dict[str, str] = {}
    for number, found in enumerate(reversed(list(_PATH_TO_ELEMENTS.finditer(without_quotes)))):
        paths[f"path{number}"] = xpath[found.start() : found.end()]
        xpath = f"{xpath[: found.start()]}($path{number}){xpath[found.end() :]}"
    return xpath, paths
