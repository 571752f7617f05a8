import re
from pathlib import Path

import pytest

from tests.support.fee_tables import Part, pdf_of
from tests.support.scraping import file_of, new_scraper, source_keys, sources_in

DOCS = Path(__file__).parents[2] / "docs"
RECIPES = dict(recipe.split("\n", 1) for recipe in (DOCS / "cookbook.md").read_text("utf-8").split("\n## ")[1:])
SECRETS = {"INTAKE_SECRET_NORTHFIELD": "made-up-key", "INTAKE_SECRET_NORTHFIELD_HOSTS": "127.0.0.1"}


@pytest.mark.slow
@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_gives_the_listings_that_it_shows(site, title, request):
    recipe = re.sub(r"https://[\w.]+\.example", site.url(""), RECIPES[title])
    site.pages.update(re.findall(r"```\w+ (/\S*)\n(.*?)```", recipe, re.DOTALL))
    for path, table in re.findall(r"```pdf (/\S*)\n(.*?)```", recipe, re.DOTALL):
        header, *rows = (re.split(r" {2,}", line) for line in table.splitlines())
        site[path] = pdf_of(Part([header], rows))
    [source] = sources_in(re.search(r"```yaml\n(.*?)```", recipe, re.DOTALL)[1] + "delay: 0")
    if source.browser:
        request.getfixturevalue("chromium")
    fields, *rows = [line.strip("| ").split(" | ") for line in recipe.splitlines() if line.startswith("| ")]

    result = new_scraper(secrets=SECRETS).scrape(source)

    assert result.failures == []
    assert [[listing.wordings().get(field, "–") for field in fields] for listing in result.listings] == rows
    assert sources_in(file_of(source)) == [source]


def test_the_reference_covers_every_key():
    documented = set(re.findall(r"`(?:\w+\.)?(\w+)[`:]", (DOCS / "sources.md").read_text("utf-8")))
    assert {key for keys in source_keys().values() for key in keys} - documented == set()
