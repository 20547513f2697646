# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fails each test that leaks, when pytest runs under `cudaleak run`."""

from __future__ import annotations

import gc
from collections.abc import Generator

import pytest

from cudaleak.scope import LeakScope, Look, is_available


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--require-cudaleak",
        action="store_true",
        help="refuse to run unless under 'cudaleak run', which turns leak checks on",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "allow_leaks: cudaleak does not check this test")
    if is_available():
        config.pluginmanager.register(Checker())
    elif config.getoption("require_cudaleak"):
        raise pytest.UsageError("leaks cannot be checked: use 'cudaleak run -- pytest ...'")


def _problems(scope: LeakScope) -> list[str]:
    if not scope.check():
        return []
    releases, before = scope.check(Look.RELEASES), scope.check(Look.LEAKS)
    gc.collect()
    after = scope.check(Look.LEAKS | Look.DESCRIPTORS)
    cycles = [
        "held only by a reference cycle: " + line.removeprefix("leaked ")
        for line in before
        if line not in after
    ]
    return after + cycles + releases


class Checker:
    """Gives each test a scope, and others to the time and fixtures outside tests."""

    def __init__(self) -> None:
        self._test: LeakScope | None = None
        self._test_id = ""
        self._passed = True
        self._collects = True
        self._gap: LeakScope | None = None
        self._outside: list[tuple[str, LeakScope]] = []
        self._leftovers: list[str] = []

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if self._gap:
            self._gap.suspend()
        if self._test:
            if self._test_id == item.nodeid:  # A rerun starts with a clean slate.
                self._test.forgive()
            self._test.end()
        # A collection in mid-test would hide a cycle, on some runs and not others.
        self._collects = gc.isenabled()
        gc.disable()
        self._test, self._test_id, self._passed = LeakScope(), item.nodeid, True
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        """A shared fixture is set up within one test, and torn down within another."""
        if request.scope == "function":
            return (yield)
        scope = LeakScope()
        self._outside.append((f"fixture '{fixturedef.argname}'", scope))
        # Finalizers run last first, so these two bracket the fixture's own.
        request.addfinalizer(scope.suspend)
        try:
            return (yield)
        finally:
            scope.suspend()
            request.addfinalizer(scope.resume)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._passed &= report.passed

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Plugins that rerun tests hold reports back, and subtests only log theirs."""
        report = yield
        self._passed &= report.passed
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        try:
            yield
        except BaseException:
            self._passed = False
            raise
        finally:
            problems = self._finish(item)
        if problems:
            pytest.fail("\n".join(["cudaleak:", *problems]), pytrace=False)

    def _finish(self, item: pytest.Item) -> list[str]:
        assert self._test
        problems = []
        if self._passed and not item.get_closest_marker("allow_leaks"):
            if isinstance(item, pytest.Function):
                item.funcargs.clear()  # They would keep fixtures' values alive.
            problems = _problems(self._test)
        else:
            self._test.forgive()
        self._test.suspend()
        if self._collects:
            gc.enable()
        self._gap = LeakScope()
        self._outside.append((f"between tests, after {item.nodeid}", self._gap))
        return problems

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        gc.collect()
        for place, scope in self._outside:
            self._leftovers += [f"{place}: {line}" for line in scope.check(Look.LEAKS)]
            scope.end()
        if self._leftovers and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._leftovers:
            terminalreporter.section("cudaleak: left over from outside any test", red=True)
            for line in self._leftovers:
                terminalreporter.line(line)
