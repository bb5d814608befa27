"""`pricebench list`."""

from pricebench.cli.console import output


def command() -> None:
    """List the shipped experiments and the algorithms."""
    from rich.table import Table

    from pricebench.algorithms.settings import AnyAlgorithm
    from pricebench.experiment.catalog import shipped, summary
    from pricebench.settings import members, type_name

    experiments = {name: summary(path) for name, path in shipped().items()}
    algorithms = {
        type_name(section).replace("other", "module:Class"): str(section.__doc__).partition("\n")[0]
        for section in members(AnyAlgorithm)
    }
    for title, rows in (("Experiments", experiments), ("Algorithms", algorithms)):
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        table.add_column(min_width=20, no_wrap=True)
        for row in rows.items():
            table.add_row(*row)
        output.print(title, style="bold")
        output.print(table)
