"""Real PostgreSQL and Redis servers, and one that speaks S3, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import urllib.request
import uuid
from pathlib import Path
from signal import SIGINT, SIGKILL

import psycopg
import pytest

from tests.support.processes import until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name, *also_in):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, also_in)]))
    return found or pytest.skip(f"needs {name}")


class Server:
    """It can be stopped, and started again on the same port."""

    stop_signal, user = SIGKILL, None

    def __init__(self):
        self.port, self.process = free_port(), None
        self.folder = Path(tempfile.mkdtemp(prefix="sheaf-test-"))

    def start(self):
        log = self.folder / "log"
        with log.open("a") as file:
            self.process = subprocess.Popen(self.command(), stdout=file, stderr=file, cwd=self.folder, user=self.user)
        until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()
        return self

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    stop_signal = SIGINT
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def command(self):
        initdb = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))).resolve()
        if not (self.folder / "data").exists():
            if self.user:
                shutil.chown(self.folder, self.user)
            options = ["--username=sheaf", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
            subprocess.run([initdb, *options, "data"], cwd=self.folder, user=self.user, check=True, capture_output=True)
        return [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def url(self, database):
        return f"postgresql://sheaf@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    def __init__(self, certificate=None):
        """With a file that holds a certificate and its key, it speaks only TLS."""
        super().__init__()
        self.certificate = certificate
        secure = f"rediss://127.0.0.1:{self.port}/0?ssl_ca_certs={certificate}"
        self.url = secure if certificate else f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        port = ["--port", str(self.port)]
        if self.certificate:
            port = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            port += ["--tls-cert-file", self.certificate, "--tls-key-file", self.certificate]
        return [program("redis-server"), "--bind", "127.0.0.1", *port, "--save", ""]


class S3(Server):
    def command(self):
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(self.port)]

    @property
    def environment(self):
        keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1"}
        return keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}"}

    def new_bucket(self):
        name = f"test-{uuid.uuid4().hex}"
        urllib.request.urlopen(urllib.request.Request(f"http://127.0.0.1:{self.port}/{name}", method="PUT")).close()
        return f"s3://{name}/hub"
