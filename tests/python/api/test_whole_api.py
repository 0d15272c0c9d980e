"""The programs that go through the whole API. Each prints what went wrong, and then how much it tried."""

import re

import pytest
from support import UNDER_SANITIZER, isolated, needs_stand_in, on_stand_in


def assert_clean(output, least):
    *failures, count = output.splitlines()
    assert not failures, "\n".join(failures)
    assert int(count) >= least


@needs_stand_in
def test_each_class_keeps_the_common_rules():
    assert_clean(on_stand_in("from support.whole_api import common_rules; common_rules.main()"), 25)


@needs_stand_in
def test_no_bad_argument_does_harm():
    assert_clean(on_stand_in("from support.whole_api import bad_arguments; bad_arguments.main([])", timeout=600), 3000)


@needs_stand_in
def test_each_driver_call_may_fail():
    assert_clean(
        on_stand_in("from support.whole_api import driver_failures; driver_failures.main([])", timeout=600), 1800
    )


@needs_stand_in
def test_no_call_breaks_another_librarys_capture():
    assert_clean(
        on_stand_in("from support.whole_api import foreign_captures; foreign_captures.main([])", timeout=600), 400
    )


@needs_stand_in
def test_each_release_may_fail():
    assert_clean(
        on_stand_in("from support.whole_api import release_failures; release_failures.main()", timeout=600), 300
    )


@pytest.fixture(scope="module")
def soaked():
    if UNDER_SANITIZER:
        pytest.skip("the sanitizer would not check it; use tests/run --memcheck --soak")
    return isolated("from support.whole_api import soak; soak.main(['--seconds', '5'])", timeout=300)


def test_a_short_soak(soaked):
    assert re.search(r"\d{4,} steps with the right data.*closed by another thread", soaked)


@needs_stand_in
def test_the_soak_leaves_out_no_step(soaked):
    assert "Skipped" not in soaked
