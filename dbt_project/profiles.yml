nyc_flights:
  target: dev
  outputs:
    dev:
      type: duckdb
      # Beside this file, whatever the working directory.
      path: "{{ flags.PROFILES_DIR }}/warehouse.duckdb"
      # DuckDB lets in one process at a time. This makes dbt wait for its turn, for up to four minutes.
      retries:
        connect_attempts: 8
