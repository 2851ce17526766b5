"""Which texts mean yes, no and blank. Decided once, from the distinct labels and their counts."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import lru_cache

from grasscard.core.errors import InputError
from grasscard.core.tally import BLANK, NO, YES
from grasscard.io.cells import quoted
from grasscard.io.options import Options, UnsettledError

STRAY = -2
REST = "*"
_PAIRS = (
    ("1", "0"),
    ("true", "false"),
    ("yes", "no"),
    ("positive", "negative"),
    ("+", "-"),
    ("present", "absent"),
    ("case", "control"),
    ("include", "exclude"),
    ("pass", "fail"),
)
STANDARD = {word: value for pair in _PAIRS for word, value in zip(pair, (YES, NO), strict=True)}
FAMILY = {word: pair[0] for pair in _PAIRS for word in pair}
_SPELLINGS = {
    **{"y": "yes", "n": "no", "t": "true", "f": "false", "pos": "positive", "neg": "negative"},
    **{"included": "include", "excluded": "exclude", "passed": "pass", "failed": "fail"},
    **{"\u2212": "-", "\u2013": "-", "'+": "+", "'-": "-"},
}
_BLANKS = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "null", "(null)", "\\n", ".", "?"]
) | {"missing", "blank", "(blank)", "--", "---", "\u2014"}
# A blank in some files and the no in others.
_DOUBTFUL = frozenset(["-", "none"])
_NUMBER = re.compile(r"[+-]?[0-9]{1,20}(?:[.,][0-9]{0,20})?(?:e[+-]?0?[0-9])?")
_EXACT = Context(prec=50)


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """One spelling for every way of writing a label.

    >>> key("1,0"), key("Y"), key("Torn")
    ('1', 'yes', 'torn')
    """
    word = unicodedata.normalize("NFKC", text).casefold()
    if _NUMBER.fullmatch(word):
        return f"{Decimal(word.replace(',', '.')).normalize(_EXACT):zf}"
    return _SPELLINGS.get(word, word)


def is_blank(text: str) -> bool:
    return key(text) in _BLANKS


def may_be_blank(text: str) -> bool:
    return key(text) in _BLANKS or key(text) in _DOUBTFUL


def declared(options: Options) -> dict[str, int]:
    """The meanings that the caller gave."""
    meaning: dict[str, int] = {}
    given = ((YES, options.positive), (NO, options.negative), (BLANK, options.missing))
    for value, texts in given:
        for text in texts:
            if (text, value) != (REST, NO) and meaning.setdefault(key(text), value) != value:
                raise InputError(
                    f"{quoted(text)} is given to two of --positive, --negative and --missing."
                )
    return meaning


@dataclass(frozen=True)
class Labels:
    """Each label's meaning, by key, and the texts that were found with their counts."""

    meaning: Mapping[str, int]
    counts: Mapping[str, int]
    gold_positive: tuple[str, ...] = ()

    def code(self, text: str) -> int:
        """YES, NO, BLANK, or STRAY for a label that has no meaning."""
        return self.meaning.get(key(text), BLANK if is_blank(text) else STRAY)

    def texts(self, value: int) -> tuple[str, ...]:
        return tuple(sorted(text for text in self.counts if self.code(text) == value))

    def refusal(self, text: str, where: str) -> UnsettledError:
        """The error for a stray label."""
        strays = {label: self.counts[label] for label in self.texts(STRAY)}
        return UnsettledError(
            f"{quoted(text)} in {where} is neither a yes nor a no. The labels are "
            f"{_with_counts(self.counts)}. Correct it, or say what it means with --missing, "
            "--negative or --positive. If that column holds no ratings, pick those that do with "
            "--columns.",
            "missing",
            strays,
        )


class LabelsError(UnsettledError):
    """Yes cannot be told from no. `suspect` is the label most like a slip, if there is one."""

    suspect: str | None = None


def settle(counts: Mapping[str, int], options: Options) -> Labels:
    """Give the labels their meanings, or refuse. Strays are left for their cells to be named."""
    meaning = declared(options)
    found = {key(text) for text in counts}
    left = found - meaning.keys() - _BLANKS
    rest_is_no = REST in options.negative
    said = {word for word in meaning if meaning[word] != BLANK}
    plain = all(STANDARD.get(word, meaning[word]) == meaning[word] for word in said)
    blanks = _doubtful_blanks(left, found, meaning)
    meaning |= dict.fromkeys(blanks, BLANK)
    left -= blanks
    noes = {word for word in left if STANDARD.get(word) == NO}
    if options.positive:
        _check_found(options, found, left, counts)
        if rest_is_no or (len(left) == 1 and not options.negative):
            meaning |= dict.fromkeys(left, NO)
        elif plain and len(noes) == 1 and said & _words(YES, FAMILY[min(noes)]):
            meaning |= dict.fromkeys(noes, NO)
        elif left and not options.negative:
            raise _unsettled(
                "More than one label is left for no: {}. Name those that are blanks with "
                "--missing, or those that mean no with --negative ('*' for all the rest).",
                "missing",
                {text: n for text, n in counts.items() if key(text) in left},
            )
    elif len(left) == 1 and options.negative and not rest_is_no and not (plain and noes):
        meaning |= dict.fromkeys(left, YES)
    else:
        meaning |= _standard(left, counts) if plain else {}
        sides = {meaning[word] for word in found & meaning.keys()}
        if rest_is_no and YES in sides:
            meaning |= dict.fromkeys(left - meaning.keys(), NO)
        elif left - meaning.keys() and not sides >= {YES, NO}:
            raise _unsettled(
                "Say which label means yes with --positive. The labels are {}.",
                "positive",
                {text: n for text, n in counts.items() if key(text) in left},
            )
    return Labels(meaning, counts, options.gold_positive)


