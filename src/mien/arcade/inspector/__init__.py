"""The inspector on F1, which shows and edits a running world."""
