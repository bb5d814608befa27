"""Offers, the rules that they obey, and the record of what they sold."""
