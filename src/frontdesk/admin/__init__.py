"""What is set and recorded for a team: switches, usage, the audit log and plugin tokens."""
