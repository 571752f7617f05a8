"""Compiles the selectors of a source. Each raises ValueError, in a person's words, for a bad one."""

import re
from functools import lru_cache

import jmespath
import regex
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult
from lxml import etree
from parsel.csstranslator import css2xpath

MAX_LENGTH = 1000
WHOLE_REPLY = "$."
"""Starts a JMESPath at the top of the reply, as // does in XPath. JMESPath has no way up from an item."""

_XPATH_START = re.compile(
    r"[/(@]|\.($|[./\[])|(?!not\()[a-z-]+\(|(ancestor|descendant|following|preceding|parent|self)[a-z-]*::"
)


_LEADING_CLASS = re.compile(r"^(descendant-or-self::\*)\[@class and contains\(@class, '([\w-]+)'\) and ")

_QUOTED = regex.compile(r"""'[^']*'|"[^"]*\"""")
_PREDICATE = r"(?P<predicate>\[(?:[^\[\]]++|(?&predicate))*+\])"
_STEPS = regex.compile(r"(?://?(?:[a-z-]+::)?@?(?:\*|[\w.:-]+)(?:\(\))?)+")
# A function that is given nothing reads the item, and so does lang().
_NOTHING_OF_THE_ITEM = regex.compile(r"(?:[\s\d(),|]|(?!lang\()[a-z-]+\((?!\s*\)))*+")
_PATH_TO_ELEMENTS = regex.compile(
    rf"(?<=(?:^|[(\[,|=<>+]|\s(?:and|or)\s)\s*)(?://?[\w.:*-]++(?!\s*[(:])(?:\s*{_PREDICATE})*+)+"
)


@lru_cache(maxsize=4096)
def html_selector(text: str) -> etree.XPath:
    """CSS as Scrapy spells it, or XPath when it starts as only XPath can."""
    _check_length(text)
    is_xpath = _XPATH_START.match(text)
    try:
        compiled = _compiled(text if is_xpath else _from_css(text))
        compiled(etree.Element("html"))  # An unknown function only shows when it is called.
    except (SelectorError, etree.XPathError, RecursionError) as error:
        hint = "" if is_xpath else ". XPath starts with ./ or //, and JSON needs `kind: json`"
        raise ValueError(f"{text!r} is not valid {'XPath' if is_xpath else 'CSS'} ({error}){hint}") from None
    return compiled


@lru_cache(maxsize=4096)
def json_selector(text: str) -> ParsedResult:
    _check_length(text)
    try:
        return jmespath.compile(text.removeprefix(WHOLE_REPLY))
    except (JMESPathError, RecursionError):
        raise ValueError(f'{text!r} is not valid JMESPath. A key with punctuation needs double quotes: "@id"') from None


def reads_whole_page(text: str, *, json: bool) -> bool:
    """Whether the selector gives the same for every item on a page."""
    return text.startswith(WHOLE_REPLY) if json else bool(_XPATH_START.match(text)) and _is_absolute(text)


@lru_cache(maxsize=4096)
def parted_selector(text: str) -> tuple[etree.XPath, dict[str, str]]:
    """An HTML selector with variables in place of its absolute paths, and those paths by the variables' names.

    What starts at the top of the page can then be looked for once, and not for every item.
    """
    rest, paths = _with_variables(text) if _XPATH_START.match(text) else (text, {})
    return _compiled(rest) if paths else html_selector(text), paths


@lru_cache(maxsize=4096)
def class_selector(text: str) -> tuple[str, etree.XPath] | None:
    """For CSS that opens with a class: that class, and the selector as it goes on from the elements in `$start`."""
    opening = None if _XPATH_START.match(text) else _LEADING_CLASS.match(css2xpath(text))
    if opening is None:
        return None
    return opening[2], _compiled(f"$start[{opening.string[opening.end() :]}")


@lru_cache(maxsize=4096)
def _is_absolute(xpath: str) -> bool:
    """Whether it gives the same from anywhere on a page, as `//h1` and `string((//h1)[1])` do."""
    outline = regex.sub(_PREDICATE, "", _QUOTED.sub("0", xpath))
    return bool(_NOTHING_OF_THE_ITEM.fullmatch(_STEPS.sub(" 0 ", outline)))


@lru_cache(maxsize=4096)
def _with_variables(xpath: str) -> tuple[str, dict[str, str]]:
    """The XPath with a variable in place of each absolute path to elements, and those paths by the variables' names."""
    without_quotes = _QUOTED.sub(lambda quoted: "0" * len(quoted[0]), xpath)
    paths: dict[str, str] = {}
    for number, found in enumerate(reversed(list(_PATH_TO_ELEMENTS.finditer(without_quotes)))):
        paths[f"path{number}"] = xpath[found.start() : found.end()]
        xpath = f"{xpath[: found.start()]}($path{number}){xpath[found.end() :]}"
    return xpath, paths


def _compiled(xpath: str) -> etree.XPath:
    """A text node keeps hold of its element, which may be hidden."""
    return etree.XPath(xpath, smart_strings="text()" in xpath, regexp=False)


def _from_css(css: str) -> str:
    """For `.fee`, libxml2 searches a page's class attributes much faster than it tests each element for one."""
    return _LEADING_CLASS.sub(r"\1/@class[contains(., '\2')]/parent::*[", css2xpath(css))


def _check_length(text: str) -> None:
    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise ValueError(f"must have 1 to {MAX_LENGTH:,} characters")
