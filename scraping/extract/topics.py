"""What a page calls each field, and what it calls the things that are mistaken for one.

Patterns match whole words of `plain` text. In a sentence's pattern, § stands for the value, and ¶ for the one before.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from matching.fields.field import Field
from matching.fields.months import MONTHS
from matching.fields.reading.fee_pieces import SIDE_CHARGE_WORDS, TUITION_WORDS
from matching.fields.registry import BUILT_IN, INTAKE, Fields
from matching.fields.vocabulary import MODE, audiences_in, currencies_in, currency_in, periods_in
from scraping.extract.vocabulary import has_award, plain
from scraping.page.outline import LONGEST_LABEL

FACTS = ("intake", "campus", "study_mode", "duration", "fee")
"""The built-in fields that a draft looks for."""


class Topic(NamedTuple):
    """Each part is a pattern."""

    names: str
    sentence: str
    rivals: str = ""
    """Near a value, these make it something else."""
    digressions: str = ""
    """Under these headings, a value that has no label is seldom the course's."""
    best_name: str = ""
    """Of two labels, the one that has this is the likelier."""
    shape: str = ""
    """What its values look like, where its kind would read others."""
    is_evident: bool = False
    """A value that stands alone says what it is, as "Full-time" does and a date does not."""
    is_distinctive: bool = False
    """Pages seldom word anything else as they do its sentences, so those count wherever they stand."""


def _words(text: str) -> str:
    """One choice for each word, in which a dot is the space."""
    return "|".join(text.split())


COURSE = (
    r"(?:program(?:me)?|course|degree|diploma|certificate|qualification|masters?|bachelors?"
    r"|[mb](?:a|sc|s|ba|eng|ca|ph|sn|sw|fa|ed|pa|res)|llm)"
)
_OF_A_COURSE = rf"§(?: (?!(?:for|to|of|in|on|at|with|the|a|an|is|that|from|by)\b)\S+){{0,4}} {COURSE}\b"
_A = r"(?:^|\b(?:an?|this|our|the) |'s )(?:\S+ ){0,3}"
_OPTION_PART = r"(?:(?:full|part) time|\d\d? (?:year|month)s?)"
_DIGRESSIONS = _words(r"""
    requirements? eligib\w+ experience how.to.apply careers? visas? age curriculum scholarships? profile statistics
    rankings? outcomes alumni payments? english faqs? questions compare
""")
_APPLYING = _words(r"appl(?:y|ying|ications?) deadlines? clos(?:e|es|ed|ing) registrations? enrol+ments? bewerbung\w*")
_PARTS_OF_A_COURSE = _words(r"""
    modules? placements? internships? projects? thesis dissertation exams? examinations? exchange (?<!from.)abroad
    pre.?sessional orientation induction practicum field.?(?:work|trips?) graduation
""")
OTHER_THINGS = _words(rf"""
    {_PARTS_OF_A_COURSE} news events? open.(?:days?|evenings?) webinars? videos? contacts? accommodation
    information.sessions? get.in.touch request.info\w* director scholarships? bursar\w+ loans? housing cookies?
    exit.(?:awards?|qualifications?|points?)
    ids? urls? slug (?:created|modified)(?:.(?:at|on|date)|$)
""")
"""Beside these words, and under them, a date, a length, a place or a price is not the course's."""
HEDGES = _words(r"""
    not no cannot \w+n't also proceed progress\w* after before prior previous\w* holds? i my most
    other(?!.(?:students|nationals|citizens)) than launched since instead unavailable average typical
    compared example was were if version must
""")
"""A sentence that has one is about another course, or a condition, or the past."""
OTHER_COURSES = (
    r"(?:related|similar|recommended|other|more|popular|featured) (?:\w+ )?(?:course|program|degree|master|way)\w*"
    r"|(?:explore|browse|discover) (?:\w+ ){1,2}(?:courses|programmes|programs|degrees)"
    r"|(?:may|might) (?:also )?(?:like|be interested)|also (?:like|viewed|consider\w*)|^(?:related|similar)$"
)
ITSELF = rf"^(?:this is an?|(?:this|the|our) (?:\S+ ){{0,5}}{COURSE}\b|next|classes|the (?:duration|length))"
"""How a sentence opens when it is about this course."""
SUBJECT = r"^(.*?) (?:is|are|will|starts?|begins?|commences?) "
OWN_SUBJECTS = rf"{COURSE}s?|" + _words(
    "it there we you students? class(?:es)? teaching studies intakes? applications? academic.year"
)
"""A sentence whose subject has none of these is about something else, as "Parking is available at" is."""
OVERALL = r"overall(?: band)?(?: score)?(?: of)? §|§ overall"

