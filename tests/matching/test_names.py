import pytest

from tests.support.faults import refused
from tests.support.matching import compare, course, having, key_of, pairs, remembering, source_rules, suggested


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("MSc Data Science (Full Time)", "Data Science MSc - Full Time"),
        ("Master of Science in Data Science", "M.Sc. Data Science"),
        ("Master of Science (MSc) in Optics", "Optics MSc"),
        ("Master's in Finance", "Finance (Masters)"),
        ("Accounting & Finance", "Finance and Accounting"),
        ("Économie Appliquée", "ECONOMIE APPLIQUEE"),
        ("ＭＢＡ Ofﬁce", "MBA office"),
        ("Bio\u00adchem\u200bistry\ufeff", "Biochemistry"),
        ("Art &amp; Design", "Art + Design"),
        ("Straßenbau Økonomi", "STRASSENBAU okonomi"),
        ("Прикладная Математика", "математика (прикладная)"),
        ("Diploma of Aviation", "Diploma in Aviation"),
        ("The History of Art BA (Honours)", "BA Hons History of Art"),
        ("Bachelor of Arts/Bachelor of Laws", "LLB / BA"),
        ("Economics BA/BSc", "BA/BSc Economics"),
        ("Part 1 Level 2", "Level 2, Part 1"),
        ("Master of Engineering Management", "Master in Engineering Management"),
        ("English Literature BA", "BA Literature (English)"),
        ("Dietetics MDiet", "MDiet Dietetics"),
        ("Distance Learning MSc Optics", "MSc Optics (Distance Learning)"),
        ("Online MSc Marketing", "MSc Marketing - Online"),
        ("Part-time Optics MSc", "MSc Optics, part time"),
        ("BA Music (Jazz) (London)", "Music (London) (Jazz) BA"),
        ("AB123 Music", "Music (AB123)"),
        ("Master of Arts (Therapy)", "MA Therapy"),
        ("Master of Science Full Time Optics", "MSc Optics (Full-time)"),
        ("Tiếng Hàn", "TIENG HAN"),
        ("Hoá học", "Hóa Học"),
        ("Economie appliquée", "Économie appliquée"),
        ("Physics with a Year Abroad MPhys", "MPhys Physics with Year Abroad"),
    ],
)
def test_spellings_of_one_name_match(one, other):
    assert key_of(one) == key_of(other)
    assert pairs(compare([one], [other])) == {("s1", "c1")}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Data Science", "Data Science and AI"),
        ("MSc History", "MA History"),
        ("Programming in C", "Programming in C++"),
        ("Programming in C++", "Programming in C#"),
        ("Level 1 2", "Level 12"),
        ("Part 1 Level 2", "Part 2 Level 1"),
        ("Year 1 Physics", "1 Year Physics"),
        ("Criminology with Psychology", "Psychology with Criminology"),
        ("History of Philosophy", "Philosophy of History"),
        ("Historia de la Filosofía", "Filosofía de la Historia"),
        ("Engineering Management", "Management Engineering"),
        ("French Law and German History", "German Law and French History"),
        ("Bachelor of Arts (Extension)/Bachelor of Laws", "Bachelor of Arts/Bachelor of Laws (Extension)"),
        ("Art and Design", "Art Design"),
        ("Mathematics A", "Mathematics"),
        ("ข้าว", "ขาว"),
        ("कला", "कल"),
        ("ガス", "カス"),
        ("数学", "化学"),
        ("Master of Arts Management", "MA Management"),
        ("Master of Science Communication", "Master of Science in Communication"),
        ("MSc Online Marketing", "MSc Marketing (Online)"),
        ("Drama in Education", "Education in Drama"),
        ("Business (Accounting)", "Accounting (Business)"),
        ("Traducción Inglés-Español", "Traducción Español-Inglés"),
        ("Sejarah Pendidikan", "Pendidikan Sejarah"),
        ("Ιστορία με Φιλοσοφία", "Φιλοσοφία με Ιστορία"),
        ("Musik (Hauptfach) Kunst (Nebenfach)", "Kunst (Hauptfach) Musik (Nebenfach)"),
    ],
)
def test_different_courses_never_match(one, other):
    assert pairs(compare([one], [other])) == set()


