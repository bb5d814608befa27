import importlib
import logging
import sys

import numba
import numpy as np
import pytest

from pricebench import kernel_cache
from pricebench.compiled import entry, specialise
from pricebench.engine.ledger import Ledger

CONSTANTS = "FACTOR = {factor}\nUNUSED = {unused}\n"
KERNELS = """
from typing import NamedTuple

from pricebench.compiled import kernel, kernel_methods
from toy_constants import FACTOR

@kernel
def scaled(value):
    return FACTOR * value + {offset}

@kernel_methods
class Toy(NamedTuple):
    {fields}

    def toy_result(self):
        return scaled(self.first) - self.second
"""


def call_toy(toy):
    return toy.toy_result()


@pytest.fixture
def start_afresh(tmp_path, monkeypatch, caplog):
    """Imports edited kernels as a new process would; returns the result and whether it compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("pricebench.compiled.cache_folder", lambda: tmp_path)
    caplog.set_level(logging.INFO, "pricebench.compiled")

    def run(factor=2, unused=0, offset=0, fields="first: float; second: float"):
        (tmp_path / "toy_constants.py").write_text(CONSTANTS.format(factor=factor, unused=unused))
        (tmp_path / "toy_kernels.py").write_text(KERNELS.format(offset=offset, fields=fields))
        for name in ("toy_constants", "toy_kernels"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        caplog.clear()
        toy = importlib.import_module("toy_kernels").Toy(first=10.0, second=1.0)
        function = entry(call_toy)
        result = function.compile((numba.typeof(toy),))(toy)
        return result, "Compiling" in caplog.text

    return run


def test_unchanged_code_is_loaded(start_afresh):
    assert start_afresh() == (19, True)
    assert start_afresh() == (19, False)
    assert start_afresh(unused=1) == (19, False)


@pytest.mark.parametrize(
    "edit", [{"factor": 3}, {"offset": 5}, {"fields": "second: float; first: float"}]
)
def test_an_edit_within_reach_is_compiled(start_afresh, edit):
    start_afresh()
    assert start_afresh(**edit) == (10 * edit.get("factor", 2) + edit.get("offset", 0) - 1, True)


def test_a_damaged_file_is_replaced(start_afresh, tmp_path):
    start_afresh()
    (file,) = tmp_path.glob("*.kernel")
    file.write_bytes(file.read_bytes()[:-100])
    assert start_afresh() == (19, True)
    assert start_afresh() == (19, False)


def test_the_loop_reaches_constants_of_other_files(monkeypatch):
    before = kernel_cache.reach(Ledger)
    monkeypatch.setattr("pricebench.engine.ledger.TOTALS", ("t",))
    assert kernel_cache.reach(Ledger) != before


def last_of(values):
    return values[-1]


def test_specialised_code_follows_type_and_layout():
    function, numbers = entry(last_of), np.arange(6.0)
    for values in (numbers, numbers.astype(int), numbers[::2], numbers):
        assert specialise(function, values)(values) == values[-1]
    assert len(function.overloads) == 3
