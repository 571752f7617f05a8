import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.faults import refusal_of, refused
from tests.support.scraping import file_of, source_keys, sources_in

SMALLEST = """\
name: northfield
url: https://www.northfield.example/postgraduate/
every: 7 days        # optional
delay: 1             # optional: seconds between requests to the host
item: li.course
fields:
  name: h3
  url: a::attr(href)
  intake: .start
  fee: .fee
next: a.next::attr(href)   # optional
"""


def refusal(text):
    with refused() as caught:
        sources_in(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("written", "mistaken", "message"),
    [
        ("item:", "itme:", "itme: unknown key. Did you mean `item`?"),
        ("  fee:", "  fees:", "fields.fees: unknown key. Did you mean `fee`?"),
        ("  name: h3", "  name: {select: h3, patern: x}", "fields.name.patern: unknown key. Did you mean `pattern`?"),
        ("  name: h3\n", "", "fields.name: is missing"),
        ("item: li.course\n", "", "item: is missing"),
        ("li.course", "li..course", "item: 'li..course' is not valid CSS"),
        ("li.course", "//li[nosuch(.)", "item: '//li[nosuch(.)' is not valid XPath"),
        ("li.course", "#courses li", "item: is empty. A value that starts with # needs quotes"),
        ("li.course", "[data-course]", "item: should be text"),
        (".fee", "{select: .fee, pattern: '('}", "fields.fee.pattern: '(' is not a valid regular expression"),
        (".fee", "{select: .fee, pattern: '(a{999}){999}'}", "fields.fee.pattern: the counted repeats"),
        (".fee", "{select: .fee, value: free}", "fields.fee: needs exactly one of"),
        ("delay: 1", "delay: soon", "delay: should be a valid number"),
        ("delay: 1", "delay: -1", "delay: should be greater than or equal to 0"),
        ("delay: 1", "kind: json", "fields.url: 'a::attr(href)' is not valid JMESPath"),
        ("delay: 1", "match: x", "match: needs `kind: sitemap`"),
        ("delay: 1", "paging: {param: page}", "paging: cannot go with `next`"),
        ("delay: 1", "terms: {Autumn: Sceptember}", "terms.Autumn: 'Sceptember' is not a month"),
        ("delay: 1", "strip: '('", "strip: '(' is not a valid regular expression"),
        ("delay: 1", "headers: {User-Agent: Chrome}", "headers.User-Agent: is not a header that a source can set"),
        ("delay: 1", "headers: {X-A: '${SLACK_BOT_TOKEN}'}", "headers.X-A: only variables named ${INTAKE_SECRET_"),
        ("https://www.northfield.example", "file:///etc", "url: 'file:///etc/postgraduate/' is not an address"),
    ],
)
def test_a_mistake_names_its_source_and_field(written, mistaken, message):
    assert refusal(SMALLEST.replace(written, mistaken)).startswith(f"Source northfield: {message}")


@pytest.mark.parametrize(
    "text",
    [
        SMALLEST + "headers: {Authorization: Bearer hunter2}",
        SMALLEST + "headers: {X-Api-Key: hunter2}",
        SMALLEST + "headers: {Authorization: hunter2: x: y}",
        SMALLEST.replace("https://", "https://me:hunter2@"),
        SMALLEST + "detail: {url: 'https://a.example/?api_key=hunter2'}",
        SMALLEST + "body: {feeds: [{url: 'https://a.example/?api_key=hunter2'}]}",
    ],
)
def test_a_typed_credential_is_refused_and_not_repeated(text):
    assert "hunter2" not in refusal(text)


def test_sources_load_as_documents_or_as_a_list_that_shares_settings():
    documents = SMALLEST + "---\n" + SMALLEST.replace("name: northfield", "name: southgate") + "---\n"
    shared = "- &usual {name: northfield, upload: true, fee_audience: home}\n- {<<: *usual, name: southgate}"
    assert [source.name for source in sources_in(documents)] == ["northfield", "southgate"]
    assert [source.fee_audience for source in sources_in(shared)] == ["home", "home"]


def test_nothing_is_silently_overwritten():
    assert "`name` is given twice" in refusal(SMALLEST + SMALLEST)
    assert "2 sources in the file have this name" in refusal(SMALLEST + "---\n" + SMALLEST)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = SMALLEST + "fee_audience: étranger\n"
    assert sources_in(text.replace("\n", "\r\n").encode(encoding)) == sources_in(text)


@pytest.mark.parametrize(
    "pasted", [f"```yaml\n{SMALLEST}```\n", SMALLEST.replace(" ", "\xa0"), SMALLEST.replace("\n  ", "\n\t")]
)
def test_a_pasted_source_reads_the_same(pasted):
    assert sources_in(pasted) == sources_in(SMALLEST)


def test_words_that_yaml_would_retype_stay_text():
    [source] = sources_in("name: 2027\nupload: yes\nevery: 09:30\nstop_words: [no, on, 010, 1.50]")
    assert (source.name, source.every, source.stop_words) == ("2027", "09:30", ("no", "on", "010", "1.50"))


def test_a_source_carries_its_matching_rules():
    rules = "synonyms: {mgmt: management}\nstop_words: online\nstrip: NEW$\nterms: {Semester 1: Feb}\nday_first: true"
    [source] = sources_in(SMALLEST + rules)
    read = source.rules()
    assert (read.synonyms, read.stop_words, read.strip) == ((("mgmt", "management"),), ("online",), ("NEW$",))
    assert (read.terms, read.day_first) == ((("Semester 1", 2),), True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "expands to more"),
        ("a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(8)), "expands"),
        ("name: &loop [*loop]", "nested more than"),
        ("[" * 100_000, "nested more than"),
        ("#" * 2_000_001, "larger than 2 MB"),
        ("name: !!python/name:os.getcwd", "not valid YAML"),
        ("name: !!int many", "not valid YAML"),
        ('name: x\nupload: true\nowner: "\\ud800"', "owner"),
        (b"name: caf\xe9", "UTF-8"),
        ("# nothing yet", "empty"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_cannot_be_a_source_is_refused_in_words(text, message):
    assert message in refusal(text)


WORDS = st.sampled_from(["h3", "a", "$.a", "//a", "{id}", "", " ", "(", "json", "sitemap", "https://a.example/", "no"])
KEYS = st.sampled_from(["select", "label", "parts", "first", "join", "name", "url", "fields", "param", "start", "é"])
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers(-1, 20) | st.none() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from([*source_keys()["source"], *["name"] * 20]), VALUES, st.booleans())
def test_any_file_is_either_refused_in_words_or_survives_a_dump(key, value, in_fields):
    written = {"name": "x", "url": "https://a.example/", "item": "li", "fields": {"name": "h3", "url": "a"}}
    (written["fields"] if in_fields else written)[key] = value
    text = yaml.safe_dump(written)
    if message := refusal_of(lambda: sources_in(text)):
        assert message.startswith(("Source ", "The source file"))
    else:
        [source] = sources_in(text)
        assert sources_in(file_of(source)) == [source]
