"""Two simulated reader studies of 200 films, 30% of them truly yes.

In `aligned`, five readers are each right 88% of the time. In `divergent`, the fourth has a
specificity of 0.62 instead.
"""

from pathlib import Path

EXAMPLES = {name: Path(__file__).with_name(f"{name}.csv") for name in ("aligned", "divergent")}
