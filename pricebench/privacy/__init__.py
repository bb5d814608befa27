"""Private quotes from a menu, and private counts of what they sold."""
