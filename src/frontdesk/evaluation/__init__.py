"""`frontdesk eval`: asks a file of questions on the host's model, and judges the answers."""
