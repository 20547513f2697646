# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The C API of cudaleak/scope.h, through ctypes."""

from __future__ import annotations

import ctypes
import enum
import functools
import gc
from collections.abc import Callable

_Handle = ctypes.c_void_p
_Step = ctypes.CFUNCTYPE(None, _Handle)


class Look(enum.IntFlag):
    """What a check looks for."""

    LEAKS = 1
    RELEASES = 2
    DESCRIPTORS = 4
    ALL = 7


class _Api(ctypes.Structure):
    _fields_ = (
        ("begin", ctypes.CFUNCTYPE(_Handle)),
        ("suspend", _Step),
        ("resume", _Step),
        ("check", ctypes.CFUNCTYPE(ctypes.c_char_p, _Handle, ctypes.c_uint)),
        ("forgive", _Step),
        ("end", _Step),
        ("check_growth", ctypes.CFUNCTYPE(ctypes.c_char_p, _Handle, _Step, _Handle)),
    )


@functools.cache
def _find_api() -> _Api | None:
    try:
        return _Api.in_dll(ctypes.CDLL(None), "cudaleak_api_v1")
    except ValueError:
        return None


def is_available() -> bool:
    """Whether this process runs under the checker."""
    return _find_api() is not None


class LeakScope:
    """Owns what is acquired while it is the innermost running scope."""

    def __init__(self) -> None:
        api = _find_api()
        if api is None:
            raise RuntimeError("a LeakScope needs the checker: use 'cudaleak run -- PROGRAM'")
        self._api = api
        self._handle: int = api.begin()

    def __enter__(self) -> LeakScope:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def _live_handle(self) -> int:
        if not self._handle:
            raise RuntimeError("this LeakScope has ended")
        return self._handle

    def check(self, what: Look = Look.ALL) -> list[str]:
        """Waits for the device, then gives one line for each problem."""
        return _lines(self._api.check(self._live_handle(), what))

    def suspend(self) -> None:
        self._api.suspend(self._live_handle())

    def resume(self) -> None:
        self._api.resume(self._live_handle())

    def forgive(self) -> None:
        """Lets the scope keep what it holds, in every later report too."""
        self._api.forgive(self._live_handle())

    def end(self) -> None:
        if self._handle:
            self._api.end(self._handle)
        self._handle = 0


def _lines(report: bytes) -> list[str]:
    return report.decode(errors="replace").splitlines()


def assert_no_growth(body: Callable[[], object]) -> None:
    """Calls `body` twice to warm up, then fails if three more calls add to any count."""
    __tracebackhide__ = True
    raised: list[BaseException] = []

    def run_once(_: int) -> None:
        # An exception cannot cross C.
        try:
            if not raised:
                body()
                gc.collect()
        except BaseException as error:
            raised.append(error)

    with LeakScope() as scope:
        growth = _lines(scope._api.check_growth(scope._handle, _Step(run_once), None))
    if raised:
        raise raised[0]
    if growth:
        raise AssertionError("\n".join(["cudaleak: three more runs hold more:", *growth]))
