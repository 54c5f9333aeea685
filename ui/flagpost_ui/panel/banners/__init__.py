"""The notices and offers between the transcript and the composer."""
