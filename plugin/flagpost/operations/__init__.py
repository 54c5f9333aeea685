"""The verbs: one function for each request, marked `@operation`.

Importing a module registers its operations, so each one is listed here.
"""

# ruff: noqa: F401
from flagpost.operations.history import cleanup, conversations, export, log, snapshots, verify
from flagpost.operations.machine import configure, projects, sweep
from flagpost.operations.project import coverage, dock, prepare, recover, setup, status
from flagpost.operations.restore import go_back, pick_side, undo, undo_turn
from flagpost.operations.review import (
    blame,
    change_list,
    check,
    compare,
    decode_asset,
    diff,
    drift,
    extract,
    summarize,
    versions,
)
from flagpost.operations.trials import bisect, consent, load, pictures, play
from flagpost.operations.turns import assistants, checkpoint, outside_turn, own_save, send
