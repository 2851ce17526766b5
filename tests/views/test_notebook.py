"""Figures in a notebook, tried in IPython's own shell with its inline backend."""

import subprocess
import sys

CELLS = """
import sys
from IPython.core.interactiveshell import InteractiveShell

InteractiveShell.enable_gui = lambda self, gui=None: None
shell = InteractiveShell.instance()
shell.kernel = None
shell.display_formatter.active_types = shell.display_formatter.format_types
shown, formatted = [], shell.display_formatter.format
shell.display_formatter.format = lambda *a, **k: shown.append(formatted(*a, **k)[0]) or ({}, {})
shell.run_cell('''%matplotlib inline
import matplotlib.pyplot as plt, grasscard as gc
card = gc.grass_report(gc.Ratings.from_table([[40, 5], [3, 12]]))''')
for cell in (
    "card.plot('accuracy', ax=plt.subplots()[1])",
    "figure = card.plot('accuracy', ax=plt.subplots()[1])",
    "card.plot('accuracy')",
    "card.plot('accuracy').show()",
):
    shown.clear()
    shell.run_cell(cell).raise_error()
    print(sum("image/png" in output for output in shown), file=sys.__stderr__)
"""


def test_each_way_of_plotting_shows_the_figure_once(tmp_path):
    start = f"import os; os.environ['IPYTHONDIR'] = {str(tmp_path)!r}"
    done = subprocess.run([sys.executable, "-c", start + CELLS], capture_output=True, text=True)
    assert done.stderr.split() == ["1"] * 4
