"""Decides which column is read as which field."""

from collections import defaultdict
from typing import NamedTuple

from matching.errors import BadInput
from matching.fields.field import Field
from matching.fields.kinds.flag import FLAGS, Flag
from matching.fields.kinds.money import Money
from matching.fields.vocabulary import MODE
from scraping.sheets.body import Body
from scraping.sheets.descriptors import described_by, descriptor_names
from scraping.sheets.headers import HeaderFit, Meaning, column_names, header_words, meaning_of, same_header
from scraping.sheets.options import SheetOptions


class Columns(NamedTuple):
    single: dict[str, int]
    aliases: list[int]
    modes: list[int]
    """Yes/No columns, each headed by a study mode."""

    def by_field(self) -> dict[str, list[int]]:
        several = {"aliases": self.aliases, "study_mode": self.modes}
        return {field: [column] for field, column in self.single.items()} | {
            field: columns for field, columns in several.items() if columns
        }


def choose_columns(body: Body, options: SheetOptions) -> Columns:
    """Raises one error that lists every doubt, so that one more try settles them all."""
    descriptors = descriptor_names(options.fields)
    known = [*column_names(options.fields), *descriptors]
    if unknown := [field for field in options.columns if field not in known]:
        raise BadInput(f'"{unknown[0]}" is not a field. The fields are: {", ".join(known)}.')
    single = {field: body.find(label) for field, label in options.columns.items() if label}
    candidates = _candidates(body, options, taken=set(single.values()))
    aliases = [single.pop("aliases")] if "aliases" in single else list(candidates.pop("aliases", ()))
    doubts = []
    for field, fits in candidates.items():
        if field in descriptors and not _has_use(descriptors[field], field, {*single, *candidates}, options):
            continue
        rivals = _rivals(body, fits, is_money=_is_of_kind(field, Money, options))
        single[field] = rivals[0]
        if len(rivals) > 1:
            choices = " or ".join(f'--column "{field}={body.label(column)}"' for column in rivals)
            titles = ", ".join(f'"{body.title(column)}"' for column in rivals)
            doubts.append(f"{len(rivals)} columns could be the {field}: {titles}. Choose with {choices}.")
    if "name" not in single:
        doubts.insert(0, f'No column is headed as the course name. {body.list_headers()} Use --column "name=HEADER".')
    if doubts:
        raise BadInput("\n".join(doubts))
    has_mode = "study_mode" in single or "study_mode" in options.columns
    return Columns(single, aliases, [] if has_mode else _mode_columns(body))


def _candidates(body: Body, options: SheetOptions, taken: set[int]) -> dict[str, dict[int, HeaderFit]]:
    candidates: dict[str, dict[int, HeaderFit]] = defaultdict(dict)
    for column, header in enumerate(body.headers):
        descriptor = described_by(header, body[column], options.fields)
        meaning = Meaning(descriptor, HeaderFit.USUAL) if descriptor else meaning_of(header, options.fields)
        if descriptor and same_header(header, descriptor):
            meaning = Meaning(descriptor, HeaderFit.OWN_NAME)
        if meaning is None or meaning.field in options.columns or column in taken:
            continue
        if (
            meaning.field == "source"
            and meaning.fit > HeaderFit.OWN_NAME
            and _is_overruled(body, column, options.source)
        ):
            continue
        is_flag = _is_of_kind(meaning.field, Flag, options)
        if meaning.fit == HeaderFit.KEYWORD and not is_flag and _says_yes_or_no(body, column):
            continue  # "On campus: Yes" is no campus.
        candidates[meaning.field][column] = meaning.fit
    return candidates


def _has_use(owner: Field, descriptor: str, read: set[str], options: SheetOptions) -> bool:
    """The currency column serves every money field. Any other descriptor serves only its own."""
    if descriptor == "currency":
        return any(_is_of_kind(field, Money, options) for field in read)
    return owner.name in read


def _is_overruled(body: Body, column: int, source: str) -> bool:
    """Whether a "University" column only holds another name for the source that the person gave."""
    if not source or source in body[column]:
        return False
    if len(names := set(body[column]) - {""}) > 1:
        raise BadInput(
            f'"{body.title(column)}" names {len(names):,} sources, and "{source}" is not one of them. To give it every '
            f'row, use --column "source=". To go by that column, use --column "source={body.label(column)}".'
        )
    return True


def _is_of_kind(field: str, kind: type, options: SheetOptions) -> bool:
    return field in options.fields and isinstance(options.fields[field].kind, kind)


def _rivals(body: Body, fits: dict[int, HeaderFit], *, is_money: bool) -> list[int]:
    """The columns with an equal claim, less those that are empty or repeat another."""
    filled = [column for column in fits if any(body[column])] or list(fits)
    # "Fee" beside "International fee" is still a choice, and a wrong one would reprice the catalogue.
    surest = [column for column in filled if is_money or fits[column] == min(fits[each] for each in filled)]
    if len(surest) == 1:
        return surest
    return sorted({tuple(body[column]): column for column in reversed(surest)}.values())


def _mode_columns(body: Body) -> list[int]:
    return [
        column
        for column, header in enumerate(body.headers)
        if MODE.fullmatch(header_words(header)) and _holds_flags(body[column])
    ]


def _says_yes_or_no(body: Body, column: int) -> bool:
    """A column of 0 and 1 may be fees or durations, unless its header is a study mode."""
    values = body[column]
    return _holds_flags(values) and (column in _mode_columns(body) or any(map(str.isalpha, values)))


def _holds_flags(values: list[str]) -> bool:
    words = {value.casefold() for value in set(values)} - {""}
    return bool(words) and words <= FLAGS.keys()
