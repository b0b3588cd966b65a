import os
import sys
from pathlib import Path
from unittest import mock

import pytest
from pyspark.sql import SparkSession

import rowmill.spark

sys.path.append(str(Path(__file__).parents[1] / "python"))

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executors, each a process of its own, that listen on loopback alone."""
    folder = tmp_path_factory.mktemp("spark")
    environment = {
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "SPARK_LOCAL_DIRS": str(folder),
        "PYSPARK_PYTHON": sys.executable,
        # Executors are started as if from a source tree unless this is known.
        "SPARK_SCALA_VERSION": "2.13",
    }
    settings = {
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.memory": "512m",
        "spark.task.maxFailures": "1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    with mock.patch.dict(os.environ, environment):
        builder = SparkSession.builder.master("local-cluster[2,1,512]").config(map=settings)
        with builder.getOrCreate() as session:
            rowmill.spark.register()
            yield session
