"""The versions of one file, and the files that were deleted."""
