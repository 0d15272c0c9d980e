import pytest
from installing import CHECKOUT, RELEASING, run


@pytest.fixture(scope="session")
def dist():
    run(CHECKOUT / "scripts/dist", env=RELEASING)
    return CHECKOUT / "dist"


@pytest.fixture(scope="session")
def wheel(dist):
    [built] = dist.glob("*.whl")
    return built
