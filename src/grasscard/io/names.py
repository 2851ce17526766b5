"""What a column's name says about its content."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise


class Role(Enum):
    SUBJECT = auto()  # patient, item_id
    ID = auto()  # id, or anything else that ends in it
    SERIAL = auto()  # row numbers, or no name at all
    RATER = auto()  # holds raters' names, unless it holds one rater's calls
    RATING = auto()  # the ratings of long data; beside several raters, the truth
    TRUTH = auto()
    SUMMARY = auto()
    COUNT = auto()
    GROUP = auto()
    OTHER = auto()


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SUBJECTS = _set(
    "subject subj item case patient participant film image img task sample specimen record "
    "document doc study article paper abstract question prompt example unit slide scan lesion hit "
    "file filename pmid doi mrn accession video clip tweet post sentence stimulus instance "
    "segment excerpt exam vignette scenario fall proband sujet sujeto paciente caso"
)
_RATERS = _set(
    "rater reader annotator judge coder reviewer observer worker labeler labeller assessor "
    "examiner grader screener evaluator scorer expert radiologist pathologist doctor clinician "
    "physician nurse dentist user model llm respondent beurteiler bewerter leser lecteur "
    "evaluateur evaluador observador"
)
_JOINED_TO_ID = _SUBJECTS | _RATERS
_TITLES = _set("dr prof mr mrs ms")
_RATER_HINTS = _RATERS | _TITLES | _set("human ai gpt claude gemini llama resident student author")
_RATINGS = _set(
    "rating label verdict answer response judgment judgement decision vote choice annotation "
    "value score result call class prediction diagnosis outcome assessment finding urteil"
)
_ID_ENDINGS = _set("id ids name no nr num number code key idx index uuid email initials")
_IDS = _set("id uid uuid guid pid qid identifier key name")
_SERIALS = _set("index idx row no nr num unnamed serial")
_SURE_TRUTHS = _set("gold golden goldstandard truth groundtruth gt consensus majority reference")
_TRUTHS = _SURE_TRUTHS | _set(
    "adjudicated adjudication final joint resolved resolution reconciled actual expected"
)
_WHOLE_TRUTHS = _set("target ref standard correct pathology histology biopsy disease overall all")
_SUMMARIES = _set(
    "total totals sum mean average avg percent pct proportion votes unanimous same equal count"
)
_COMPARISON = re.compile("(dis)?agree|conflict|(con|dis)cordan|discrepan|(mis)?match(es|ed)?$")
_TALLIED = _set("yes no pos neg positive negative raters ratings")
_TOTALS = _set("total totals subtotal sum summe gesamt mean average count percent")
_COUNTS = _set("count counts n freq frequency weight weights number cases subjects patients anzahl")
_GROUPS = _set(
    "criterion criteria site centre center hospital clinic batch group arm cohort category split "
    "fold version code topic domain dataset source type condition dimension aspect metric"
)
_OCCASIONS = _set("round occasion replicate rep repeat session visit wave run phase time timepoint")
_REMARKS = _set(
    "note notes comment comments remark remarks reason reasons reasoning rationale explanation "
    "justification confidence conf sure certainty timestamp date duration seconds latency flag "
    "flagged age sex gender difficulty url bemerkung kommentar"
)
_WHOLE_OTHERS = _set(
    "text title description status done checked reviewed complete completed valid male female "
    "smoker smoking treated treatment died year month side duplicate finished consent"
)
_QUESTIONS = _SUBJECTS | _set("q answer pt")
# Words of a truth or summary that people and models have in their names too.
_ALSO_NAMES = _set(
    "gold golden gt reference final joint resolution sum mean match same equal count"
)
_TRAITS = _set("age sex gender flag flagged confidence conf sure certainty difficulty")
_ALSO_VERSIONS = _set("q prompt sample scan exam")  # as in qwen-7b-q4
_CROWD_ID = re.compile("(?=.*[0-9])[A-Z0-9]{10,}")
_PLAIN = _TRUTHS | _SUMMARIES | _RATINGS | _RATERS | _SUBJECTS | _TALLIED
_PLAIN |= _set("standard ground true is all of the human panel read dx status labels include")
_CHECKS = _set("correct incorrect wrong error complete diff both either any")
_VARIANTS = _OCCASIONS | _set(
    "pre post first second test retest before after am pm junior senior novice "
    "nano mini small medium large pro flash base chat instruct zero few zeroshot fewshot cot"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The name's words and numbers, in lower case and without accents."""
    bare = "".join(c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", bare)
    found: list[str] = []
    for word in re.findall(r"[^\W\d_]+|\d+", spaced.casefold()):
        start = word.removesuffix("id")
        found += [start, "id"] if start != word and start in _JOINED_TO_ID else [word]
    return tuple(found)


def role(name: str) -> Role | None:
    """The part that a column of this name plays. None for a name that may be a rater's.

    >>> [role(name) for name in ("PatientID", "Gold standard", "Dr. Gold")]
    [<Role.SUBJECT: 1>, <Role.TRUTH: 6>, None]
    """
    said = words(name)
    if not said or said[0] == "unnamed":
        return Role.SERIAL
    titled = said[0] in _TITLES and not _REMARKS.intersection(said)
    if titled or "@" in name or _CROWD_ID.fullmatch(name):
        return None
    core = said[:-1] if len(said) > 1 and said[-1] in _ID_ENDINGS else said
    whole = core[0] if len(core) == 1 else ""
    numbered = any(word.isdigit() for word in said)
    tests = (
        (Role.SUBJECT, whole in _SUBJECTS),
        (Role.RATER, whole in _RATERS or (len(said) == 2 and said[1] == "by")),
        (Role.GROUP, whole in _GROUPS or whole in _OCCASIONS),
        (Role.SERIAL, whole in _SERIALS),
        (Role.ID, whole in _IDS or said[-1] in ("id", "uuid")),
        (Role.COUNT, said[-1] in _COUNTS and _COUNTS.issuperset(set(said) - {"of", "pattern"})),
        (Role.OTHER, bool(_REMARKS.intersection(said)) or whole in _WHOLE_OTHERS),
        (Role.OTHER, not numbered and len(said) > 1 and said[-1] in ("time", "at")),
        (Role.TRUTH, bool(_TRUTHS.intersection(said)) or whole in _WHOLE_TRUTHS),
        (Role.TRUTH, len(said) == 2 and "true" in said),
        (Role.SUMMARY, bool(_SUMMARIES.intersection(said)) or "%" in name),
        (Role.SUMMARY, any(map(_COMPARISON.match, said))),
        (Role.SUMMARY, said[0] in ("n", "num") and said[-1] in _TALLIED),
        (Role.RATING, whole in _RATINGS),
    )
    return next((found for found, applies in tests if applies), None)


def in_doubt(name: str, raters: Sequence[str]) -> bool:
    """Whether a name that has a role could still be one more among these raters.

    >>> [in_doubt(name, ["JB", "MK"]) for name in ("GT", "Sarah Gold", "gold_label")]
    [True, True, False]
    """
    said, kind = words(name), role(name)
    if re.fullmatch("[A-Z]{2}", name):
        return 2 * sum(len(own) <= 3 and own.isupper() for own in raters) > len(raters)
    if kind is Role.OTHER:
        trait = said[0] in ("is", "has") or (_TRAITS.intersection(said) and not like_a_rater(name))
        return len(said) > 1 and not trait
    if kind not in (Role.TRUTH, Role.SUMMARY):
        return kind is Role.SUBJECT
    if said[0] in _SURE_TRUTHS or role(" ".join(w for w in said if w not in _ALSO_NAMES)) is kind:
        return False
    own = [word for word in said if word not in _PLAIN and not word.isdigit()]
    return any(not raters or any(word not in words(other) for other in raters) for word in own)


def surely_a_truth(name: str) -> bool:
    """True of gold and true_label. Not of is_gold or adjudicated, which may be flags."""
    said = words(name)
    return bool((_SURE_TRUTHS | {"true"}).intersection(said)) and said[0] not in ("is", "has", "in")


def like_a_check(name: str) -> bool:
    """Whether the name ends like a check or a REDCap box: Ann correct, diabetes___1."""
    return bool(_CHECKS.intersection(words(name)[-1:]) or re.search("___[0-9]+$", name))


def mentions(name: str, other: str) -> bool:
    """Whether the other name is a part of this one, word for word."""
    return other != name and f" {' '.join(words(other))} " in f" {' '.join(words(name))} "


def is_variant(part: tuple[str, ...]) -> bool:
    """Whether this part of a name tells an occasion or a version: retest, t2, mini."""
    return any(word in _VARIANTS or word.isdigit() for word in part) or len("".join(part)) < 2


def are_variants(parts: set[tuple[str, ...]], others: set[tuple[str, ...]]) -> bool:
    """Whether these parts of names tell apart occasions, versions or kinds of rater.

    So do t1 and t2, mini and large, and nurse and doctor where the `others` are A and B.
    """
    rest = [" ".join(part) for part in others]
    if all(map(_RATER_HINTS.intersection, parts)) and not any(map(like_a_subject, rest)):
        return all(map(like_a_rater, rest))
    lettered = [{word for word in part if not word.isdigit()} for part in parts]
    shared = set.intersection(*lettered)
    if shared & (_RATERS | _QUESTIONS | {"r"}) - {"prompt"}:
        return False
    return shared in lettered or any((own - shared) & _VARIANTS for own in lettered)


def says_who(name: str) -> bool:
    """Whether the name is all words for a rater: judge_model, llm_judge_name."""
    said = set(words(name)) - _ID_ENDINGS
    return len(said) > 1 and said <= _RATERS


def like_a_rater(name: str) -> bool:
    """Whether the name is one that people give a rater: Reader 2, Dr. Lee, R3, B."""
    said = words(name)
    return bool(_RATER_HINTS.intersection(said)) or all(w.isdigit() or len(w) == 1 for w in said)


def series(name: str) -> str | None:
    """What Reader A shares with Reader B, or fx_r1 with fx_r2. None for a name of another form."""
    said = words(name)
    for i, (word, mark) in enumerate(pairwise(said)):
        if (word in _RATERS or word == "r") and (mark.isdigit() or len(mark) == 1):
            return " ".join(said[: i + 1] + said[i + 2 :])
    return None


def plain_series(name: str) -> str | None:
    """The series of a name that says nothing else: Reader A, but not Reader A findings."""
    return series(name) if len(words(name)) == 2 else None


def stem(name: str) -> tuple[str, ...]:
    """The name's words without its numbers."""
    return tuple(word for word in words(name) if not word.isdigit())


def like_a_subject(name: str) -> bool:
    """Whether the name is one that people give a subject: Case 12, Q3_1, P001, Is film 4 torn?"""
    said = words(name)
    if "?" not in name and len(said) < 6 and (series(name) or _RATER_HINTS.intersection(said)):
        return False
    if len(said) == 2 and said[0] in ("p", "s"):
        return said[1].isdigit() and len(said[1]) > 1
    nouns = _QUESTIONS - _ALSO_VERSIONS | _QUESTIONS.intersection(stem(name)[:1])
    return any(word in nouns and mark.isdigit() for word, mark in pairwise(said))


def like_a_total(text: str) -> bool:
    said = words(text)
    return len(said) <= 4 and (bool(_TOTALS.intersection(said)) or text.startswith("%"))
