"""Tests for the pytest plugin to judge; see pytest.test."""

import os

import pytest
from cuda.bindings import driver
from cudaleak.scope import assert_no_growth

kept = []


def ok(result):
    assert result[0] == driver.CUresult.CUDA_SUCCESS
    return result[-1]


class Buffer:
    def __init__(self, size):
        self.address = ok(driver.cuMemAlloc(size))

    def __del__(self):
        driver.cuMemFree(self.address)


@pytest.fixture(scope="session", autouse=True)
def context():
    ok(driver.cuInit(0))
    primary = ok(driver.cuDevicePrimaryCtxRetain(0))
    ok(driver.cuCtxSetCurrent(primary))
    yield primary
    kept.clear()
    ok(driver.cuCtxSetCurrent(driver.CUcontext(0)))
    ok(driver.cuDevicePrimaryCtxRelease(0))


@pytest.fixture(scope="module")
def shared():
    address = ok(driver.cuMemAlloc(1))
    yield address
    ok(driver.cuMemFree(address))


@pytest.fixture(scope="module")
def careless():
    return ok(driver.cuEventCreate(0))


@pytest.fixture
def buffer():
    return Buffer(2)


def test_good_fixtures(shared, buffer):
    assert int(shared) != int(buffer.address)


def test_good_owner():
    assert Buffer(3).address


@pytest.mark.allow_leaks
def test_good_opts_out():
    ok(driver.cuMemAlloc(4))


@pytest.mark.flaky(reruns=1)
def test_good_rerun():
    if not kept:
        kept.extend([Buffer(5), ok(driver.cuMemAlloc(6))])
        pytest.fail("first try")
    kept.clear()


def test_good_cache():
    assert_no_growth(lambda: kept or kept.append(Buffer(7)))
    kept.clear()


def test_good_growth_check_passes_errors_on():
    with pytest.raises(ZeroDivisionError):
        assert_no_growth(lambda: 1 / 0)


def test_good_file(tmp_path):
    (tmp_path / "file").write_text("closed again")


def test_bad_leaks():
    kept.append(Buffer(10))


def test_bad_masks_a_leak():
    kept[0] = Buffer(10)


def test_bad_cycle():
    holder = Buffer(11)
    holder.itself = holder
    # Enough garbage to start a collection, were they on.
    del holder
    assert [[] for _ in range(100_000)]


def test_bad_descriptor():
    os.dup(0)


def test_bad_context(context):
    ok(driver.cuCtxPushCurrent(context))


def test_bad_fails():
    ok(driver.cuMemAlloc(12))
    pytest.fail("its own failure")


def test_bad_grows():
    assert_no_growth(lambda: ok(driver.cuMemAlloc(13)))


def test_bad_fixture(careless):
    assert careless