_DURATION_NAMES = _words(r"""
    durations? length (?:studien)?dauer regelstudienzeit duree duracion duracao durata (?:studie)?duur langd
    varighe[dt] kesto czas delka dlzka sure(?:si)? durasi срок продолжительность длительность 学制 修業年限
    (?:time|years|months).to.(?:complet\w+|degree|graduate) how.long study.(?:period|time) periods?.of.study
    completion(?:.time)? (?:years|months|semesters).of.study (?:no|number).of.(?:years|semesters)
    volume.of.learning ^to.complete$ time.?frame (?:education|training|program(?:me)?|course).period candidature
""")
_TOPICS = {
    "intake": Topic(
        _words(r"""
            intakes? start(?:s|ing)? commenc\w* begin(?:s|ning)? (?:studien|kurs)?(?:beginn|start) rentree debut
            start(?:datum|moment|termin) comienzo inicio inizio aloitus начало 入学\w* 开学\w*
            entry(?:.(?:date|month|point|term|semester)s?|$) cohorts? admission.(?:term|semester)s?
            (?:terms?|semesters?).of.admission (?:sessions?|semesters?).available
            (?:next|upcoming).(?:batch|session|class|term)(?:es|s)? available.(?:terms|semesters|sessions) ^when$
            (?:proxima|next).(?:convocatoria|edicion|edition) (?:studie|utbildnings)start
            (?:admit|entering).terms? ^terms.offered first.day.of.class(?:es)? ^(?:course|program(?:me)?).dates$
        """),
        r"\b(?:start(?:s|ing)?|begin(?:s|ning)?|commenc\w+|intakes?|admitted|admits? students|entry)(?: dates?)?"
        r"(?: (?:is|are|in|on|of|each|every|for|the|from|a|per|year|available|offered|annually|only|once|twice"
        r"|at|end|beginning|middle|late|early|mid|1st|first|last|week|[a-z]+day),?){0,6} §"
        r"|\bjoin (?:us|this \w+|the \w+) (?:in|each|every) §"
        r"|§ (?:start|entry|intake|admission|cohort|commencement)s?\b"
        rf"|^§,?(?: {_OPTION_PART},?){{1,2}}$|^(?:{_OPTION_PART},? ){{1,2}}§$"
        r"|\b(?:(?:applications|admissions) (?:are )?(?:now )?(?:open|invited|being accepted)|accepting applications"
        r"|(?:apply|enrolling)(?: now)?) for(?: the)? §",
        _words(rf"""
            {_APPLYING} ends?(?!.of.§) finish\w* updated published last.date census term.dates results? interviews?
            accredit\w+
        """),
        _DIGRESSIONS,
        is_distinctive=True,
    ),
    "campus": Topic(
        _words(r"""
            campus(?:es)? locations? venues? (?:studien|stand)?orte? studieort lieux? sedes? ubicacion locatie pin
            marker miesto misto кампус 校区 where(?:.will)?.(?:you|i)\S*(?:.will|.can)?.study ^where$ place.of.study
            (?:study|taught|offered|available|based|delivered).at study.(?:place|site|cent(?:re|er))s? offered.in
            ^(?:site|local|city|town|ville|ciudad|citta|stadt|study.in)$
            place.of.(?:instruction|teaching) ^where.(?:is|are|will).*(?:held|taught|based|located|delivered)
        """),
        r"\b(?:based|taught|delivered|offered|available|held|study|takes? place)"
        r"(?: \w+){0,5} (?:at|on|from)(?: our| the)? §",
        _words(r"""
            (?:our|about|main).campus(?:es)? life tours? visit facilities address office phone e?mail map code
            o(?:n|ff).campus
        """),
        _words(rf"{_DIGRESSIONS} fees? tuition"),
        is_evident=True,
    ),
    "study_mode": Topic(
        _words(r"""
            modes? attendance delivery formato? pace load studienform studieform modalit\w+ modalidade? regime rythme
            \w*vorm forma tryb форма формат how.you\S*(?:.will)?.study
            (?:study|learning).(?:option|type|method|pattern)s?
            type.of.study ways.to.study full(?:.time)?(?:.or)?.part.time$ studienmodell (?:study|available).as
            (?:course|program(?:me)?).(?:type|form|schedule|options) learning.style ^schedule$
            (?:method|form).of.(?:study|instruction|education) (?:instruction(?:al)?|teaching).method enrol+ment.status
            is.delivered
        """),
        rf"{_A}{_OF_A_COURSE}|^§ .*\b{COURSE}$|\b{COURSE}\b.* §$(?<=^.{{0,80}})"
        r"|§ over \d|\b(?:year|month)s? (?:of )?§"
        r"|\b(?:delivered|offered|taught|studied|taken|available|classes (?:are|meet)|study (?:this|the) \w+)"
        r"(?: (?:entirely|fully|100%|both|either|on a|as a|in)){0,2} §",
        _words(rf"""
            {_APPLYING} pay(?:ments?)? employ\w+ work jobs? resources materials brochure prospectus library fees? taster
        """),
        _words(rf"{_DIGRESSIONS} fees? tuition"),
        best_name=r"(?:full|part).?time|vollzeit|teilzeit",
        is_evident=True,
    ),
    "duration": Topic(
        _DURATION_NAMES,
        rf"{_A}{_OF_A_COURSE}|\btakes § to complete"
        rf"|\b{COURSE} (?:(?:that |which )?(?:normally |usually )?(?:lasts|takes)"
        r"|spans|(?:duration |length )?is(?: normally)?(?: an?)?) §"
        r"|\b(?:complete|completed|finish|graduate|earn|taken|studied|taught|delivered|offered|spread|runs?|consists)"
        r"(?: \S+){0,3} (?:in|over|for|within|in as (?:little|few) as)(?: just| a period of)? §"
        r"|\bin (?:just|only|as (?:little|few) as) §"
        r"|§ of (?:(?:full|part) time )?study|\b(?:in|takes) (?:just |only )?§ study"
        r"|\b(?:duration|length) of .{1,40} (?:is|shall be) §|§ (?:in )?(?:duration|length)",
        _words(r"""
            max\w* limit experience visas? work (?:term|semester|class|session|lesson).(?:length|duration) old ago age
            valid\w* ends? foundation.year breaks? fees? tuition applicants? graduates each.course
        """),
        _words(rf"{_DIGRESSIONS} fees? tuition"),
        best_name=r"program(?:me)?",
        is_evident=True,
    ),
    "fee": Topic(
        _words(r"""
            fees? tuition costs? couts? prices? (?:studien)?gebuhr\w* kosten frai?s? tarifs? precios? costo coste
            mensalidade
            propinas? tasse retta collegegeld (?:studie)?avgift czesne skolne ucreti? biaya стоимость 学费 学費 授業料
            등록금 how.much quota.di.partecipazione importe investi?mento? inversion
        """),
        r"\b(?:tuition|fees?|cout|frais de scolarite|precio|costo|retta|studiengebuhr\w*|collegegeld"
        r"|(?:course|program(?:me)?|degree)(?: \S+){0,5} costs?)\b(?: \S+){0,12} §"
        r"|§(?: \S+){0,3} (?:tuition|course fee)",
        SIDE_CHARGE_WORDS
        + "|"
        + _words(r"""
            deposits? discounts? grants? waive\w* refund\w* salar\w+ earn\w* income living additional emi instal+ments?
            funding financial.aid savings? worth reduc\w+ non.tuition amenities cost.of.attendance hostel early.bird
            visas? funds maintenance awards?.value package (?:last|previous|prior).year\S* previous
            (?:reserve|secure).(?:your|a)
            (?:placement|sandwich).year стипенди\w* зарплат\w* ^student.fees?$ textbooks? payment.plans?
            levy payments.of mensualites cuotas raten parcelas becas? (?:continuing|returning)(?:.students|$)
        """),
        best_name=TUITION_WORDS,
    ),
    "deadline": Topic(
        _words(r"""
            deadlines? closing.dates?
            appl\w+.(?:by|before|until|due|clos\w+) last.(?:application.)?da(?:te|y)(?:.(?:to|of|for).\w+)?
            aanmelden.(?:voor|tot) aanmelddeadline sista.anmalningsdag soknadsfrist
            cut.?off.dates? applications?.(?:dates|rounds?|period|time|window|accepted) bewerbungs(?:frist|schluss)
            recruitment.ends cloture.des.\w+ date.limite fecha.limite scadenza prazo
            plazo(?:.de.\w+)? inscri\w+.(?:ate|hasta)
        """),
        r"\b(?:deadline|closing date|appl\w+(?: \S+){0,6} (?:by|before|due|closes?|until|later))(?: \S+){0,8} §"
        r"|^¶ and clos(?:e|es|ing)(?: on)? §",
        _words(r"""
            pay\w* fees? deposits? funding acceptance updates? opens?(?!.*clos) opening documents? references?
            decisions? financial.(?:aid|support)
        """),
        is_distinctive=True,
    ),
    "ielts": Topic(
        r"ielts|english.language.testing.(?:system|service)",
        r"\bielts\b(?: \S+){0,10} §|§(?: \S+){0,8} ielts\b",
        _words(r"""
            (?:toefl|pte|pearson|duolingo|cambridge|gpa|below|(?:less|lower).than|under)(?!.*ielts)(?=.*§|[^§]*$)(?<!§.*)
            (?:reading|writing|listening|speaking|each)(?<!§.{12,}|overall.*|§.*(?:with|and|no|min).*)(?!.*overall)
        """),
        best_name=r"overall",
        shape=r"[4-9](?:[.,][05])?",
        is_distinctive=True,
    ),
}
_LABEL_NOISE = re.compile(r"\(s\)|/s\b|\b20\d\d(?:\s*[/–-]\s*\d{2,4})?\b")
# These leave a label meaning what it would alone.
_FILLER = _words(r"""
    courses? programmes? programs? study studie studies of the and next available options? dates? months? terms? times?
    years? full part standard typical indicative teaching main for students? de du des? la d del di do do?s da l etudes?
    formation estudios? curso corso fecha data scolarite trwania обучения a an i m am s is are in to or be will your you
    our this key quick facts? info(?:rmation)? details? overview summary at glance about applicants? candidates? per
    nationals? citizens? learners? academic semesters? trimesters? weeks? degrees? class(?:es)? (?:under|post)?graduate
    estimated? expected normal minimum current upcoming new first rates? amount status paying payable based type
    method learning structure schedule approx(?:imate(?:ly)?)? from only each all one two three four five six eight
    etudiants? studierende estudiantes offered it credits? points? ects didattica education training equivalent fully
    studia studiow standardn[ai] egitim ogrenim enseignement x studium studiums studiengangs der inscription matricula
    nominal normative official overall regular base net gross range possible batch(?:es)? es if incl(?:usive|uding)?
    excl(?:usive|uding)? gst vat tax(?:es)? hons honours sessions? lectures? scores? band required what how when can
    does rest \d+(?:st|nd|rd|th) on taught school funded und oder et ou y rounds? level up as few little
    early mid late end beginning middle fin ende anfang mitte prochaine proxima le est es ist institutional hasta el
    scope extent ec evenings? weekends? daytime viewing choose select preferred aulas entry final priority entrants?
""")