def _words(value: int, family: str) -> set[str]:
    return {word for word in STANDARD if (STANDARD[word], FAMILY[word]) == (value, family)}


def _doubtful_blanks(left: set[str], found: set[str], meaning: Mapping[str, int]) -> set[str]:
    """A dash is a blank beside some other no, unless there is a plus. None needs a standard no."""
    others = left - _DOUBTFUL
    standard_no = any(STANDARD.get(word) == NO for word in others)
    own_no = NO in meaning.values() or len(others) > (YES not in meaning.values())
    blanks = {"none"} if standard_no else set()
    if (standard_no or own_no) and not any(set(word) == {"+"} for word in found):
        blanks.add("-")
    return blanks & left


def _standard(left: set[str], counts: Mapping[str, int]) -> dict[str, int]:
    """The standard labels among these, less any that may be a code for something else.

    A 0 among yes and no may mark a blank, and T beside N is no pair at all.
    """
    known = left & STANDARD.keys()
    mixed = len({FAMILY[word] for word in known}) > 1
    spelled = {key(text) for text in counts if len(text) > 1 or not text.isalpha()}
    unpaired = {word for word in known if not _words(1 - STANDARD[word], FAMILY[word]) & known}
    doubtful = {word for word in unpaired if word == "-" or (mixed and word not in spelled)}
    if mixed and "0" in unpaired:
        doubtful.add("0")
    return {word: STANDARD[word] for word in known - doubtful}


def _check_found(
    options: Options, found: set[str], left: set[str], counts: Mapping[str, int]
) -> None:
    """A mistyped --positive must not turn the true yes into a no."""
    absent = [text for text in options.positive if key(text) not in found]
    all_absent = len(absent) == len(options.positive)
    only_noes = len(left) <= 1 and all(STANDARD.get(word) == NO for word in left)
    if absent and not only_noes and (all_absent or REST in options.negative):
        filled = {text: n for text, n in counts.items() if not is_blank(text)}
        raise UnsettledError(
            f"--positive {quoted(absent[0])} is not among the labels: {_with_counts(filled)}.",
            "positive",
            filled,
        )


def _unsettled(message: str, option: str, counts: Mapping[str, int]) -> LabelsError:
    error = LabelsError(message.format(_with_counts(counts)), option, counts)
    rarest = min(counts, key=lambda text: (counts[text], text))
    if 10 * counts[rarest] <= sum(counts.values()):
        error.suspect = rarest
    return error


def _with_counts(counts: Mapping[str, int]) -> str:
    texts = sorted(filter(None, counts), key=lambda text: (-counts[text], text))
    more = f" and {len(texts) - 20:,} more" if len(texts) > 20 else ""
    return ", ".join(f"{quoted(text)} ({counts[text]:,})" for text in texts[:20]) + more


def check_ticks(labels: Labels, options: Options) -> None:
    """Refuse a sheet of ticks, where the empty cells may be the noes."""
    empty = labels.counts.get("", 0)
    if "" in declared(options) or labels.texts(NO) or labels.texts(STRAY) or not labels.texts(YES):
        return
    if empty >= max(10, sum(labels.counts.values()) / 4):
        raise UnsettledError(
            f"Every rating is a yes, and {empty:,} cells are empty. If an empty cell means no, "
            "pass --negative ''. If it means not rated, pass --missing ''.",
            "negative",
            {"": empty},
        )


def to_explain(known: Labels) -> dict[str, tuple[str, ...]]:
    """The labels whose meaning a reader could not guess, in one spelling each."""
    usual = all(STANDARD.get(key(t)) == value for value in (NO, YES) for t in known.texts(value))
    own = {} if usual else {"yes": known.texts(YES), "no": known.texts(NO)}
    own["missing"] = tuple(text for text in known.texts(BLANK) if not may_be_blank(text))
    return {to: tuple({key(t): t for t in texts}.values()) for to, texts in own.items() if texts}
