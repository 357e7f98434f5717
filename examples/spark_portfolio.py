"""Score a portfolio on Spark, and count its rows by status.

    spark-submit examples/spark_portfolio.py rules.fuzz applicants.csv scored/

The data is CSV with a header, or else Parquet. Only the driver reads the rule file. Every worker's
Python needs fuzzylang with its `spark` extra.
"""

import sys

from pyspark.sql import SparkSession

import fuzzylang


def main(rules_path: str, data: str, out: str) -> None:
    spark = SparkSession.builder.appName("fuzzylang").getOrCreate()
    frame = spark.read.csv(data, header=True) if data.endswith(".csv") else spark.read.parquet(data)
    fuzzylang.load(rules_path).infer(frame, reasons=3).write.parquet(out)
    spark.read.parquet(out).groupBy("status").count().show()


if __name__ == "__main__":
    main(*sys.argv[1:])
