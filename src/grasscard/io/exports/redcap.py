"""REDCap's export with labels, which heads a column with its question, however often it is asked.

Each instrument's columns end with one headed "Complete?".
"""

from collections import Counter, defaultdict
from dataclasses import replace

from grasscard.core.errors import InputError, Remedy
from grasscard.io.options import Options
from grasscard.io.tables.table import Source, Table
from grasscard.io.tables.text import quoted

_END = "Complete?"
_OWN_COLUMNS = (_END, "Survey Timestamp")


def is_export(table: Source) -> bool:
    return _END in table.names and len(set(table.names)) < len(table.names)


def prepared(table: Table, options: Options, alone: bool) -> tuple[Table, Options]:
    """Empty repeats of a column are dropped, and the others are numbered from the second."""
    filled = [table.profile(j).filled > 0 for j in range(len(table.names))]
    answered = {name for name, has in zip(table.names, filled, strict=True) if has}
    times: Counter[str] = Counter()
    names, columns, instrument = [], [], 0
    asked_in: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for name, cells, has in zip(table.names, table.columns, filled, strict=True):
        instrument += name == _END
        if not has and (name in answered or times[name]):
            continue
        times[name] += 1
        names.append(
            name if times[name] == 1 or name in _OWN_COLUMNS else f"{name} ({times[name]})"
        )
        columns.append(cells)
        if name not in _OWN_COLUMNS:
            asked_in[name][instrument] = names[-1]
    table = replace(table, names=names, columns=columns)
    if options.transpose:
        _check_one_sitting(table, options, [list(own.values()) for own in asked_in.values()])
    return table, options


def _check_one_sitting(table: Table, options: Options, twins: list[list[str]]) -> None:
    """Several questions asked again in another instrument may be a retest, and no new subjects."""
    patterns = table.split(options.columns or "*")
    swept = {table.names[j] for pattern in patterns for j in table.matching(pattern)}
    if len(again := [own for own in twins if len(swept.intersection(own)) > 1]) > 1:
        raise InputError(
            f"{quoted(again[0][0])}{table.inside} was answered in several instruments, and is "
            f"named {quoted(again[0][1])} in the second.",
            Remedy.among("Name the subjects' columns in full with {}.", "columns", table.names),
        )
