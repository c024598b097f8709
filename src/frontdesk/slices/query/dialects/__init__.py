"""How each database spells the same meaning."""
