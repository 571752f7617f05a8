"""Compiles the selectors of a source. Each raises ValueError, in a person's words, for a bad one."""

import re
from functools import lru_cache

import jmespath
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult
from lxml import etree
from parsel.csstranslator import css2xpath

from scraping.config.absolute_paths import is_absolute, with_variables

MAX_LENGTH = 1000
WHOLE_REPLY = "$."
"""Starts a JMESPath at the top of the reply, as // does in XPath. JMESPath has no way up from an item."""

_XPATH_START = re.compile(
    r"[/(@]|\.($|[./\[])|(?!not\()[a-z-]+\(|(ancestor|descendant|following|preceding|parent|self)[a-z-]*::"
)


_LEADING_CLASS = re.compile(r"^(descendant-or-self::\*)\[@class and contains\(@class, ('[\w-]+')\) and ")


@lru_cache(maxsize=4096)
def html_selector(text: str) -> etree.XPath:
    """CSS as Scrapy spells it, or XPath when it starts as only XPath can."""
    _check_length(text)
    is_xpath = _XPATH_START.match(text)
    try:
        compiled = etree.XPath(text if is_xpath else _from_css(text), smart_strings=False, regexp=False)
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
    return text.startswith(WHOLE_REPLY) if json else bool(_XPATH_START.match(text)) and is_absolute(text)


@lru_cache(maxsize=4096)
def parted_selector(text: str) -> tuple[etree.XPath, dict[str, str]]:
    """An HTML selector with variables in place of its absolute paths, and those paths by the variables' names."""
    rest, paths = with_variables(text) if _XPATH_START.match(text) else (text, {})
    return etree.XPath(rest, smart_strings=False, regexp=False) if paths else html_selector(text), paths


def _from_css(css: str) -> str:
    """For `.fee`, libxml2 searches a page's class attributes much faster than it tests each element for one."""
    return _LEADING_CLASS.sub(r"\1/@class[contains(., \2)]/parent::*[", css2xpath(css))


def _check_length(text: str) -> None:
    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise ValueError(f"must have 1 to {MAX_LENGTH:,} characters")
