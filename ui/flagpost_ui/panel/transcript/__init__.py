"""The conversation's rows, and the window of messages that they show."""
