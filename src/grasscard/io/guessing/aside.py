"""What was left aside although it might have mattered: why, and whether it hides two studies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from grasscard.core.arrays import Ints
from grasscard.core.results import Note
from grasscard.core.tally import BLANK
from grasscard.data.ratings import Why
from grasscard.io import rules
from grasscard.io.encoding.labels import Labels, is_blank, key
from grasscard.io.encoding.roster import Roster, spellings
from grasscard.io.guessing.names import role
from grasscard.io.options import Options
from grasscard.io.rules import Role
from grasscard.io.tables.column import Column
from grasscard.io.tables.table import Schema, Source, Table

Sample = tuple[Table, Schema]
_BY_NAME: dict[Role | None, Why] = {
    Role.TRUTH: "truth",
    Role.RATING: "truth",
    Role.SUMMARY: "summary",
}


def samples(parts: Sequence[tuple[Source, Schema]]) -> list[Sample]:
    """A bounded number of each part's rows. None are needed if every column is in use."""
    if not any(_unused(*part) for part in parts):
        return []
    return [(_sample(table, schema, len(parts) == 1), schema) for table, schema in parts]


def _sample(table: Source, schema: Schema, alone: bool) -> Table:
    """Whole subjects at random where that is cheap, as rows often come sorted by criterion."""
    if not alone:
        return table.head(rules.SAMPLED_ROWS)
    return table.sample(rules.SAMPLED_ROWS, schema.subject if schema.layout == "long" else ())


def _unused(table: Source, schema: Schema) -> list[int]:
    return sorted(set(range(len(table.names))).difference(schema.used))


def reasons(
    parts: Sequence[Sample], labels: Labels, roster: Roster, options: Options
) -> dict[str, Why]:
    """Why each thing that could have been a rater, the ratings or the subjects is not."""
    found: dict[str, Why] = {}
    for table, schema in parts:
        for j in _unused(table, schema):
            if why := _why(table, j, schema, labels, options):
                found.setdefault(table.names[j] or f"column {j + 1}", why)
    return found | {name: _BY_NAME.get(role(name), "not_chosen") for name in roster.aside}


def _why(table: Table, column: int, schema: Schema, labels: Labels, options: Options) -> Why | None:
    cells, kind = table.columns[column], role(table.names[column])
    profile, rated = cells.profile, _holds_ratings(cells, labels)
    if not rated and (profile.unique or not 1 < profile.distinct <= rules.SCALE_LABELS):
        ids = kind in (Role.SUBJECT, Role.ID) and profile.distinct > 1
        return "other_ids" if ids and schema.layout != "transposed" else None
    if kind in _BY_NAME and not (kind is Role.RATING and schema.layout == "long"):
        return _BY_NAME[kind]
    if kind not in (None, Role.RATER, Role.RATING):
        return "description" if rated or schema.layout == "long" else None
    if schema.layout == "long":
        return "other_raters" if kind is Role.RATER and not rated else "other_ratings"
    return "not_chosen" if rated and options.columns is not None else "other_labels"


def _holds_ratings(cells: Column, labels: Labels) -> bool:
    counts = {text: n for text, n in cells.profile.common.items() if not is_blank(text)}
    hits = sum(n for text, n in counts.items() if labels.meaning.get(key(text), BLANK) != BLANK)
    return hits > rules.MOSTLY * sum(counts.values())


def pooled(
    parts: Sequence[Sample], labels: Labels, roster: Roster, options: Options
) -> Iterator[Note]:
    """A note on the first column of a few values that clearly splits the agreement."""
    if not parts or any(s.groups or s.layout not in ("wide", "long") for _, s in parts):
        return
    if len(parts) > 1 and any(len(schema.ratings) > 1 for _, schema in parts):
        return
    shared = reduce(set.intersection, ({t.names[j] for j in _unused(t, s)} for t, s in parts))
    shared -= set(options._of)  # other questions
    for name in filter(shared.__contains__, filter(None, parts[0][0].names)):
        if role(name) not in (Role.GROUP, Role.SUBJECT, Role.ID, Role.OTHER, None):
            continue  # a summary follows the disputes, and is no reason for them
        cells = Column.stacked([t.columns[t.names.index(name)] for t, _ in parts])
        if not 1 < len(cells.values) <= rules.FEW_VALUES:
            continue
        if role(name) is not Role.GROUP and _holds_ratings(cells, labels):
            continue
        best = spellings(cells.values)
        groups = cells.renamed(best[text.casefold()] for text in cells.values)
        group, votes = _votes(parts, groups, labels, roster)
        if role(name) is Role.OTHER and _like_remarks(parts, groups, group, votes):
            continue
        if ends := _ends(groups, group, votes):
            sampled = any(t.rows is not None or len(t) == rules.SAMPLED_ROWS for t, _ in parts)
            yield Note("pooled_groups", {"column": name, "agreement": ends, "sampled": sampled})
            return


def _votes(
    parts: Sequence[Sample], groups: Column, labels: Labels, roster: Roster
) -> tuple[Ints, Ints]:
    """For each subject in each group: the group, and the number of ratings in each category."""
    table, schema = parts[0]
    subject: Ints = np.arange(len(groups))
    counted = np.ones(len(groups), np.bool_)
    if schema.layout == "long" or len(parts) > 1:
        subject = Column.stacked([t.key(s.subject) for t, s in parts]).beside(groups).codes
    if len(parts) == 1 and schema.who is not None:
        counted = table.columns[schema.who].mapped(roster.numbers(table.values(schema.who))[0]) >= 0
    votes = np.zeros((subject.max() + 1, len(labels.scale)), np.int64)
    for place in range(len(schema.ratings)):
        cells = Column.stacked([t.columns[s.ratings[place]] for t, s in parts])
        said = cells.mapped(list(map(labels.code, cells.values)))
        rows = counted & (said >= 0)
        np.add.at(votes, (subject[rows], said[rows]), 1)
    group = np.zeros(len(votes), np.int64)
    group[subject] = groups.codes
    return group, votes


def _like_remarks(parts: Sequence[Sample], groups: Column, group: Ints, votes: Ints) -> bool:
    """Whether a column has blanks, differs within a subject, or has a value for disputes alone."""
    subjects = len(groups)
    if parts[0][1].layout == "long" or len(parts) > 1:
        subjects = len(Column.stacked([t.key(s.subject) for t, s in parts]).values)
    unanimous = votes.max(axis=1) == votes.sum(axis=1)
    return groups.empty >= 0 or len(group) > subjects or set(group[unanimous]) != set(group)


def _ends(groups: Column, group: Ints, votes: Ints) -> dict[str, float]:
    """The groups of highest and lowest agreement between two ratings, if they clearly differ."""
    size = votes.sum(axis=1)
    usable = (size > 1) & (group != groups.empty)
    group, votes, size = group[usable], votes[usable], size[usable]
    agreement = (votes * (votes - 1)).sum(axis=1) / (size * (size - 1))
    subjects = Counter(group.tolist())
    means = {g: agreement[group == g].mean() for g, n in subjects.items() if n >= rules.SPLIT_SIZE}
    if len(means) < 2:
        return {}
    low, *_, high = sorted(means, key=lambda g: (means[g], groups.values[g]))
    error = agreement.std() * (1 / subjects[low] + 1 / subjects[high]) ** 0.5
    if means[high] - means[low] < max(rules.SPLIT_GAP, rules.SPLIT_ERRORS * error):
        return {}
    return {groups.values[g]: float(means[g]) for g in (high, low)}
