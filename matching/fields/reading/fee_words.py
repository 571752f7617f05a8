"""The words that stand around a fee's amounts. Each is a pattern over folded text."""

HOME, EU, INTERNATIONAL = "home", "eu", "international"

_EU = r"(?:eu|eea|ue|eee|ewr|efta)"
AUDIENCES = {
    INTERNATIONAL: rf"(?:non|nicht|hors|no|extra|outside(?: of)?(?: the)?)[- ]?(?:{_EU}|uk|residents?|domestic|local)"
    rf"(?:(?: ?/ ?| or | and ){_EU})*|internationa\w*|internacion\w*|internazional[ei]|int'?l|overseas"
    r"|foreign(?: nationals|ers?)?"
    r"|out[- ]of[- ]state|rest of (?:the )?world|auslandisch\w*|drittstaat\w*|etrangers?|extranjer[oa]s?"
    r"|estrangeir[oa]s?|extracomunitari\w*|иностран\w+|留学生|外国人",
    HOME: r"home|uk|domestic|locals?|residents?|in[- ]state|nationals|nacionales|inlandisch\w*|csp"
    r"|commonwealth supported(?: places?)?",
    EU: rf"{_EU}|european union|comunitari\w*|statutory|wettelijk",
}
PERSONS = r"(?:students?|citizens?|nationals?|applicants?|candidates?|(?:permanent )?residents?)"

PER = r"(?:(?:per|pro|je|par|por|al|each|every|for each|za|в|за) |/ ?)"
_A = rf"(?:{PER}|an? )"
PERIODS = {
    "year": rf"{_A}(?:academic |full[- ]time |study )?(?:year|yr|y|annum|(?:studien)?jahr|an|annee|ano|anno|jaar|ar"
    r"|lasar|rok|год|tahun|nam|eftsl)|annual(?:ly)?|yearly|p\.? ?a\.?|p/a|jahrlich|annuel(?:le)?s?"
    r"|anual(?:es)?|annu[oi]|all'anno|rocznie|yillik|(?:first|1st)[- ]year|year (?:1|one)"
    r"|ต่อปี\p{Thai}*|/ ?[学學]?年|年額|年間|每年|연간",
    "semester": rf"{_A}(?:sem|semest\w+|termin|семестр)|semesterly|semestral"
    r"|ต่อภาค\p{Thai}*|ต่อเทอม|[/每] ?[学學]期|학기당",
    "term": rf"{_A}(?:term|trimest\w+)|termly",
    "month": rf"{_A}(?:month|mo|monat|mois|mes|mese|maand|месяц)|monthly|monatlich|mensu[ae]l\w*|pcm|月額|[/每] ?月",
    "credit": rf"{_A}(?:credit(?:[- ](?:hour|point))?|ects(?: credit)?|credito|cr)",
    "course": r"(?:in )?total[e]?|(?:whole|full|entire|complete|per) (?:course|program(?:me)?|degree)"
    r"|(?:ins)?gesamt\w*|ตลอดหลักสูตร|総額|за весь (?:курс|период)",
}

