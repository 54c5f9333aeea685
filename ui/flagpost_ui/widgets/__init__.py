"""Widgets, colours and icons that know nothing of a project."""
