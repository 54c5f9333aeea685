"""Planning, confirming, applying and recording a restore.

A target (`targets`) looks at the project as it is and returns a `proposal`. The `runner` takes any
proposal through consent, the journal and the editors. `records` then writes it in the conversation.
"""
