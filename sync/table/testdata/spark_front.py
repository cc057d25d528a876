"""Answers Statement Execution API requests from real Spark: a request a line on stdin, a reply a line on stdout.

Its argument is a directory with spans.jsonl and annotations.jsonl. They become tables in two schemas:
"changes", whose annotations have the column annotation_change_type, and "deletions", whose annotations lack it.
Its audit.jsonl stands in for system.access.audit, under another name, since Spark has no such catalog.
"""

import json
import sys

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

SPANS = """record_id STRING, time TIMESTAMP, date DATE, service_name STRING, service_id STRING, trace_id STRING,
span_id STRING, trace_state STRING, parent_span_id STRING, flags INT, name STRING, kind STRING,
start_time_unix_nano BIGINT, end_time_unix_nano BIGINT, attributes VARIANT, dropped_attributes_count INT,
events ARRAY<STRUCT<time_unix_nano BIGINT, name STRING, attributes VARIANT, dropped_attributes_count INT>>,
dropped_events_count INT,
links ARRAY<STRUCT<trace_id STRING, span_id STRING, trace_state STRING, attributes VARIANT, dropped_attributes_count INT, flags INT>>,
dropped_links_count INT, status STRUCT<message STRING, code STRING>,
resource STRUCT<attributes VARIANT, dropped_attributes_count INT>, resource_schema_url STRING,
instrumentation_scope STRUCT<name STRING, version STRING, attributes VARIANT, dropped_attributes_count INT>,
span_schema_url STRING"""

ANNOTATIONS = """annotation_id STRING, target_type STRING, target_id STRING, annotation_type STRING, name STRING,
value VARIANT, comment STRING, metadata VARIANT, created_at TIMESTAMP, created_by STRING, updated_at TIMESTAMP,
updated_by STRING, deleted_at TIMESTAMP, deleted_by STRING, annotation_change_type STRING"""

AUDIT = """event_id STRING, event_time TIMESTAMP, event_date DATE, workspace_id STRING, service_name STRING,
action_name STRING, request_params MAP<STRING, STRING>, response STRUCT<status_code INT, error_message STRING, result STRING>"""

TYPES = {"STRING": str, "INT": int, "BIGINT": int, "BOOLEAN": lambda text: text == "true"}

# A byte_limit is applied at a fraction of its size, so that small tables take several pages too.
SHRINK = {"spans": 16, "annotations": 900, "audit": 200}


def load(spark, directory):
    def read(schema, name):
        return spark.read.schema(schema).option("mode", "FAILFAST").json(f"{directory}/{name}.jsonl")

    read(AUDIT, "audit").write.saveAsTable("access_audit")
    spans, changes = read(SPANS, "spans"), read(ANNOTATIONS, "annotations")
    deletions = changes.selectExpr(
        "* EXCEPT (deleted_at, annotation_change_type)",
        "IF(annotation_change_type = 'delete', updated_at, deleted_at) AS deleted_at",
    )
    for schema, annotations in (("changes", changes), ("deletions", deletions)):
        spark.sql(f"CREATE SCHEMA {schema}")
        spans.write.saveAsTable(f"{schema}.gateway_otel_spans")
        annotations.write.saveAsTable(f"{schema}.gateway_otel_annotations")


def cell(value):
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


def answer(spark, request):
    arguments = {p["name"]: TYPES[p["type"]](p["value"]) for p in request["parameters"]}
    if arguments["table"] == "`system`.`access`.`audit`":
        arguments["table"] = "access_audit"
    try:
        rows = [[cell(value) for value in row] for row in spark.sql(request["statement"], args=arguments).collect()]
    except PySparkException as failure:
        print(str(failure)[:600], file=sys.stderr)
        return {"statement_id": "s", "status": {"state": "FAILED", "error": {"message": str(failure)}}}
    room = request.get("byte_limit", float("inf")) / SHRINK[arguments["table"].strip("`").rpartition("_")[2]]
    kept = []
    for row in rows:
        room -= sum(len(text or "") for text in row)
        if room < 0:
            break
        kept.append(row)
    return {
        "statement_id": "s",
        "status": {"state": "SUCCEEDED"},
        "manifest": {"total_row_count": len(kept), "truncated": len(kept) < len(rows)},
        "result": {"data_array": kept},
    }


def main(directory):
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", "1")
        .config("spark.sql.session.timeZone", "Asia/Kolkata")  # half an hour off UTC: our hours must not follow it
        .config("spark.sql.warehouse.dir", f"{directory}/warehouse")
        .getOrCreate()
    )
    load(spark, directory)
    print(json.dumps(spark.version), flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(spark, json.loads(line))), flush=True)
    spark.stop()


main(sys.argv[1])
