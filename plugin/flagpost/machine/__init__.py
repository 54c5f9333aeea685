"""What Flagpost keeps for the whole machine: its folders, preferences, projects and log.

This file imports nothing, so that a prompt hook starts quickly.
"""
