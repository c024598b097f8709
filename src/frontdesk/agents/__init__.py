"""Agent sessions: operator chat, app chat, and the driver that both run on."""