def field_named(name: str, fields: Fields = BUILT_IN) -> Field | None:
    return next((field for field in (INTAKE, *fields) if field.name == name), None)


def sought_fields(fields: Fields = BUILT_IN) -> list[Field]:
    """Those that a draft looks for with no known values: the facts, and the team's own fields."""
    return [INTAKE, *(field for field in fields if field.name in FACTS or field.name not in BUILT_IN)]


def topic_of(field: Field) -> Topic:
    return _topic_of(field.name, field.label, field.kind.name)


def has(pattern: str, text: str) -> bool:
    """Whether the text has the pattern as whole words."""
    return bool(pattern) and _has(pattern, text)


def names_fact(name: str, text: str) -> bool:
    """Whether a heading, a class or a key has a word for one of FACTS."""
    return has(_TOPICS[name].names, text)


def names_any_fact(text: str) -> bool:
    return any(has(topic.names, text) for topic in _TOPICS.values())


def says(sentence: str, text: str) -> bool:
    return bool(_compiled(sentence).search(plain(text)))


@lru_cache(maxsize=20_000)
def unknown_words(text: str) -> tuple[str, ...]:
    """Those that neither name a fact, nor say whose it is and what it covers."""
    text = plain(text.replace(f"({currency_in(text)})", " ") if "(" in text else text)
    for each in (
        *audiences_in(text),
        *periods_in(text),
        *(each for each in currencies_in(text) if len(each.wording) > 2),
    ):
        text = text[: each.start] + " " * len(each.wording) + text[each.end :]
    rest = re.findall(r"[^\W\d_]+", _known_words().sub(" ", MODE.sub(" ", text)))
    return tuple(word for word in rest if word not in MONTHS and not has_award(word.upper()))


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """What "Start date(s):" and "START DATES 2027" have in common."""
    if name.startswith((".", "#", "[")):
        return name
    words = re.findall(r"\w+", _LABEL_NOISE.sub(" ", name.casefold()))
    return " ".join(word.removesuffix("s") for word in words) if len(name) <= LONGEST_LABEL else ""


