"""The request for each page of a list."""

from copy import deepcopy
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode, urlsplit

import orjson

from scraping.config.source import Source
from scraping.web.fetcher import Request


def page_request(source: Source, url: str, position: int | str | None = None) -> Request:
    """`position` is a page number, offset or cursor. With None, the request is as the source writes it."""
    payload = source.form if source.body is None else source.body
    if source.paging and position is not None:
        param = source.paging.param
        if f"{{{param}}}" in url:
            url = url.replace(f"{{{param}}}", quote(str(position), safe=""))
        elif payload is None or param in _query(url):
            url = _with_query(url, param, position)
        else:
            payload = deepcopy(payload)
            holder, key = _place_in(payload, param) if source.form is None else (payload, param)
            holder[key] = position
    if payload is None:
        return Request(url)
    if source.form is None:
        return json_request(url, payload)
    form = urlencode(payload, doseq=True).encode()
    return Request(url, "POST", form, {"Content-Type": "application/x-www-form-urlencoded"})


def json_request(url: str, payload: object) -> Request:
    return Request(url, "POST", orjson.dumps(payload), {"Content-Type": "application/json"})


def first_position(source: Source, url: str) -> int | str | None:
    """Where paging starts, or None to leave that to the site."""
    paging = source.paging
    if paging is None or paging.start is not None:
        return paging.start if paging else None
    holder, key = _place_in(deepcopy(source.body or source.form or {}), paging.param)
    written = str(_query(url).get(paging.param, holder.get(key)))
    if paging.by != "cursor" and written.isdecimal():
        return int(written[:9])
    if f"{{{paging.param}}}" in url:
        return {"page": 1, "offset": 0, "cursor": ""}[paging.by]  # type: ignore[return-value]
    return None


def _query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def _with_query(url: str, param: str, position: int | str) -> str:
    """The other parameters keep their exact spelling."""
    parts = urlsplit(url)
    others = [pair for pair in parts.query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != param]
    return parts._replace(query="&".join([*others, urlencode({param: position})])).geturl()


def _place_in(body: dict[str, Any], path: str) -> tuple[dict[str, Any], str]:
    """The object and key that a dotted path such as `variables.page` names."""
    *parents, key = path.split(".")
    for parent in parents:
        if not isinstance(body.get(parent), dict):
            body[parent] = {}
        body = body[parent]
    return body, key
