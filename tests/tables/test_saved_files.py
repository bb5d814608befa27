"""Files as people save them give the clean file's fit, or an error with the row and the cause."""

import pandas as pd
import pytest

import pricebench
from pricebench import InputError
from pricebench.tables.table import parse_table, read_table
from tests.sales import WEEKLY, assert_same_fit, save, weekly_sales

SALES = weekly_sales(30).replace({"bock": "böck"})
CLEAN = SALES.to_csv(index=False)
GERMAN = SALES.to_csv(index=False, sep=";", decimal=",")
DATES = pd.Timestamp("2023-12-25") + pd.to_timedelta(7 * SALES["week"], "D")


def with_text(column, style, **options):
    return SALES.assign(**{column: SALES[column].map(style)}).to_csv(index=False, **options)


def with_cell(column, text, row=3):
    frame = SALES.astype(str)
    frame.loc[row - 2, column] = text
    return frame


SAME = {
    "semicolons": SALES.to_csv(index=False, sep=";"),
    "tabs": SALES.to_csv(index=False, sep="\t"),
    "decimal commas": GERMAN,
    "quoted decimal commas": SALES.to_csv(index=False, decimal=","),
    "all quoted": SALES.to_csv(index=False, quoting=1),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": SALES.to_csv(index=False, sep="\t").encode("utf-16"),
    "euro signs": with_text("price", lambda x: f"{x} €".replace(".", ","), sep=";"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "dollar signs": with_text("price", "${:.2f}".format),
    "thousands": with_text("units", "{:,}".format),
    "thousands points": with_text(
        "units", lambda x: f"{x:,}".replace(",", "."), sep=";", decimal=","
    ),
    "yes and no": with_text("advert", ["No", "Yes"].__getitem__),
    "capitals": CLEAN.upper(),
    "one label in capitals": with_cell("brand", " BÖCK"),
    "spaces": CLEAN.replace(",", ", "),
    "apostrophes": CLEAN.replace("ale", "ale's 'best'"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n", 5) + "\n\n",
    "title": "Sales, by week\n\n" + GERMAN,
    "padded title": "Weekly sales,,,,\nExported by,till 3,,,\n,,,,\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "index column": SALES.to_csv(),
    "shuffled": SALES.sample(frac=1, random_state=0),
    "ISO dates": SALES.assign(week=DATES),
    "day first": SALES.assign(week=DATES.dt.strftime("%d.%m.%Y")),
    "month first": SALES.assign(week=DATES.dt.strftime("%m/%d/%y")),
    "named weeks": with_text("week", "Week {}".format),
    "year and week": with_text("week", "2024.{}".format),
    "missing weeks": SALES.assign(week=SALES["week"] ** 2),
    "Parquet": SALES.assign(week=DATES).to_parquet(),
    "wide": SALES.pivot(index="week", columns="brand")
    .pipe(lambda frame: frame.set_axis(map(".".join, frame.columns), axis=1))
    .reset_index(),
}

REFUSED = {
    "row 3, column 'price': '#DIV/0!' is not a number": with_cell("price", "#DIV/0!"),
    "row 3, column 'price': the empty cell": with_cell("price", ""),
    "row 3, column 'price': '2,5' has another decimal mark": with_cell("price", "2,5"),
    "row 3, column 'price': '-1' is a negative price": with_cell("price", "-1"),
    "row 3, column 'units': '-4' is negative": with_cell("units", "-4"),
    "row 3, column 'units': 'n/a'": with_cell("units", "n/a"),
    "row 3, column 'brand': 'Total' looks like a sum": with_cell("brand", "Total"),
    "row 3: repeats the product and period of row 2": with_cell("brand", "ale"),
    "row 5, column 'price': 'x'": "Title\n\n" + with_cell("price", "x").to_csv(index=False),
    "row 2, column 'week': '1 Jan' is not written like": SALES.assign(
        week=["1 Jan", *DATES[1:].astype(str)]
    ),
    "another currency": with_text("price", lambda x: f"${x}" if x < 5 else f"€{x}"),
    "could hold decimals or thousands": with_text("price", "{:.3f}".format, sep=";"),
    "row 92: 'Total' under 'week'": CLEAN + "Total,,300,20,90000\n",
    "row 92: has 1 cells": CLEAN + "Source: the till\n",
    "Add a header row": "1,2,3\n4,5,6\n",
    "no column 'units'. Did you mean 'unit'": CLEAN.replace("units", "unit"),
    "two columns are named 'price'": CLEAN.replace("advert", "price"),
    "is empty": "",
    "has no rows": CLEAN.splitlines()[0] + "\n",
    "row 3: not UTF-8 text": CLEAN.encode("cp1252"),
    "damaged Parquet": SALES.to_parquet()[:-20],
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return pricebench.fit(save(CLEAN, tmp_path_factory.mktemp("clean")), **WEEKLY)


@pytest.mark.parametrize("name", SAME)
def test_the_same_fit(name, clean, tmp_path):
    options = WEEKLY | ({"product": None} if name == "wide" else {})
    fit = pricebench.fit(save(SAME[name], tmp_path), **options)
    assert_same_fit(fit, clean)
    assert fit["product"][1].lower() == "böck"


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_cause(message, tmp_path):
    with pytest.raises(InputError, match=rf"sales\.csv.*{message}"):
        pricebench.fit(save(REFUSED[message], tmp_path), **WEEKLY)


@pytest.mark.parametrize(
    "text", ["Sales\nprice;bought\n1,5;1\n", "price\tbought\n1,5\t1", "price\n1.5"]
)
def test_a_file_of_one_row(text):
    assert parse_table(text.encode(), "").numbers("price").tolist() == [1.5]


def test_limits_are_refused(tmp_path):
    with pytest.raises(InputError, match="5,001 columns; the limit is 5,000"):
        parse_table(b"a," * 5000 + b"a\n", "")
    with pytest.raises(InputError, match="never closed"):
        parse_table(CLEAN.encode() * 3 + b'1,"' + b"a" * 2**23, "")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="larger than 1024 MiB"):
        read_table(tmp_path / "huge.csv")
    sparse = "week,brand,price,advert,units\n" + "".join(
        f"{x},{x % 200},1,0,1\n" for x in range(250_001)
    )
    with pytest.raises(InputError, match="products times periods is above 50,000,000"):
        pricebench.fit(save(sparse, tmp_path), **WEEKLY)
    many = weekly_sales(67).assign(brand=range(201))
    with pytest.raises(InputError, match="201 products; the limit is 200"):
        pricebench.fit(save(many, tmp_path), **WEEKLY)
