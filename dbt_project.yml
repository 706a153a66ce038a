name: quartiles
version: 0.2.0
config-version: 2
require-dbt-version: [">=1.9.0", "<3.0.0"]

macro-paths: [macros]
# The repository's own tests/ folder holds Python tests, which dbt must not read as part of the package.
test-paths: []
