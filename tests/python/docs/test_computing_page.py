"""The code of the page on computing runs."""

import re

import numpy as np
from support import rest_needs_gpu
from support.manual import block


@block("computing.md", "distance")
def test_a_formula(code, execute, capsys):
    execute(code)
    rest_needs_gpu()
    assert capsys.readouterr().out.splitlines() == re.findall("# (.*)", code)


@block("computing.md", "spectra")
def test_a_product_and_a_transform(code, execute):
    signals, products, spectra = map(np.asarray, map(execute(code).get, ["signals", "products", "spectra"]))
    assert (products.shape, spectra.shape) == ((8, 8), (8, 129))
    rest_needs_gpu()
    assert np.allclose(products, signals @ signals.T, atol=1e-3)
    assert np.allclose(spectra, np.fft.rfft(signals), atol=1e-3)
