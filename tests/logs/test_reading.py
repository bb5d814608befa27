"""What a table's rows mean as sales."""

import pytest

from pricebench import InputError
from pricebench.logs.reading import read_log
from pricebench.logs.settings import LogSettings
from pricebench.tables.table import parse_table

LONG = {"product": "item", "period": "t"}


def read(text, **columns):
    return read_log(parse_table(text.replace(" ", "\n").encode(), "log"), LogSettings(**columns))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("price.a,price.b,choice 1,2,b 3,0,none", {}),
        ("Price_A,Price_B,Choice 1,2,b 3,0,0", {}),
        ("price.a,price.b,y.a,y.b 1,2,0,1 3,0,0,0", {"choice": "y"}),
        ("t,item,price,y 1,a,1,no 1,b,2,yes 2,a,3,no 2,b,0,no", LONG | {"choice": "y"}),
        ("t,item,price,y 2,b,0,none 1,a,1,b 2,a,3,none 1,b,2,b", LONG | {"choice": "y"}),
        (
            "t,item,price,y 1,a,1,0 1,b,2,1 1,none,,0 2,a,3,0 2,b,0,0 2,none,,1",
            LONG | {"choice": "y"},
        ),
        (
            "t,item,price,q 1,a,1,0 1,b,2,1 1,none,,0 2,a,3,0 2,b,0,0 2,none,,1",
            LONG | {"quantity": "q"},
        ),
    ],
)
def test_every_layout_gives_one_log(text, columns):
    log = read(text, **columns)
    assert log.prices.tolist() == [[1, 3], [2, 0]]
    assert log.sold.tolist() == [[0, 0], [1, 0]]
    assert log.unsold.tolist() == [0, 1]
    assert log.on_sale.all()


@pytest.mark.parametrize(
    ("periods", "order"),
    [
        ("10 9 11", [1, 0, 2]),
        ("13/01/2024 02/02/2024 01/01/2024", [1, 2, 0]),
        ("01/13/2024 02/02/2024 01/01/2024", [1, 2, 0]),
        ("2024/02/01 2024/01/02 2024/03/01", [1, 0, 2]),
        ("2024-02 2023-12 2024-01", [2, 0, 1]),
        ("03/01/2024 01/02/2024 02/01/2024", None),  # day first and month first disagree
        ("spring summer autumn", None),
    ],
)
def test_periods_are_put_in_order_only_where_it_is_certain(periods, order):
    log = read(
        " ".join(["t,price,y", *(f"{x},1,1" for x in periods.split())]), period="t", choice="y"
    )
    assert log.is_dated == bool(order)
    assert log.periods.tolist() == (order or [0, 1, 2])


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("price.a,price.b,choice 1,2,c", {}, "row 2, column 'choice': 'c' is no product"),
        ("price.a,price.b,choice 1,,b", {}, "row 2, column 'price.b': the empty cell"),
        ("price.a,price.b,choice" + " 1,2,a" * 99 + " 1,2,", {}, "row 101: nothing is chosen"),
        ("price,y 1,2", {"choice": "y"}, "row 2, column 'y': '2' is not 1 or 0"),
        ("t,item,price,y 1,a,1,1 1,b,2,1", LONG | {"choice": "y"}, "row 3.*a second purchase"),
        ("item,price,y a,1,1", {"product": "item", "choice": "y"}, "needs --period"),
        ("price,y 1,1", {}, "say what was sold"),
        (
            "t,item,price,y,age 1,a,1,1,30 1,b,2,0,31",
            LONG | {"choice": "y", "context": "age"},
            "row 3, column 'age': '31' differs",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals_name_the_row(text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, **columns)


def test_a_missing_price_is_said_to_mean_not_on_sale():
    log = read("price.a,price.b,choice 1,2,a 1,,a", choice="choice")
    assert log.on_sale.tolist() == [[True, True], [True, False]]
    assert log.assumptions == ["A product with no row or no price was not on sale (row 3)."]


def test_an_appended_file_may_bring_its_header():
    assert len(read("price,choice 1,1 price,choice 2,0")) == 2


def test_products_are_never_merged_for_want_of_a_flag():
    with pytest.raises(InputError, match=r"'brand' may tell products apart.*--product"):
        read("brand,price,quantity a,1,5 b,2,6 a,3,4")
    log = read("week,shop,price,quantity 1,a,1,5 2,a,2,6 3,a,3,4")
    assert "Columns left out, as if demand ignored them: 'week', 'shop'." in log.assumptions


def test_a_price_typed_in_cents_is_refused_by_row():
    rows = " ".join(f"{1 + week / 20},1" for week in range(20))
    with pytest.raises(InputError, match=r"row 22, column 'price': '150' sold"):
        read(f"price,choice {rows} 150,1")
    assert len(read(f"price,choice {rows} 150,0")) == 21  # a bold test that sold nothing
    assert len(read(f"price,choice {rows} {rows.replace(',', 'e2,')}")) == 40