ALIKE = [
    ("Women in Film", "Film in Women"),
    ("Polish-English Translation", "English-Polish Translation"),
    ("Bachelor of Nursing (Midwifery)", "Bachelor of Midwifery (Nursing)"),
    ("Master of Arts Therapy", "MA Therapy"),
    ("MSc Online Learning", "MSc Learning (Online)"),
    ("Hàn", "Hán"),
    ("Ngôn ngữ Hàn", "Ngôn ngữ Hán"),
    ("Kinh tế ban", "Kinh tế bán"),
    ("MA Translation: Welsh - Irish", "MA Translation: Irish - Welsh"),
    ("MA Translation (Welsh/Irish)", "MA Translation (Irish/Welsh)"),
    ("BSc Nursing - Midwifery", "BSc Midwifery - Nursing"),
    ("BA Garden History", "BA History Garden"),
    ("Bachelor of Science Journalism", "BSc Journalism"),
    ("Master of Research Ethics", "Master of Research in Ethics"),
    ("Online Safety MSc", "Online MSc Safety"),
    ("MA Distance Learning Design", "MA Design (Distance Learning)"),
]


@pytest.mark.parametrize("names", [*ALIKE, *(pair[::-1] for pair in ALIKE)])
def test_the_same_words_in_another_shape_are_a_suggestion(names):
    site, stored = names
    [new] = having("new", compare([site], ["BA Music", stored, "MSc Optics"]))
    assert (new.plausible, suggested(new)[0]) == (True, "c2")
    assert new.suggestions[0].reason != "same name"


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_names_in_different_shapes_are_different_courses_throughout(one, other):
    assert pairs(compare([one, other], [other, one])) == {("s1", "c2"), ("s2", "c1")}
    assert pairs(compare([one], [course(other, aliases=(one,))])) == {("s1", "c1")}
    # Neither stands for the other's intakes, rolls over from it, or inherits its link.
    results = compare([one], [course(one, "Sep 2027"), course(other, "Jan 2028")])
    assert [(result.outcome, result.note) for result in results] == [("matched", ""), ("deleted", "")]
    [new] = having("new", compare([course(one, "Sep 2028")], [course(other, "Sep 2027")]))
    assert (new.plausible, new.sibling) == (False, None)
    assert pairs(compare([one], ["BA Music"], memory=remembering(links=[(course(other), "c1")]))) == set()


def test_a_match_shows_the_key_that_was_compared():
    [result] = compare(["MSc Data Science (Full Time)"], ["Data Science MSc - Full Time"])
    assert result.key == "full-time msc data science"


@pytest.mark.parametrize("name", ["", " - ", "The"])
def test_an_empty_key_matches_nothing(name):
    assert [result.outcome for result in compare([name], [name])] == ["new", "deleted"]


@pytest.mark.parametrize(
    ("rules", "site", "catalogue"),
    [
        (source_rules(synonyms=(("AI", "Artificial Intelligence"),)), "MSc AI", "Artificial Intelligence MSc"),
        (source_rules(synonyms=(("Maths", "Math"), ("Mathematics", "Maths"))), "Math", "Mathematics"),
        (source_rules(synonyms=(("Magister", "MSc"),)), "Optics Magister", "Master of Science in Optics"),
        (source_rules(stop_words=("Honours", "new for")), "BA (Hons) Music, new for", "BA Music"),
        (source_rules(strip=(r"\| northfield.*",)), "BA Music | Northfield University", "BA Music"),
    ],
)
def test_a_source_extends_the_built_in_tables(rules, site, catalogue):
    assert pairs(compare([site], [catalogue])) == set()
    assert pairs(compare([site], [catalogue], rules=rules)) == {("s1", "c1")}


@pytest.mark.parametrize("pattern", ["(a|aa)+$", "(", "((a{1000}){1000}){1000}"])
def test_a_strip_pattern_that_is_broken_or_would_hang_is_refused(pattern):
    with refused("strip pattern"):
        compare(["a" * 80 + "!"], ["b"], rules=source_rules(strip=(pattern,)))
