"""Qualtrics puts the questions' wording, and then their import ids, under the header."""

import numpy as np

from grasscard.io.options import Options
from grasscard.io.tables.table import Source, Table

RESPONSE = "ResponseId"


def is_export(table: Source) -> bool:
    return RESPONSE in table.names


def prepared(table: Table, options: Options, alone: bool) -> tuple[Table, Options]:
    if len(table) < 2:
        return table, options
    ids = table.columns[table.names.index(RESPONSE)]
    extra = 2 if "ImportId" in ids[1] else int(ids[0] == "Response ID")
    return table.without(np.arange(len(table)) < extra), options
