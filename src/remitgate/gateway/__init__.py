"""What agents can do, whichever protocol they speak, and the work that a server does in the background."""
