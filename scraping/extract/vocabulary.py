"""Words that tell courses from other things. They are matched against folded text: lower case, without accents."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import TypeVar

from matching.names.wordlists import AWARD
from matching.text import fold

T = TypeVar("T")


def _any_of(text: str) -> re.Pattern[str]:
    return re.compile("|".join(text.split()))


# Stems, found anywhere in a word.
COURSES = _any_of(r"""
    course program degree module major bachelor master graduate studiengang studienangebot studium kurs cours cursus
    formation diplome licence curso grado carrera titulacion graduacao corso corsi laure opleiding utbildning uddannelse
    studier koulutus tutkin kierun obor kepzes bolum prodi nganh программ направлен специальн 专业 課程 课程 学科 학과
    หลักสูตร
""")
NOT_COURSES = _any_of(r"""
    \bnews \bevents?\b \bblog \bstor(?:y|ies)\b \bstaff \bpeople \bprofiles?\b \bperson
    \btestimonial \bpress\b \bfaqs?\b \bvacanc
    \bjobs?\b \baktuell \bnachricht \bveranstaltungen \bactualit \bnoticia \bnotizi \bnieuws \bnyhet \bagenda\b
    \bfacets?\b \bcountr(?:y|ies)\b \bновост
""")
GROUPS = _any_of(r"^(?:subject|area|topic|categor|facult|fakult|department|school|tag)")
SUBJECTS = _any_of(r"""
    olog[iyí] engineer ingen engenh scien cienc scienz wissenschaft wetenschap vetenskap studies econom ekonom okonom
    wirtschaft manag gestion gestao administra financ finanz account market comput informati \bdata\b mat[h]?emat
    physi fisic fysi chemi chimi quimic \bkemi \bbio medic medizin nursing enferm pharma farma psych psico \blaw\b recht
    \bdroit derecho direito diritto histor geschicht storia philos filos litera lingu langu educa pedag teaching
    archite arqui design music musik \barts?\b kunst geogra politi socia sozial journal communica comunica techn tecn
    health environment agri statisti touris turis electr elektr mechani mecani \bfilm therap terap dent veterin
    логия инженер эконом информат математ физик хими 工程 工学 科学 学$ 학$ ศาสตร
""")
MENU = _any_of(r"""
    ^(?:home|about|contact|news|events?|log.?in|sign.in|search|apply|how.to|why|our|your|find|meet|visit|view|read|back)\b
    \b(?:overview|contacts?|cookies?|privacy|accessibility|sitemap|alumni|open.days?|accommodation|scholarships?|faqs?)\b
    \b(?:fees|funding|admissions?|prospectus|requirements|student.life|campus.life|policies|vacancies|terms|giving)\b
    ^(?:library|careers|jobs|staff|students|research|study|support|international|facebook|twitter|instagram|linkedin)$
    ^(?:faculty|school|department|college|institute).of\b ^(?:fakultat|faculte|facultad|faculdade|dipartimento)\b
    \b(?:kontakt|impressum|datenschutz|bewerbung|startseite|accueil|mentions|inicio|contacto|contatti|contato)\b
""")
NAME = _any_of(r"title name heading titel titre titulo titolo nombre \bnome?\b naam namn navn nimi nazwa bezeichnung")
AWARD_HINT = _any_of(r"award qualification degree abschluss credential diplome \bexamen")
_AWARD_WORD = _any_of(r"""
    bachelor\w* master\w* doctor\w* doktor\w* doutor\w* dottorato magist\w* diplom\w* certifica\w* associate maestria
    staatsexamen kandidat\w* licenci\w* especializa\w* p(?:g|gr)?(?:cert|dip)\w* g(?:rad)?(?:cert|dip)\w* md engd aas
    бакалавр\w* магистр\w*
""")

SPECIALISM = _any_of(r"""
    speciali[sz]\w+ specialty concentrations? pathways? tracks? streams? majors? schwerpunkt vertiefung parcours
    especialidade? mencion indirizzo specjalnosc профиль
""")
OTHER_FACT = _any_of(r"""
    applica\w* apply deadlines? deposits? scholarships? salary end ends closing close closed publish\w* updated?
    modified created ids? urls? codes? keys? path slug image placement experience visa living additional
""")


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Text, a class, a key or an address as folded words: "courseStart_date" is "course start date"."""
    return " ".join(re.split(r"[\s_\-/.:()\[\]\"]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)))).strip()


def has_word(pattern: re.Pattern[str], text: str) -> bool:
    return any(map(pattern.fullmatch, plain(text).split()))


@lru_cache(maxsize=20_000)
def has_award(text: str) -> bool:
    """Short awards count only with their capitals, since "ma" and "med" are words in other languages."""
    words = [(word, fold(word)) for word in re.findall(r"\w+", text.replace(".", ""))]
    return any(
        _AWARD_WORD.fullmatch(folded) or (AWARD.fullmatch(folded) and (len(word) > 4 or not word[1:].islower()))
        for word, folded in words
    )


def share(test: Callable[[T], object], things: Collection[T]) -> float:
    return sum(bool(test(thing)) for thing in things) / len(things) if things else 0.0


def share_with(pattern: re.Pattern[str], texts: Collection[str]) -> float:
    return share(lambda text: pattern.search(plain(text)), texts)
