"""The service's metrics for Prometheus. No label holds text from a caller."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, InfoMetricFamily
from prometheus_client.registry import Collector

from fuzzylang.api.deciding import STATUSES

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 10.0)


class ServiceMetrics(Collector):
    """Counts requests in plain numbers, which are cheap and safe since one thread counts."""

    def __init__(self) -> None:
        self.rules_sha256 = ""
        self.requests: dict[tuple[str, int], int] = defaultdict(int)  # by route and code
        self.decisions = dict.fromkeys(STATUSES, 0)
        self._buckets = [0] * (len(_SECONDS) + 1)
        self._seconds = 0.0
        self._process = ProcessCollector(registry=None)

    def time_score(self, seconds: float) -> None:
        self._buckets[bisect_left(_SECONDS, seconds)] += 1
        self._seconds += seconds

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily("fuzzylang_requests", "Requests", labels=["route", "code"])
        for (route, code), count in self.requests.items():
            requests.add_metric([route, str(code)], count)
        yield requests
        decisions = CounterMetricFamily("fuzzylang_decisions", "Decisions", labels=["status"])
        for status, count in self.decisions.items():
            decisions.add_metric([status], count)
        yield decisions
        buckets = list(zip([*map(str, _SECONDS), "+Inf"], accumulate(self._buckets), strict=True))
        yield HistogramMetricFamily(
            "fuzzylang_score_seconds", "Time to answer /score", buckets, self._seconds
        )
        version = {"rules_sha256": self.rules_sha256}
        yield InfoMetricFamily("fuzzylang_rules", "The version in service", version)
        yield from self._process.collect()
