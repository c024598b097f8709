"""Names, shapes and rules that every other folder shares. Nothing here does I/O."""
