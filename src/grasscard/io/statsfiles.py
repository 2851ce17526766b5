"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from grasscard.core.errors import InputError
from grasscard.io.cells import Column, text_of
from grasscard.io.table import Table

READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_stats_file(name: str, data: bytes, suffix: str, path: Path | None) -> Table:
    """A labelled value reads as its label. SAS labels come from a catalog beside the file."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"Reading {name} needs the stats-files extra. In your clone of grasscard, run: "
            "pip install '.[stats-files]'"
        ) from None
    try:
        cells, meta = getattr(pyreadstat, READERS[suffix])(io.BytesIO(data), output_format="dict")
        sets: dict[str, dict[Any, str]] = dict(meta.value_labels)
        if path and suffix == ".sas7bdat":
            catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
            if catalog := next(filter(Path.is_file, catalogs), None):
                sets = pyreadstat.read_sas7bcat(catalog, output_format="dict")[1].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{name} cannot be read: {error}") from None
    columns = []
    codes: dict[str, set[str]] = {}
    for variable, values in cells.items():
        own = sets.get(meta.variable_to_label.get(variable), {})
        labels = {text_of(code): text_of(label) for code, label in own.items()}
        column = Column.of(values)
        columns.append(column.renamed([labels.get(text, text) for text in column.values]))
        for code, label in labels.items():
            codes.setdefault(code, set()).add(label)
    lines = np.arange(len(columns[0]) if columns else 0) + 1
    return Table(list(map(text_of, cells)), columns, lines, codes=codes)
