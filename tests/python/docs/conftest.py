import os

import numpy as np
import pytest
from support import CudaGst
from support.pages import block_with


@pytest.fixture
def code(request):
    return block_with(*request.param).code


@pytest.fixture
def sequel(request):
    return block_with(*request.param).code


@pytest.fixture
def execute(context, stream):
    """Runs Python with these names in scope, and returns all that are then."""

    def execute(code, **names):
        names = {"CudaGst": CudaGst, "numpy": np, "os": os, "context": context, "stream": stream} | names
        exec(code, names)
        return names

    return execute
