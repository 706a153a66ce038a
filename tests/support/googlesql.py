"""Google's analyzer and reference evaluator for BigQuery's SQL, from the WebAssembly build in the package `zetasql`."""

import ctypes
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from unittest import mock

import wasmtime
from google.protobuf.empty_pb2 import Empty
from zetasql.core import wasm_client
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service
from zetasql.wasi._pb2.zetasql.proto.options_pb2 import AnalyzerOptionsProto, LanguageOptionsProto
from zetasql.wasi._pb2.zetasql.public import options_pb2 as language
from zetasql.wasi._pb2.zetasql.public.type_pb2 import TypeKind

#: The analyzer knows more SQL than BigQuery does. These are the parts that BigQuery's reference describes.
_FEATURES = """
    ANALYTIC_FUNCTIONS TABLESAMPLE NUMERIC_TYPE BIGNUMERIC_TYPE DECIMAL_ALIAS INTERVAL_TYPE CIVIL_TIME
    CREATE_TABLE_PARTITION_BY CREATE_TABLE_CLUSTER_BY GROUP_BY_ROLLUP GROUPING_BUILTIN GROUPING_SETS WITH_ON_SUBQUERY
    SELECT_STAR_EXCEPT_REPLACE ORDER_BY_IN_AGGREGATE LIMIT_IN_AGGREGATE NULL_HANDLING_MODIFIER_IN_ANALYTIC
    NULL_HANDLING_MODIFIER_IN_AGGREGATE SAFE_FUNCTION_CALL WEEK_WITH_WEEKDAY NULLS_FIRST_LAST_IN_ORDER_BY
    DATE_TIME_CONSTRUCTORS DATE_ARITHMETICS ADDITIONAL_STRING_FUNCTIONS EXTENDED_DATE_TIME_SIGNATURES IS_DISTINCT
    QUALIFY TYPEOF_FUNCTION FORMAT_IN_CAST CONCAT_MIXED_TYPES DML_UPDATE_WITH_JOIN OMIT_INSERT_COLUMN_LIST
"""
_WINCH = 2


@dataclass
class Table:
    #: Each has a `name` and a `type`, as the analyzer gives them.
    columns: list
    #: Lists of the evaluator's values.
    rows: list = field(default_factory=list)

    def types(self):
        """Each column's name, and the name of its type."""
        return [(column.name, TypeKind.Name(column.type.type_kind).removeprefix("TYPE_")) for column in self.columns]


class GoogleSql:
    """Statements name tables by the keys of `tables`, each a project, a data set and a name."""

    def __init__(self):
        with mock.patch.object(wasm_client, "Config", _quick_config):
            self._client = _Client(get_wasm_path())
        self._options = AnalyzerOptionsProto(
            language_options=LanguageOptionsProto(
                product_mode=language.PRODUCT_EXTERNAL,
                enabled_language_features=[f"FEATURE_{name}" for name in _FEATURES.split()],
                reserved_keywords=["QUALIFY"],
            ),
            default_timezone="UTC",
        )

    def analyze(self, sql, tables):
        """Fails on an unknown name, and on types that fit no function or column."""
        request = service.AnalyzeRequest(sql_statement=sql, options=self._options)
        self._describe(request, tables)
        self._call("Analyze", request, Empty)  # The resolved statement is deeper than Python's protobuf will read.

    def evaluate(self, query, tables):
        request = service.EvaluateQueryRequest(sql=query, options=self._options)
        self._describe(request, tables)
        for path, table in tables.items():
            content = request.table_content[".".join(path)].table_data
            content.SetInParent()
            for row in table.rows:
                content.row.add(cell=row)
        response = self._call("EvaluateQuery", request, service.EvaluateQueryResponse)
        return Table(list(response.prepared.columns), [list(row.cell) for row in response.content.table_data.row])

    def _describe(self, request, tables):
        request.simple_catalog.builtin_function_options.language_options.CopyFrom(self._options.language_options)
        for alias in ("int", "integer", "smallint", "bigint"):  # BigQuery's other names for int64.
            request.simple_catalog.named_type.add(name=alias).type.type_kind = TypeKind.TYPE_INT64
        for path, table in tables.items():
            described = request.simple_catalog.table.add(name=".".join(path))
            for column in table.columns:
                described.column.add(name=column.name, type=column.type, is_writable_column=True)

    def _call(self, method, request, response):
        return self._client.call_grpc_func(f"ZetaSqlLocalService_{method}", request, response)


def in_python(value):
    """One of the evaluator's values, as BigQuery's client would give it."""
    kind = value.WhichOneof("value")
    given = getattr(value, kind) if kind else None
    if kind in ("numeric_value", "bignumeric_value"):
        digits = int.from_bytes(given, "little", signed=True)
        return Decimal(f"{digits}e-{9 if kind == 'numeric_value' else 38}")
    if kind == "date_value":
        return date(1970, 1, 1) + timedelta(days=given)
    if kind == "timestamp_value":
        return given.ToDatetime(UTC)
    if kind == "datetime_value":
        places = [(26, 14), (22, 4), (17, 5), (12, 5), (6, 6), (0, 6)]
        parts = [given.bit_field_datetime_seconds >> shift & (1 << bits) - 1 for shift, bits in places]
        return datetime(*parts, given.nanos // 1000)
    return given


def _quick_config():
    """The default compiler needs minutes for this module, and Winch seconds."""
    config = wasmtime.Config()
    wasmtime._ffi.wasmtime_config_strategy_set(config.ptr(), _WINCH)
    config.wasm_threads = True
    config.max_wasm_stack = 2_000_000
    return config


class _Client(wasm_client.WasmClient):
    """The package's own client copies a message a byte at a time."""

    def write_bytes(self, ptr, data):
        ctypes.memmove(ctypes.addressof(self.memory.data_ptr().contents) + ptr % 2**32, data, len(data))

    def read_bytes(self, ptr, size):
        return ctypes.string_at(ctypes.addressof(self.memory.data_ptr().contents) + ptr % 2**32, size)
