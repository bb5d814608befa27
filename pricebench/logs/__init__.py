"""Sales logs: a user's table, long or wide, as offers and what they sold."""