TUITION = (
    r"tuition|course fees?|program(?:me)? fees?|studiengebuhr(?:en)?|scolarite|collegegeld|授業料|学费|學費|등록금"
)
_CHARGED_FOR = (
    r"application|registration|enrol+ment|admission|acceptance|admin|processing|bench|lab(?:oratory)?|exam(?:ination)?"
    r"|resit|graduation|visa|amenities|union|activit(?:y|ies)|late|continuation|writing[- ]up|reservation|booking"
    r"|assessment|equipment|studio|hostel|caution|other|extra|additional|field ?trips?|(?<!o(?:n|ff)[- ])campus|college"
    r"|facilit(?:y|ies)|ancillary|incidental|matriculation|confirmation|orientation"
    # After an award these end a course's name, as in "MSc Cyber Security fee".
    r"|(?:administrati(?:on|ve)|materials?|services?|technology|library|security|health|sports?|transport|resources?)"
    r"(?<!\b(?:[bm](?:a|sc|eng|ba)|master|bachelor|diploma)\b[a-z' ]{1,60})"
)
SIDE_CHARGE = (
    rf"(?:{_CHARGED_FOR}) (?:fees?|charges?|costs?|levy|money)|(?:tuition (?:fee )?)?(?:deposit|discount|waiver|loan)"
    r"|(?:application|registration|enrol+ment|processing)(?=:)|room (?:and|&) board|meal plans?|health cover|salary"
    r"|(?<!(?:and|or|&) |/ ?)(?:continuing|returning|current|existing) students"
    r"|scholarship|bursary|stipend|grant|accommodation|housing|insurance|books|living (?:costs?|expenses)|ssaf|oshc"
    r"|cost of living|(?:semester|student|social) contribution|field ?trips?|to apply|save|(?:first )?instal+ment"
    r"|(?<!one[- ])off(?![- ](?:campus|shore))"
    r"|(?:semester|sozial|verwaltungskosten)beitrag|semesterticket|anzahlung|kaution|stipendium"
    r"|(?:bewerbungs|anmelde|einschreibe|verwaltungs|prufungs|immatrikulations)gebuhr(?:en)?"
    r"|frais de (?:dossier|candidature)|acompte|bourse|cvec|(?:tasa|cuota) de (?:solicitud|inscripcion|admision)"
    r"|reserva de plaza|deposito|beca|taxa de (?:candidatura|inscricao)|tassa (?:di iscrizione|regionale)"
    r"|oplata rekrutacyjna|入学金|検定料|申请费|报名费|입학금"
)
ONLY_MENTIONED = (
    rf"(?:before|without|no|eligible for) (?:(?:an?|any|the|student) ){{0,2}}(?:{SIDE_CHARGE})s?"
    r"|(?:by|in) instal+ments?"
)
"""A side charge that is named here is not what the amount is for: "£19,500 before any scholarship"."""
# These say what the next amount is, and nothing about the one before: "£18,000, scholarships available".
NOT_THE_FEE_NEXT = (
    r"was|previously|formerly|instead of|(?:up|down|reduced|increased) from|(?:last|previous|prior) year(?:'s)?"
    r"|statt|vorher|vorjahr|au lieu de|antes|(?:scholarships|bursaries|discounts|loans|grants)(?: (?:are )?available)?"
)
ADDITION = r"plus|\+|zzgl\.?|zuzuglich|inc(?:l|ludes|luding|lusive of)?\.?|excl?(?:udes|uding)?\.?|inkl\.?|of which"
"""What follows is on top of the fee, or a part of it."""
LATER_YEAR = (
    r"years? [2-7](?![\d,.]\d)|(?:second|third|fourth|final|2nd|3rd|4th|placement|sandwich|foundation) years?"
    r"|subsequent years?|year (?:abroad|in industry)"
)

NOT_YET_KNOWN = (
    r"[£$€]? ?tb[acd]|n/a|(?:yet )?to be (?:confirmed|announced|advised|determined|set|published)"
    r"|will be (?:announced|published)|under review|pending(?! ?\w)|to follow|coming soon"
    r"|not (?:yet )?(?:available|applicable|set|confirmed|offered|published|announced)"
    r"|on (?:request|application)|auf anfrage"
    r"|(?<=: )(?:please )?(?:see|contact|visit)(?: (?:our|the|us|website|page|below))*"
)
FREE = (
    r"free(?: of charge)?|none|nil|gratis|gratuit[oa]?|kostenlos|keine(?: studiengebuhren)?|(?:tuition|fee)[- ]free"
    r"|(?:kosten|gebuhren)frei|sin cost[eo]|avgiftsfri|maksuton|bezplatn[ey]|ucretsiz|бесплатно|免费|免費|無料|무료"
    r"|no (?:tuition(?: fees?)?|fees?|charge|cost)"
)
_FILLER = """the a an of for is are be will this that these our your you pay it its there to in at on as all only now
    new current
    currently fee fees cost costs price prices rate rates amount charged payable course courses programme program degree
    study studies student students applicants citizens countries entry intake start starting academic year standard
    indicative estimated postgraduate undergraduate taught gross learn more info details gst vat tax taxes
    fur die der das betragt betragen gebuhr gebuhren kosten studierende studenten burger frais droits de des d du le les
    pour etudiants inscription tarif precio matricula tasas para estudiantes el la los propina retta studenti czesne
    стоимость обучения ค่าเล่าเรียน อัตราค่าเล่าเรียน ค่าใช้จ่าย"""
FILLER = frozenset(_FILLER.split())
"""Words that leave an amount meaning what it would alone."""
