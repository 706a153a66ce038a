"""Small inputs that other tools bin wrongly: the type, the values to fit, and their tokens. - is NULL."""

CASES = {
    "tied_boundaries": ("integer", "0 0 0 0 0 0 0 4 9", "Q1 Q1 Q1 Q1 Q1 Q1 Q1 Q4 Q4"),
    "ties_keep_the_numbering": ("integer", "1 1 1 1 1 2 2 3 12", "Q1 Q1 Q1 Q1 Q1 Q3 Q3 Q4 Q4"),
    "equal_values_stay_together": ("integer", "3 7 7 7 7 7 8 9", "Q1 Q1 Q1 Q1 Q1 Q1 Q4 Q4"),
    "nan_and_null_are_missing": ("double", "10 20 30 40 50 NaN NaN NaN -", "Q1 Q1 Q2 Q3 Q4 X X X X"),
    "infinities_are_values": ("double", "-Infinity 2 4 6 Infinity", "Q1 Q1 Q2 Q3 Q4"),
    "neighbouring_floats": ("double", "0.1 0.3 0.30000000000000004 0.9", "Q1 Q2 Q3 Q4"),
    "stored_to_the_last_bit": ("double", "0.1 0.2 0.3 0.30000000000000004 0.9", "Q1 Q1 Q2 Q3 Q4"),
    "integers_beyond_doubles": (
        "bigint",
        "9007199254740992 9007199254740993 9007199254740994 9007199254740995 9007199254740996",
        "Q1 Q1 Q2 Q3 Q4",
    ),
    "negative_decimals": ("decimal(9,2)", "-0.04 -0.03 -0.02 -0.01", "Q1 Q2 Q3 Q4"),
    "wide_decimals": (
        "decimal(38,2)",
        "5000000000000000.01 5000000000000000.02 5000000000000000.03 5000000000000000.04",
        "Q1 Q2 Q3 Q4",
    ),
    "linear_quantiles": ("integer", "10 20 30 40 50 60", "Q1 Q1 Q2 Q3 Q4 Q4"),
    "extreme_bigints": ("bigint", "-9223372036854775807 -1 9223372036854775806 9223372036854775807", "Q1 Q2 Q3 Q4"),
    "extreme_doubles": ("double", "-1.7e308 1e-320 2e-320 1.7e308", "Q1 Q2 Q3 Q4"),
    "only_infinities": ("double", "-Infinity -Infinity Infinity Infinity", "Q1 Q1 Q3 Q3"),
    "one_row": ("integer", "5", "Q1"),
    "no_values": ("integer", "- -", "X X"),
}
