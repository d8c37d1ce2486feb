"""Mail: its structure, what it shows, who wrote which lines, and who vouches for the sender."""
