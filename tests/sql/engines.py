"""The four databases behind one interface: `load` a Polars frame, `run` a query."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl
import pytest
from sqlglot import exp

from fuzzylang.interop.sql import export_sql

LOOPBACK = "127.0.0.1"
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # for jobs of a few seconds


class Engine:
    def quote(self, name):
        return exp.to_identifier(name, quoted=True).sql(self.dialect)

    def score(self, rules, frame, **options):
        """The names of the query's columns, and its rows in the frame's order."""
        self.load(frame.with_row_index("place").cast({"place": pl.Int64}))
        names, rows = self.run(export_sql(rules.base, self.dialect, **options).text)
        place = names.index("place")
        return names, sorted(rows, key=lambda row: row[place])


class DuckDB(Engine):
    dialect = "duckdb"

    def __init__(self, connection):
        self.connection = connection

    def load(self, frame, table="applicants"):
        self.connection.register("frame", frame.to_arrow())
        self.connection.execute(f"CREATE OR REPLACE TABLE {self.quote(table)} AS FROM frame")

    def run(self, query):
        cursor = self.connection.execute(query)
        return [column[0] for column in cursor.description], cursor.fetchall()


class SQLite(DuckDB):
    dialect = "sqlite"

    def load(self, frame, table="applicants"):
        frame = frame.with_columns(pl.selectors.temporal().cast(pl.String))
        frame = frame.with_columns(pl.selectors.decimal().cast(pl.String).cast(pl.Float64))
        self.create(table, map(self.quote, frame.columns))
        gaps = ", ".join("?" * frame.width)
        self.connection.executemany(
            f"INSERT INTO {self.quote(table)} VALUES ({gaps})", frame.iter_rows()
        )

    def create(self, table, columns):
        self.connection.execute(f"DROP TABLE IF EXISTS {self.quote(table)}")
        self.connection.execute(f"CREATE TABLE {self.quote(table)} ({', '.join(columns)})")


class PostgreSQL(SQLite):
    dialect = "postgres"

    def load(self, frame, table="applicants"):
        types = {
            **{pl.Float64: "float8", pl.Float32: "real", pl.Decimal: "numeric"},
            **{pl.Int64: "bigint", pl.Int32: "int", pl.Int16: "smallint", pl.Boolean: "boolean"},
            **{pl.Date: "date", pl.Datetime: "timestamp", pl.String: "text"},
        }
        columns = (f"{self.quote(n)} {types[t.base_type()]}" for n, t in frame.schema.items())
        self.create(table, columns)
        with self.connection.cursor().copy(f"COPY {self.quote(table)} FROM STDIN") as copy:
            for row in frame.iter_rows():
                copy.write_row(row)


class Spark(Engine):
    dialect = "spark"

    def __init__(self, session):
        self.session = session

    def frame(self, frame):
        return self.session.createDataFrame(frame.to_arrow(compat_level=pl.CompatLevel.oldest()))

    def load(self, frame, table="applicants"):
        self.frame(frame).repartition(2).createOrReplaceTempView(self.quote(table))

    def run(self, query):
        result = self.session.sql(query)
        return result.columns, [tuple(row) for row in result.collect()]


@contextmanager
def duckdb():
    import duckdb

    with duckdb.connect(config={"threads": 1}) as connection:
        yield DuckDB(connection)


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield SQLite(connection)


@contextmanager
def postgres():
    """A server of its own on loopback, in the C locale, whose LOWER knows only ASCII."""
    psycopg = pytest.importorskip("psycopg")
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    if not found:
        pytest.skip("needs Debian's postgresql package")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        data, password = Path(folder, "data"), os.urandom(16).hex()
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [found[-1] / program, "-D", data, *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-Utest", "-EUTF8", "--no-locale", "--no-sync", "-Amd5", "--pwfile=password")
        options = f"-h {LOOPBACK} -p {port} -k '' -F"
        run("pg_ctl", "start", "-o", options, "-l", "log")
        try:
            address = f"host={LOOPBACK} port={port} user=test password={password} dbname=postgres"
            with psycopg.connect(address, autocommit=True, client_encoding="utf8") as connection:
                yield PostgreSQL(connection)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def spark(master="local-cluster[2,1,1024]", java=QUICK_JAVA):
    """A master and two executor processes, all on loopback."""
    pyspark = pytest.importorskip("pyspark.sql", reason="needs the spark extra")
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        for name in ("SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"):
            patch.setenv(name, LOOPBACK)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.ui.enabled": "false",
            "spark.master.rest.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.cores.max": "2",
            "spark.driver.extraJavaOptions": java,
            "spark.executor.extraJavaOptions": java,
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.session.timeZone": "Asia/Tokyo",
            "spark.sql.warehouse.dir": folder,
        }
        session = pyspark.SparkSession.builder.master(master).config(map=settings).getOrCreate()
        try:
            yield Spark(session)
        finally:
            session.stop()


def assert_as_infer(engine, rules, frame, reasons=None, **options):
    """Every result is the same, and numbers are within 1e-9. Returns what `infer` gives."""
    expected = rules.infer(frame, reasons=reasons or 0, decimal=options.get("decimal"))
    names, rows = engine.score(rules, frame, reasons=reasons, **options)
    assert len(rows) == len(frame)
    for name in expected.columns[frame.width :]:
        place = max(at for at, found in enumerate(names) if found == name)
        got = pl.Series([row[place] for row in rows], dtype=expected[name].dtype)
        want = expected[name]
        if name == "note":  # each database spells numbers in its own way
            got, want = (
                n.str.replace_all(r'= ([-+0-9.]|"-?[iI]nf)[^;]*', "= #") for n in (got, want)
            )
        wrong = got.ne_missing(want)
        if want.dtype.is_float():
            wrong &= ~((got - want).abs() <= 1e-9 + 1e-13 * want.abs()).fill_null(False)
        for at in wrong.arg_true()[:1]:
            pytest.fail(f"{name} is {got[at]!r}, not {want[at]!r}: {frame.row(at, named=True)}")
    return expected
