"""What happened between snapshots: who changed each file, what moved, and what to keep."""
