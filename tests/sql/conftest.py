import pytest

from tests.sql import engines

EXTERNAL = pytest.mark.external


def _started(start):
    @pytest.fixture(scope="package", name=start.__name__)
    def fixture():
        with start() as engine:
            yield engine

    return fixture


duckdb, sqlite, postgres, spark = map(
    _started, (engines.duckdb, engines.sqlite, engines.postgres, engines.spark)
)


@pytest.fixture(params=["duckdb", "sqlite", pytest.param("postgres", marks=EXTERNAL)])
def database(request):
    """Spark takes seconds to plan each query, so test_spark.py picks among these tests for it."""
    return request.getfixturevalue(request.param)
