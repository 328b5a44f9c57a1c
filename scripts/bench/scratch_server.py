"""A throwaway PostgreSQL server on loopback, with TLS and a password."""

import contextlib
import glob
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pg8000.native import Connection

USER = "smriti"
PASSWORD = "s3cret:/pass word"


class Server(NamedTuple):
    port: int
    folder: Path

    @property
    def certificate(self) -> Path:
        """It is for the name `localhost`, and signs itself."""
        return self.folder / "server.crt"

    def url(self, database: str, host: str = "127.0.0.1") -> str:
        return f"postgresql://{USER}@{host}:{self.port}/{database}"

    def connect(self, database: str = "postgres") -> Any:
        return Connection(USER, "127.0.0.1", database, self.port, PASSWORD)

    def new_database(self) -> str:
        name = f"team_{os.urandom(4).hex()}"
        with self.connect() as conn:
            conn.run(f"CREATE DATABASE {name}")
        return name


def programs() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    return Path(found).resolve().parent if found and shutil.which("openssl") else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def running(*, durable: bool = False) -> Iterator[Server]:
    tools = programs()
    assert tools, "PostgreSQL and openssl must be installed"
    # PostgreSQL will not run as root.
    owner = "nobody" if os.name == "posix" and os.getuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="smriti-pg-") as name:
        folder, port = Path(name), free_port()

        def run(*command: object) -> None:
            words = list(map(str, command))
            subprocess.run(words, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        if owner:
            shutil.chown(folder, owner)
        (folder / "password").write_text(PASSWORD)
        run(
            *(tools / "initdb", "--no-sync", "-E", "UTF8", "--locale=C", "-U", USER),
            *("--auth=scram-sha-256", "--pwfile=password", "data"),
        )
        run("openssl", "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", "server.key")
        run(
            *("openssl", "req", "-x509", "-key", "server.key", "-out", "server.crt", "-subj"),
            *("/CN=localhost", "-addext", "subjectAltName=DNS:localhost"),
        )
        settings = {
            "port": port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": folder,
            "fsync": durable,
            "ssl": True,
            "ssl_cert_file": folder / "server.crt",
            "ssl_key_file": folder / "server.key",
        }
        with (folder / "data/postgresql.conf").open("a") as file:
            file.writelines(f"{key} = '{value}'\n" for key, value in settings.items())
        run(tools / "pg_ctl", "start", "-w", "-D", "data", "-l", "log")
        try:
            yield Server(port, folder)
        finally:
            run(tools / "pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")
