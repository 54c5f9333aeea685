"""Every request, its result, and the events in between. A request's docstring is its contract.

Wherever a request takes `conversation`, None means the project's latest and "new" starts one.
An ID may be a unique prefix.
"""

# ruff: noqa: F403, F405
from flagpost.api.bisect import *
from flagpost.api.blame import *
from flagpost.api.checks import *
from flagpost.api.conversations import *
from flagpost.api.events import *
from flagpost.api.history import *
from flagpost.api.machine import *
from flagpost.api.pictures import *
from flagpost.api.project import *
from flagpost.api.request import *
from flagpost.api.restore import *
from flagpost.api.review import *
from flagpost.api.trials import *
from flagpost.api.turns import *
from flagpost.api.versions import *

# Earlier names, which programs may have imported.
Item = ReviewItem
Kept = SnapshotInfo
KeptList = SnapshotList
MomentList = PointList
Moments = Points
Named = PointInfo
SetUp = SetupResult
Stale = Invalidated
