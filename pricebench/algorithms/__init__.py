"""Pricing algorithms, one to a file, behind the protocol in `protocol.py`."""
