"""Sounds, meshes and pictures that need a decoder before the review can show them.

A decoder runs only in the child process of `child.py`, and imports its libraries there, so that
no other process pays for them or can be crashed by them.
"""
