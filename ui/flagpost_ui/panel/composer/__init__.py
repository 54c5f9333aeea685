"""The message box, its attachments and the assistant picker."""
