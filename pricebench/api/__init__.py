"""The Python API, one file per command. `pricebench` itself exports its functions."""
