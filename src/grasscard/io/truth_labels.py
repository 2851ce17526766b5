"""What true labels mean. They follow the ratings only where they are plainly on their scale."""

from collections.abc import Mapping

from grasscard.core.errors import InputError, Remedy
from grasscard.core.tally import BLANK, NO, YES
from grasscard.io.cells import quoted
from grasscard.io.labels import STANDARD, STRAY, Labels, _with_counts, key


def settle_truth(counts: Mapping[str, int], rated: Labels) -> Labels:
    """Give every true label its meaning, or refuse."""
    truth = Labels(_meanings(counts, rated), counts)
    filled = {text: n for text, n in counts.items() if truth.code(text) != BLANK}
    choose = Remedy("Name each that means yes with {}.", "gold_positive", None, filled)
    if unclear := truth.texts(STRAY):
        raise InputError(
            f"It is not clear whether the gold label {quoted(unclear[0])} means yes or no. "
            f"The gold labels are {_with_counts(filled)}.",
            choose,
            Remedy("Name any that means unknown with {}.", "missing"),
        )
    return truth


def could_be_truth(counts: Mapping[str, int], rated: Labels) -> bool:
    return not Labels(_meanings(counts, rated), counts).texts(STRAY)


def _meanings(counts: Mapping[str, int], rated: Labels) -> dict[str, int]:
    blanks = {key(text) for text in counts if rated.code(text) == BLANK}
    words = set(map(key, counts)) - blanks
    if any(rated.meaning.get(w, STANDARD.get(w)) == NO for w in words - {"-", "none"}):
        blanks |= (words & {"-", "none"}) - rated.meaning.keys()
    words -= blanks
    scale = {word: value for word, value in rated.meaning.items() if value != BLANK}
    if yeses := set(map(key, rated.gold_positive)):
        found = _as_told(words, yeses, scale)
    else:
        found = _unasked(words, scale)
    return found | dict.fromkeys(blanks, BLANK)


def _as_told(words: set[str], yeses: set[str], scale: Mapping[str, int]) -> dict[str, int]:
    """The one label left means no. Of several, only those that cannot be slips or codes do."""
    left = words - yeses
    if not words & yeses:  # a mistyped option must not turn the true yes into a no
        left = {word for word in left if len(left) == 1 and STANDARD.get(word) == NO}
    elif len(left) > 1:
        left = {word for word in left if word in scale or STANDARD.get(word) == NO}
    return dict.fromkeys(left, NO) | dict.fromkeys(yeses, YES)


def _unasked(words: set[str], scale: Mapping[str, int]) -> dict[str, int]:
    own = {word: scale[word] for word in words & scale.keys()}
    usual = {word: STANDARD[word] for word in words & STANDARD.keys()}
    graded = len(scale) > 2 and any(map(str.isdigit, scale.keys() - STANDARD.keys()))
    if graded and words == {"0", "1"}:
        return {} if own == {"0": YES, "1": NO} else usual
    if graded and words in ({"1"}, {"1", "2"}):  # the lowest grades, or codes of their own
        return usual if own == usual and len(words) == 1 else {}
    if len(own) == len(words):
        one_sided = graded and len(own) > 1 and len(set(own.values())) == 1
        return {} if one_sided else own
    turned = {word for word, value in scale.items() if STANDARD.get(word, value) != value}
    if any(not (graded and word.isdigit()) for word in turned):
        return own
    if graded:
        return usual if len(usual) == len(words) else own
    if "+" not in words:
        usual.pop("-", None)
    if NO in own.values():  # a 0 beside the ratings' own no may mark a blank
        usual.pop("0", None)
    return usual | own
