"""Planning in the user's own process.

Spark asks a data source for its schema in a worker process beside the driver, which has no session
and so cannot start a job. The worker hands the question, over a Unix socket, to the process that
registered the source. That one has the session, the plug-ins, and a user to see warnings.
"""

import contextlib
import functools
import secrets
import threading
from multiprocessing.connection import Client, Connection, Listener
from multiprocessing.context import AuthenticationError
from typing import Any, NamedTuple

from pyspark.sql.types import StructType

from rowmill._errors import Error
from rowmill.spark._planning import Plan, make_plan


class Driver(NamedTuple):
    address: Any
    key: bytes

    def make_plan(self, texts: dict[str, str], schema: StructType | None) -> Plan:
        with Client(self.address, authkey=self.key) as connection:
            connection.send((texts, schema))
            answer: Plan | Exception = connection.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer


@functools.cache
def serve() -> Driver:
    """Answer workers for as long as this process lives."""
    key = secrets.token_bytes()
    listener = Listener(family="AF_UNIX", backlog=64, authkey=key)
    threading.Thread(target=_accept, args=(listener,), name="rowmill.spark", daemon=True).start()
    return Driver(listener.address, key)


def _accept(listener: Listener) -> None:
    while True:
        with contextlib.suppress(AuthenticationError, ConnectionError, EOFError):
            threading.Thread(target=_answer, args=(listener.accept(),), daemon=True).start()


def _answer(connection: "Connection[Any, Any]") -> None:
    from pyspark import SparkContext  # The package pyspark-client lacks it, and never serves.

    with connection, contextlib.suppress(ConnectionError, EOFError):
        texts, schema = connection.recv()
        answer: Plan | Exception
        try:
            answer = make_plan(texts, schema, SparkContext.getOrCreate())
        except Exception as error:
            # An exception from the JVM holds Java objects, which cannot be pickled.
            is_ours = isinstance(error, Error | OSError)
            answer = error if is_ours else RuntimeError(f"{type(error).__name__}: {error}")
        connection.send(answer)