def without_year(label: str) -> str:
    """Labels match whatever their year, and a source file should not look as if it will expire."""
    kept = " ".join(word for word in label.split() if name_key(word) or not re.search(r"\d", word))
    return kept if kept and name_key(kept) == name_key(label) else label


@cache
def _topic_of(name: str, label: str, kind: str) -> Topic:
    """A team's own field is one of the topics above if its name or label says so, and is otherwise known by those."""
    own = "|".join(re.escape(plain(each)).removesuffix("s") + "s?" for each in dict.fromkeys((label, name)))
    if name in FACTS:
        return _TOPICS[name]._replace(names=f"{_TOPICS[name].names}|{own}")
    kinds = {"fee": "money", "deadline": "date", "ielts": kind}
    for known, topic in _TOPICS.items():
        is_named = any(has(topic.names, each) and not has(topic.rivals, each) for each in (label, name))
        if kinds.get(known) == kind and is_named and set(unknown_words(label)) <= {"application"}:
            return topic._replace(names=f"{topic.names}|{own}", best_name=topic.best_name or own)
    return Topic(own, rf"\b(?:{own})(?: \S+){{0,3}} §|§ (?:\S+ )?(?:{own})\b", is_distinctive=True)


@lru_cache(maxsize=50_000)
def _has(pattern: str, text: str) -> bool:
    return bool(_compiled(rf"(?<!\w)(?:{pattern})(?!\w)").search(plain(text)))


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern)


@cache
def _known_words() -> regex.Pattern[str]:
    return regex.compile(rf"(?<!\w)(?:{'|'.join(topic.names for topic in _TOPICS.values())}|{_FILLER})(?!\w)")
