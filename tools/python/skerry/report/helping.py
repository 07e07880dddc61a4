"""Ranks beyond the demes, which share the scoring of the rank that they help."""

import numpy as np

from ..reader.islands import Islands
from ..words import counted, percent
from .budget import Budget
from .finding import Finding


def idle_helpers(islands: Islands, budget: Budget) -> Finding:
    """While a rank waits or saves, its helpers' time is lost to that, and is not counted here."""
    helpers = np.arange(islands.holders, islands.ranks)
    held_up = (budget.of("wait") + budget.of("save"))[helpers % islands.holders]
    idle = np.maximum(budget.wall - budget.work[helpers] - held_up, 0)
    share = float(idle.sum()) / islands.ranks / budget.wall
    busy = float(budget.work[helpers].mean()) / budget.wall
    return Finding(
        "helpers left idle",
        share,
        f"The {counted(len(helpers), 'rank')} with no deme worked for {percent(busy)} of the time. "
        f"Waiting to be given work, or handing it back, took {percent(share)} of all ranks' time: "
        "helpers share only scoring and improving.",
        "Use as many demes as ranks"
        + ("; or a larger islands.size, so that each share is more work." if busy else "."),
    )
