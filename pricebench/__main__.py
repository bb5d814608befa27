"""`python -m pricebench` is the `pricebench` command."""

from pricebench.cli.main import main

main()
