"""What a collection of argument graphs shows: counts for each document and group, and the claims that recur.

Notebook 12 explains the definitions, and uses all of it.
"""

from argmine_tool.analysis.argument import Rules
from argmine_tool.analysis.counts import count, roles
from argmine_tool.analysis.groups import by_group, groups_of, with_intervals
from argmine_tool.analysis.recurring import holders, recurring_claims

__all__ = ["Rules", "by_group", "count", "groups_of", "holders", "recurring_claims", "roles", "with_intervals"]
