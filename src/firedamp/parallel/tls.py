"""TLS for a scheduler on which one worker's death does not break the other connections.

After a broken pipe, Python leaves the error in OpenSSL's queue for the thread, and then raises it
on every other socket that has to wait: https://github.com/python/cpython/issues/148594.
"""

import ssl
from typing import Any

from distributed import Security

_DUMMY_CONTEXT = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)


def _clear_openssl_errors() -> None:
    """Create an unused TLS connection, since Python clears the error queue whenever it does."""
    _DUMMY_CONTEXT.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_side=True)


class _ErrorClearingSocket(ssl.SSLSocket):
    def read(self, *arguments: Any, **options: Any) -> Any:
        _clear_openssl_errors()
        return super().read(*arguments, **options)

    def send(self, *arguments: Any, **options: Any) -> int:
        _clear_openssl_errors()
        return super().send(*arguments, **options)


class TlsSecurity(Security):
    """Dask's `Security`, with sockets that clear OpenSSL's error queue before each operation."""

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _set_socket_class(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _set_socket_class(super().get_listen_args(role))


def _set_socket_class(arguments: dict[str, Any]) -> dict[str, Any]:
    arguments["ssl_context"].sslsocket_class = _ErrorClearingSocket
    return arguments
