"""Connects to a Dask cluster."""

from __future__ import annotations

import logging
import platform
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

import click

from trueodds.cli.terminal import tell
from trueodds.errors import InputError

_SECONDS_TO_CONNECT = 10


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The scheduler runs a lost worker's tasks again elsewhere, and a task gives the same result anywhere."""
    # Dask logs a traceback for every task that is cancelled. What matters is told as an error.
    logging.disable(logging.ERROR)
    click.get_current_context().call_on_close(lambda: logging.disable(logging.NOTSET))
    with _connected(address) as client:
        from distributed import KilledWorker

        try:
            _check_workers(client)
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise InputError(
                "Several workers in a row died on the same task.",
                fix="They may be short of memory: see their logs, and keep --max-memory below their own limit.",
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(f"The Dask scheduler at {address} was lost, or cancelled the work.") from None


def _connected(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask.", fix='Install it with: pip install "trueodds[dask]"') from None
    fix = "Give the address that `dask scheduler` prints, as tcp://HOST:PORT."
    if not address.strip():
        raise InputError("--scheduler needs an address.", fix=fix)
    client: Any = distributed.Client
    try:
        return client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}", fix=fix) from None


def _check_workers(client: Any) -> None:
    """Models travel as bytecode, and one seed gives one sample only within one version."""

    def versions() -> str:
        # Nested, so that it travels by value to a worker that lacks trueodds.
        from importlib import metadata

        try:
            ours = f"trueodds {metadata.version('trueodds')}"
        except metadata.PackageNotFoundError:
            ours = "no trueodds"
        return f"{ours} on Python {'.'.join(platform.python_version_tuple()[:2])}"

    if not client.nthreads():
        tell("The cluster has no workers yet. Waiting for one (Ctrl-C stops).")
        client.wait_for_workers(1)
    here = versions()
    for worker, there in client.run(versions, on_error="ignore").items():
        if there != here:
            raise InputError(f"The worker at {worker} has {there}.", fix=f"Every worker needs {here}, as here.")
