"""Text that a style hides is not read, and text that looks set apart is not run together."""

import pytest

from tests.support.pages import text_with_linked_sheet, value_on

FEES = '<div class="fees"><span class="fee then" {}>£17,000</span> <span class="fee">£18,000</span></div>'
BOTH, CURRENT = "£17,000 £18,000", "£18,000"


@pytest.mark.parametrize(
    ("attributes", "seen"),
    [
        ('style="opacity: 0"', CURRENT),
        ('style="OPACITY:0.0 !important"', CURRENT),
        ('style="position: absolute; left: -9999px"', CURRENT),
        ('style="opacity: 0.6"', BOTH),
        ('style="opacity: 0; transform: translateY(20px)"', BOTH),
        ('style="opacity: 0" data-aos="up"', BOTH),
        ('style="backface-visibility: hidden"', BOTH),
    ],
)
def test_an_elements_own_style_hides_it_unless_it_is_about_to_fade_in(attributes, seen):
    assert value_on(FEES.format(attributes), select=".fees") == seen


@pytest.mark.parametrize(
    ("css", "seen"),
    [
        (".then { display: none }", CURRENT),
        ("@charset 'utf-8'; /* } */ .other, .then { color: red; opacity: 0 }", CURRENT),
        (".fee { display: inline } .fee.then { display: none }", CURRENT),
        (".fees > span.then { visibility: hidden }", CURRENT),
        ("@media screen { .then { display: none } }", CURRENT),
        ("@media print { a { color: red } } .then { text-decoration: line-through }", CURRENT),
        ("@media print { a { color: red } .then { display: none } }", BOTH),
        (".then { display: none } @media (min-width: 40em) { .then { display: inline } }", BOTH),
        (".then { display: none } .open .then { display: inline }", BOTH),
        (".then { display: none } .fee { display: inline }", BOTH),
        (".then { opacity: 0; transition: opacity 1s }", BOTH),
        ("p.then, .menu .then, .then:hover, .then::after, .then..x { display: none }", BOTH),
    ],
)
def test_a_style_sheet_hides_the_same_whether_it_is_in_the_page_or_linked(css, seen):
    linked = text_with_linked_sheet(FEES.format(""), css)

    assert linked == value_on(f"<style>{css}</style>{FEES.format('')}", select=".fees") == seen


@pytest.mark.parametrize("head", ["<title>Optics</title>", "<html><head><title>Optics</title>", "<meta charset=utf-8>"])
@pytest.mark.parametrize("box", ["main", "section", "course-page"])
def test_a_page_may_leave_out_its_body_tag(head, box):
    page = f"<!doctype html>{head}<{box}><h1>MSc Optics</h1><p>Tuition fee: £18,000</p></{box}></html>"

    assert value_on(page, find="fee") == "£18,000"
    assert value_on(page, select="body h1") == "MSc Optics"


@pytest.mark.parametrize(
    ("markup", "fee"),
    [
        ("$950<sup>00</sup>", "$950.00"),
        ("$1,450<sup>50</sup>", "$1,450.50"),
        ("€1.450<small>50</small>", "€1.450,50"),
        ('<span>$</span><span class="whole">950</span><span class="part">25</span>', "$950.25"),
        ('950<span class="price-cents">20</span> €', "950.20 €"),
        ("$950<sup>.00</sup>", "$950.00"),
        ("£9,250<sup>12</sup>", "£9,250"),
        ('<span class="run">£95</span><span class="run">00</span>', "£9500"),
        ('£9,2<span class="run">50</span>', "£9,250"),
    ],
)
def test_cents_in_an_element_of_their_own_are_cents(markup, fee):
    page = f"<dl><dt>Tuition fee</dt><dd>{markup}</dd></dl>"

    assert value_on(page, select="dd") == value_on(page, find="fee") == fee
