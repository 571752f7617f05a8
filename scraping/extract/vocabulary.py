"""Words that support a guess. They are matched against folded text: lower case, without accents."""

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

# Whole words, which name a field in a label, a heading, a class or a key.
FIELD_WORDS = {
    "intake": _any_of(r"""
        intakes? start\w* commenc\w* begin\w* (?:studien)?(?:beginn|start) rentree debut inicio inizio aloitus начало
        入学\w* 开学\w*
    """),
    "campus": _any_of(r"""
        campus\w* locations? venues? (?:studien|stand)?orte? studieort lieux? sedes? ubicacion locatie pin marker
        miesto misto кампус 校区
    """),
    "study_mode": _any_of(r"""
        modes? attendance delivery format pace load studienform studieform modalit\w+ modalidade? regime rythme vorm
        forma tryb форма формат
    """),
    "duration": _any_of(r"""
        durations? length (?:studien)?dauer regelstudienzeit duree duracion duracao durata (?:studie)?duur langd
        varighe[dt] kesto czas delka dlzka sure(?:si)? durasi срок продолжительность длительность
        学制 修業年限
    """),
    "fee": _any_of(r"""
        fees? tuition costs? prices? (?:studien)?gebuhr\w* kosten frai?s? tarifs? precios? costo coste mensalidade
        propinas? tasse retta collegegeld (?:studie)?avgift czesne skolne ucreti? biaya стоимость 学费 学費
    """),
}
SPECIALISM = _any_of(r"""
    speciali[sz]\w+ specialty concentrations? pathways? tracks? streams? majors? schwerpunkt vertiefung parcours
    especialidade? mencion indirizzo specjalnosc профиль
""")
# Whole labels that have none of those words.
FIELD_PHRASES = {
    "intake": _any_of(r"""
        (?:next.|year.of.)?entry(?:.(?:date|month|point|term|semester)s?)? when.(?:can|do).(?:i|you).start
        (?:month|term|semester)s?.of.entry admission.(?:terms?|semesters?) (?:next.)?cohorts? sessions?.available
        admission.intakes? (?:next|upcoming).(?:batch|session|class|term)(?:es|s)?
        when.(?:you.can|does.(?:it|the.\w+)).(?:start|begin)
    """),
    "campus": _any_of(r"""
        where(?:.(?:will.)?(?:you|i)\S*(?:.will|.can)?.study)? (?:study|taught|offered|available|based|delivered).at
        place.of.study study.(?:place|site|cent(?:re|er))s? offered.in
    """),
    "study_mode": _any_of(r"""
        how.you\S*(?:.will)?.study (?:study|learning).(?:options?|type|method|pattern)s? type.of.study ways.to.study
        full(?:.time)?.(?:or.)?part.time (?:study|available).as (?:course|program(?:me)?).(?:type|form|schedule)
        (?:method|form).of.(?:study|instruction|education) (?:instruction(?:al)?|teaching).method learning.style
        schedule enrol+ment.status
    """),
    "duration": _any_of(r"""
        time.to.(?:complete|completion|degree|graduate) how.long(?:.does.it.take)? (?:study.period|period.of.study)
        completion.time (?:years|months|semesters).of.study (?:no|number).of.(?:years|semesters) volume.of.learning
        (?:(?:average|minimum|typical|estimated).)?(?:(?:time|years|months).to.complet\w+|completion(?:.time)?)
        how.long.(?:is|does|will).(?:the|this|it)\b.{0,16}(?:program(?:me)?|course|degree)(?:.take|.last)?
        study.time time.?frame what.is.the.(?:duration|length).of.(?:the|this).{1,40}
    """),
    "fee": _any_of(r"""
        how.much(?:.does.it.cost)? (?:(?:your|total|program(?:me)?|course).)?investment inversion
        (?:school|participation).fees?
    """),
}
AUDIENCE = _any_of(r"home uk eu domestic local international intl overseas? foreign resident non")
LOAD = _any_of(r"(?:full|part)(?:time)? vollzeit teilzeit")
LABEL_FILLER = _any_of(r"""
    course programme program study studie studies of the and next available options? dates? months? terms? time annual
    total per year full part standard typical indicative teaching main for students? de du des? la d del di do do?s da
    l etudes? formation estudios? curso corso fecha data scolarite trwania обучения
""")
HEADING_FILLER = _any_of(r"""
    a an i m am s is are in to or be will your our this key quick facts? info(?:rmation)? details? overview summary at
    glance about applicants? candidates? nationals? learners? entry academic years semesters? trimesters? weeks
    degree courses programmes programs class(?:es)? (?:under|post)?graduate estimated? expected normal minimum maximum
    current upcoming new first rates? amount status paying payable based type method learning structure schedule
    approx(?:imate(?:ly)?)? from only each all one two three four five six eight etudiants? studierende estudiantes
    offered it credits? points ects didattica education training
    equivalent fully per studia studiow standardn[ai] egitim ogrenim enseignement x
    studium studiums studiengangs des der annuels? inscription matricula nominal official
    overall regular base net gross range possible batch(?:es)? normative es if you
    incl(?:usive|uding)? excl(?:usive|uding)? gst vat tax(?:es)?
""")
NOT_TUITION = _any_of(r"""
    \b(?:deposit|scholarship|bursar|loan|grant|stipend|discount|waive|refund|salar|earn|income|living|accommodation)
    \b(?:housing|insurance|applica(?:tion).fee|additional|extra\b(?!.(?:ue|eu))|other.(?:cost|fee)|emi\b|instal+ment)
    \b(?:funding|financial.aid|sav(?:e|ing)|worth\b|off\b|reduc|non.tuition|amenities|cost.of.attendance|placement.year)
    \b(?:year.abroad|sandwich.year|bourse|stipendi|beca|semesterbeitrag|стипенди|зарплат)
    \b(?:room.and.board|books\b|hostel|health.cover|(?:reserve|secure).(?:your|a)\b)
""")
HEARSAY = _any_of(r"\b(?:average|typical|other|most|national|compared|upwards|than|example|was|were|if)\b")
INVITATION = _any_of(
    r"^(?:start|begin).(?:your|a|an|the|learning|here|now|today)\b ^(?:our|about|main).campus ^start.to\b"
)
# Under these headings, a "Duration" or a "Location" is not the course's.
OTHER_THING = _any_of(r"""
    \b(?:news\b|events?\b|open.days?|modules?\b|placements?\b|internship|webinar|exams?\b|examination|video|contact)
    \b(?:accommodation|information.session|thesis|exchange|abroad|pre.?sessional|get.in.touch|director\b)
    \b(?:application.(?:period|window))
""")
OTHER_SECTION = _any_of(rf"""
    {OTHER_THING.pattern} \b(?:requirement|eligib|experience\b|how.to.apply|deadline|career|testimonial|visa|age\b)
    \b(?:curriculum|scholarship|profile|statistics|ranking|outcomes|alumni|payment|fees?\b|tuition)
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
