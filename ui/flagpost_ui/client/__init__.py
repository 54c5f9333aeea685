"""Requests to the project's service, made without blocking the UI thread."""
