"""Memoization that lasts for one `with` block, for file scans that several projects share."""

from __future__ import annotations

from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ParamSpec, TypeVar

    Parameters = ParamSpec("Parameters")
    Result = TypeVar("Result")

_results: ContextVar[dict[object, Any] | None] = ContextVar("scoped_cache", default=None)


def open_cache_scope() -> CacheScope:
    """Reuse the results of `cache_scoped_results` functions until the outermost block ends."""
    return CacheScope()


class CacheScope:
    """A context manager and decorator. A turn's start loads it, and `contextlib` imports slowly."""

    def __enter__(self) -> None:
        outer_results = _results.get()
        self._token = _results.set({} if outer_results is None else outer_results)

    def __exit__(self, *_: object) -> None:
        _results.reset(self._token)

    def __call__(self, function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        def call_in_scope(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            with CacheScope():
                return function(*args, **kwargs)

        return call_in_scope


def cache_scoped_results(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """Decorate a function of one path. Outside `open_cache_scope`, nothing is cached."""

    def get_result(path: str) -> Result:
        results = _results.get()
        if results is None:
            return function(path)
        if (function, path) not in results:
            results[function, path] = function(path)
        result: Result = results[function, path]
        return result

    return get_result
