"""Plain types and small functions that every layer uses.

This file imports nothing, so that a prompt hook starts quickly.
"""
