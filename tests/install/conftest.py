import pytest
from installing import BUILDING, CHECKOUT, run


@pytest.fixture(scope="session")
def dist():
    # These are optimised, as a user's are. The other tests' build has compiled their dependencies.
    run(CHECKOUT / "scripts/dist", env=BUILDING | {"CARGO_TARGET_DIR": str(CHECKOUT / "build/cargo")})
    return CHECKOUT / "dist"


@pytest.fixture(scope="session")
def wheel(dist):
    [built] = dist.glob("*.whl")
    return built
