"""Whatever a data file holds, the outcome is a result or an `InputError`, which exits 2."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricebench import InputError
from pricebench.api.fit import fit_details
from pricebench.api.optimum import optimum
from pricebench.api.recommend import recommend_details
from pricebench.tables.table import parse_table
from tests.sales import VISITS, WEEKLY, as_long, choice_log, price_test, save, weekly_sales

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
quick = settings(
    max_examples=80,
    deadline=None,
    derandomize=True,
    database=None,
)

LOGS = [
    (weekly_sales(12), WEEKLY),
    (weekly_sales(12).assign(store=["a"] * 18 + ["b"] * 18), WEEKLY | {"context": "store"}),
    (choice_log(60), {}),
    (choice_log(60, has_outside=False), {"outside_share": 0.5}),
    (as_long(choice_log(60)), VISITS),
    (price_test(60), {"choice": "bought", "context": "region"}),
]
ODD_CELLS = [
    "",
    " ",
    "0",
    "1",
    "-1",
    "1e15",
    "1e-300",
    "1e999",
    "nan",
    "none",
    "1,5",
    '"',
    "$",
    "a",
]
cells = st.sampled_from(ODD_CELLS) | st.text(max_size=6) | st.floats().map(str)
extras = st.sampled_from(
    [
        {},
        {"pooled_slopes": True},
        {"common_slopes": True},
        {"zero_sales": "keep"},
        {"cost": "price"},
    ]
)


@st.composite
def damaged_logs(draw):
    frame, options = draw(st.sampled_from(LOGS))
    rows = [line.split(",") for line in frame.to_csv(index=False).splitlines()]
    rows = rows[: draw(st.just(len(rows)) | st.integers(1, 10))]
    for _ in range(draw(st.integers(0, 2))):
        column, cell = draw(st.integers(0, len(rows[0]) - 1)), draw(cells)
        first = draw(st.integers(0, len(rows) - 1))
        for row in rows[first : first + draw(st.sampled_from([1, 3, 1000]))]:
            row[column] = cell
    return "\n".join(map(draw(st.sampled_from(",;\t")).join, rows)), options


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def read_every_column(content):
    with suppress(InputError):
        table = parse_table(content, "fuzz")
        for name in table.names:
            for read in (table.numbers, table.labels, table.is_numeric):
                with suppress(InputError):
                    read(name)


@quick
@given(st.binary() | st.text(',;\t"\r\n\0 1.a\ufeff').map(str.encode))
def test_any_bytes(content):
    read_every_column(content)


@quick
@given(st.integers(0, 10**6), st.binary(min_size=1, max_size=4))
def test_damaged_parquet(place, noise):
    content = bytearray(LOGS[0][0].to_parquet())
    place %= len(content)
    content[place : place + len(noise)] = noise
    read_every_column(bytes(content))


@quick
@given(log=damaged_logs(), extra=extras)
def test_fit_writes_a_market_that_opens(log, extra, folder):
    try:
        details = fit_details(save(log[0], folder), folder / "market.yaml", **log[1], **extra)
    except InputError:
        return
    json.dumps(details, allow_nan=False)
    optimum(folder / "market.yaml")


@quick
@given(log=damaged_logs())
def test_recommend_gives_finite_offers(log, folder):
    with suppress(InputError):
        json.dumps(recommend_details(save(log[0], folder), **log[1]), allow_nan=False)
