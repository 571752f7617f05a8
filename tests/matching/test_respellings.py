"""Numerals, letters typed without their marks, and parts that have moved."""

import pytest

from tests.support.matching import compare, having, pairs, suggested


@pytest.mark.parametrize(
    ("site", "same", "other"),
    [
        ("Certificate IV in Sailmaking", "Certificate 4 in Sailmaking", "Certificate 3 in Sailmaking"),
        ("Certificate 1 Sailmaking", "Certificate I Sailmaking", "Certificate II Sailmaking"),
        ("Certificate Four in Welding", "Certificate IV in Welding", "Certificate 3 in Welding"),
        ("Second Year Welding", "2nd Year Welding", "1st Year Welding"),
        ("Calculus I", "Calculus 1", "Calculus 2"),
        ("Welding Level Two", "Welding (Level Ⅱ)", "Welding Level 3"),
        ("Diploma One Health", "Diploma in One Health", "Diploma Health 1"),
    ],
)
def test_a_number_matches_however_it_is_written(site, same, other):
    assert pairs(compare([site], [other, same])) == {("s1", "c2")}


SUGGESTED = [
    ("Übersetzen für Behörden", "Uebersetzen fuer Behoerden"),
    ("Ökonomie", "OEKONOMIE"),
    ("Miljø og Småbruk", "Miljoe og Smaabruk"),
    ("Paediatric Anaesthesia", "Pediatric Anesthesia"),
    ("MSc Organisational Behaviour", "MSc Organizational Behavior"),
    ("MSc Sports Law", "MSc Law - Sports"),
    ("MA Art History", "MA History: Art"),
    ("BA Music Education", "BA Education, Music"),
    ("MSc Lwa", "MSc Law"),
]


@pytest.mark.parametrize("names", [*SUGGESTED, *(pair[::-1] for pair in SUGGESTED)])
def test_another_spelling_is_the_suggested_match(names):
    site, stored = names
    [new] = having("new", compare([site], ["BA Dance", stored, "MSc Optics"]))
    assert (new.plausible, suggested(new)[0]) == (True, "c2")


def test_names_typed_without_umlauts_share_a_card():
    names = ["Ökonomie", "Gebäudetechnik", "Türkisch"]
    new = having("new", compare(["Oekonomie", "Gebaeudetechnik", "Tuerkisch"], names))
    assert {result.group.label for result in new} == {"the same words in another spelling"}


def test_a_page_of_text_is_no_name():
    page = "Law - (Art), " * 25_000
    assert [result.outcome for result in compare([page], [page + "x"])] == ["new", "deleted"]
