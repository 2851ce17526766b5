"""The exports of annotation and survey tools, one module a tool.

Each has `is_export(table)`, which goes by the columns' names, and
`prepared(table, options, alone)`, which gives an ordinary table and options that name its columns.
"""

from grasscard.io.exports import label_studio, mturk, prodigy, qualtrics, redcap

TOOLS = (qualtrics, redcap, label_studio, prodigy, mturk)
