"""Checks of what callers pass. Each gives the plain value, or a `WorkbenchError` that says what is wanted."""

import difflib
import inspect
import math
import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import wraps
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from workbench.engine.errors import WorkbenchError
from workbench.engine.support.names import clean_name
from workbench.engine.support.parallel import DEFAULT_JOBS, one_blas_thread
from workbench.engine.support.progress import Progress, ignore_progress
from workbench.engine.support.skipping import warn_of

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

FilePath = str | os.PathLike[str]

_MOST_LISTED = 12


def public(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Decorates a function of the API: a wrong call is explained, and no BLAS variable need be set."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise _wrong_call(function.__qualname__, signature, keywords, error) from None
        with one_blas_thread():
            return function(*arguments, **keywords)

    return checked


def telling_of_skips(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Decorates a function whose result has `skipped`, so that its caller gets a `SkippedWarning`."""

    @wraps(function)
    def telling(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        result: Any = function(*arguments, **keywords)
        warn_of(result.skipped)
        return result  # type: ignore[no-any-return]

    return telling


def wrong(name: str, wanted: str, given: object, advice: str = "") -> WorkbenchError:
    """The error for an argument `name` that is not what was `wanted`."""
    if given is None or isinstance(given, str | Real):
        found = reprlib.repr(given)
    else:
        kind = f"class {given.__name__}" if isinstance(given, type) else type(given).__name__
        article = "an" if kind[0].lower() in "aeio" or kind == "ndarray" else "a"
        found = f"{article} {kind}"
    return WorkbenchError(f"`{name}` must be {wanted}, not {found}. {advice}".strip())


def is_path(given: object) -> bool:
    """Whether this could name a file."""
    return isinstance(given, str | os.PathLike)


def a_path(name: str, given: Any, wanted: str = "a path") -> Path:
    """With a leading `~` expanded, as a shell would have done."""
    if not is_path(given) or not isinstance(text := os.fspath(given), str) or not text or "\0" in text:
        raise wrong(name, wanted, given)
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib's raises for a file such as `~take.wav`


def a_number(name: str, given: Any) -> float:
    """Any finite real number, NumPy's included."""
    if isinstance(given, bool) or not isinstance(given, Real) or not math.isfinite(given):
        raise wrong(name, "a finite number", given)
    return float(given)


def a_whole_number(name: str, given: Any, least: int) -> int:
    """From `least` up. A float such as 48e3 will do."""
    is_whole = isinstance(given, Integral) or (isinstance(given, Real) and float(given).is_integer())
    if isinstance(given, bool) or not is_whole or given < least:
        raise wrong(name, f"a whole number from {least} up", given)
    return int(given)


def counted_from_one(name: str, given: object) -> int | None:
    """A channel or a track, or None where none is chosen."""
    return None if given is None else a_whole_number(name, given, 1)


def one_of(name: str, given: object, choices: Collection[str]) -> str:
    """Exactly one of `choices`."""
    if isinstance(given, str) and given in choices:
        return given
    if not choices:
        raise wrong(name, "one of them", given, "There are none.")
    listed = ", ".join(map(repr, list(choices)[:_MOST_LISTED]))
    more = ", …" if len(choices) > _MOST_LISTED else ""
    raise wrong(name, f"one of {listed}{more}", given)


def a_speaker(name: str, given: object, enrolled: Collection[str]) -> str:
    """One of `enrolled`, by any spelling that would have been enrolled as that name."""
    if isinstance(given, str | Integral) and str(given).strip():
        given = clean_name(str(given))
    return one_of(name, given, enrolled)


def job_count(given: object) -> int:
    """The cores to use: the commands' default for None, and all of them for -1."""
    if given is None:
        return DEFAULT_JOBS
    if isinstance(given, Integral) and given == -1:
        return os.cpu_count() or 1
    return a_whole_number("jobs", given, 1)


def a_progress(given: Any) -> Progress:
    """The caller's function of the share that is done, or one that does nothing."""
    if given is not None and not callable(given):
        raise wrong("progress", "a function of the share that is done", given)
    return given or ignore_progress


def several(given: object) -> list[Any]:
    """The items of a list, a generator or the like. None is no item, and any other single thing is one."""
    if given is None:
        return []
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [given]


def _wrong_call(
    function: str, signature: inspect.Signature, keywords: Iterable[str], error: TypeError
) -> WorkbenchError:
    names = [name for name in signature.parameters if name != "self"]
    fault = f"was called wrongly: {error}."
    if unknown := next((keyword for keyword in keywords if keyword not in names), None):
        nearest = difflib.get_close_matches(unknown, names, n=1)
        fault = f"has no argument `{unknown}`." + "".join(f" Did you mean `{each}`?" for each in nearest)
    takes = ", ".join(_as_called(signature.parameters[name]) for name in names)
    return WorkbenchError(f"{function.removesuffix('.__init__')} {fault} It takes ({takes}).")


def _as_called(parameter: inspect.Parameter) -> str:
    return f"{parameter.name}=" if parameter.kind is parameter.KEYWORD_ONLY else parameter.name
