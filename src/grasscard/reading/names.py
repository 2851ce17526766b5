"""What a column's name says about its content."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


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
    "segment excerpt exam fall proband sujet sujeto paciente caso"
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
_TRUTHS = _set(
    "gold golden goldstandard truth groundtruth gt consensus majority adjudicated adjudication "
    "reference final resolved reconciled actual expected"
)
_WHOLE_TRUTHS = _set("target ref standard correct pathology histology biopsy disease overall")
_SUMMARIES = _set(
    "total totals sum mean average avg percent pct proportion votes agree agreed agreement "
    "disagree disagreement conflict discordant discrepancy concordant unanimous match count"
)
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
    "justification confidence conf certainty timestamp date duration seconds latency flag flagged "
    "age sex gender difficulty url bemerkung kommentar"
)
_WHOLE_OTHERS = _set(
    "text title description status done checked reviewed complete completed valid male female "
    "smoker smoking treated treatment died year month side duplicate"
)
_QUESTIONS = _SUBJECTS | _set("q answer pt")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The name's words and numbers, in lower case and without accents."""
    bare = "".join(c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", bare)
    found: list[str] = []
    for word in re.findall(r"[^\W\d_]+|\d+", spaced.casefold()):
        stem = word.removesuffix("id")
        found += [stem, "id"] if stem != word and stem in _JOINED_TO_ID else [word]
    return tuple(found)


def role(name: str) -> Role | None:
    """The part that a column of this name plays. None for a name that may be a rater's.

    >>> [role(name) for name in ("PatientID", "Gold standard", "Dr. Gold")]
    [<Role.SUBJECT: 1>, <Role.TRUTH: 6>, None]
    """
    said = words(name)
    if not said or said[0] == "unnamed":
        return Role.SERIAL
    if said[0] in _TITLES and not _REMARKS.intersection(said):
        return None
    stem = said[:-1] if len(said) > 1 and said[-1] in _ID_ENDINGS else said
    whole = stem[0] if len(stem) == 1 else ""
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
        (Role.SUMMARY, said[0] in ("n", "num") and said[-1] in _TALLIED),
        (Role.RATING, whole in _RATINGS),
    )
    return next((found for found, applies in tests if applies), None)


def like_a_rater(name: str) -> bool:
    """Whether the name is one that people give a rater: Reader 2, Dr. Lee, R3, B."""
    said = words(name)
    return bool(_RATER_HINTS.intersection(said)) or all(w.isdigit() or len(w) == 1 for w in said)


def series(name: str) -> str | None:
    """What Reader A shares with Reader B, or R1 with R2. None for a name of another form."""
    said = words(name)
    if len(said) != 2 or not (said[1].isdigit() or len(said[1]) == 1):
        return None
    return said[0] if said[0] in _RATERS or said[0] == "r" else None


def like_a_subject(name: str) -> bool:
    """Whether the name is one that people give a subject: Case 12, Q3, P001."""
    said = words(name)
    if len(said) != 2 or not said[1].isdigit():
        return False
    return said[0] in _QUESTIONS or (said[0] in ("p", "s") and len(said[1]) > 1)


def like_a_total(text: str) -> bool:
    said = words(text)
    return len(said) <= 4 and (bool(_TOTALS.intersection(said)) or text.startswith("%"))
