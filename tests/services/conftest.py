"""Servers on the loopback interface. Every client gets an endpoint, a region and dummy keys."""

import itertools
import logging
import os

import adbc_driver_postgresql.dbapi
import pyarrow.fs
import pytest
from postgres_server import running_postgres

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_DEFAULT_REGION="us-east-1",
    no_proxy="127.0.0.1",
)

_NUMBERS = itertools.count()


class Bucket:
    def __init__(self, endpoint):
        self.name = f"bucket{next(_NUMBERS)}"
        self.settings = f"region=us-east-1&scheme=http&endpoint_override={endpoint}"
        self.filesystem = pyarrow.fs.S3FileSystem(
            access_key="dummy",
            secret_key="dummy",
            region="us-east-1",
            scheme="http",
            endpoint_override=endpoint,
            allow_bucket_creation=True,
        )
        self.filesystem.create_dir(self.name)

    def url(self, path, login="dummy:dummy"):
        return f"s3://{login}@{self.name}/{path}?{self.settings}"

    def put(self, path, data):
        with self.filesystem.open_output_stream(f"{self.name}/{path}", compression=None) as file:
            file.write(data)


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield "{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(s3_endpoint):
    return Bucket(s3_endpoint)


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of an empty schema."""
    name = f"schema{next(_NUMBERS)}"
    url = f"{postgres_server}/postgres"
    with adbc_driver_postgresql.dbapi.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}").close()
    return f"{url}?options=-csearch_path%3D{name}"
