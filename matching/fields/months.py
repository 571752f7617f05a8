"""What months and seasons are called."""

from matching.text import fold

_SPELLINGS = (
    """January jan januar janner janvier janv enero ene janeiro gennaio januari styczeń stycznia leden ledna tammikuu
    ocak январь января січень січня ιανουάριος ιανουαρίου يناير มกราคม""",
    """February feb febr februar fevrier fevr fev febrero fevereiro febbraio februari luty lutego únor února helmikuu
    şubat февраль февраля лютий лютого φεβρουάριος φεβρουαρίου فبراير กุมภาพันธ์""",
    """March mar marz maerz mrz mars marzo marco maart marts maret március marzec marca březen března maaliskuu
    mart март марта березень березня μάρτιος μαρτίου مارس มีนาคม""",
    """April apr avril abril abr aprile április kwiecień kwietnia duben dubna huhtikuu
    nisan апрель апреля квітень квітня απρίλιος απριλίου أبريل เมษายน""",
    """May mai mayo maio maggio mei maj május maja květen května toukokuu
    mayıs май мая травень травня μάιος μαΐου مايو พฤษภาคม""",
    """June jun juni juin junio junho giugno június czerwiec czerwca červen června kesäkuu
    haziran июнь июня червень червня ιούνιος ιουνίου يونيو มิถุนายน""",
    """July jul juli juillet juil julio julho luglio július lipiec lipca červenec července heinäkuu
    temmuz июль июля липень липня ιούλιος ιουλίου يوليو กรกฎาคม""",
    """August aug aout agosto augustus augusti agustus augusztus sierpień sierpnia srpen srpna elokuu
    ağustos август августа серпень серпня αύγουστος αυγούστου أغسطس สิงหาคม""",
    """September sep sept septembre septiembre setembro settembre szeptember wrzesień września září syyskuu
    eylül сентябрь сентября вересень вересня σεπτέμβριος σεπτεμβρίου سبتمبر กันยายน""",
    """October oct okt oktober octobre octubre outubro ottobre październik października říjen října lokakuu
    ekim октябрь октября жовтень жовтня οκτώβριος οκτωβρίου أكتوبر ตุลาคม""",
    """November nov novembre noviembre novembro listopad listopada listopadu marraskuu
    kasım ноябрь ноября листопад листопада νοέμβριος νοεμβρίου نوفمبر พฤศจิกายน""",
    """December dec dez dezember decembre diciembre dic dezembro dicembre desember grudzień grudnia prosinec prosince
    joulukuu aralık декабрь декабря грудень грудня δεκέμβριος δεκεμβρίου ديسمبر ธันวาคม""",
)
_SEASON_SPELLINGS = (
    "Winter wise ws hiver invierno",
    "Spring fruhjahr fruhling printemps primavera vartermin varterminen kevat bahar",
    "Summer sommer sose ss verano",
    "Autumn fall herbst automne otono outono autunno hosttermin hostterminen syksy guz",
    # HT starts in autumn in Sweden and in January at Oxford, so only a source can say.
    "HT",
    "VT",
)

MONTH_NAMES = tuple(spellings.split()[0] for spellings in _SPELLINGS)
MONTHS = {word: month for month, spellings in enumerate(_SPELLINGS, 1) for word in fold(spellings).split()}
SEASONS = {word: spellings.split()[0] for spellings in _SEASON_SPELLINGS for word in fold(spellings).split()}
