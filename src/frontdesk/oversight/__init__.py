"""What an admin does across all surfaces: reviewing answers, and erasing."""
