"""What operations share: the open project, its locks, the writer, the journal, the editors."""
