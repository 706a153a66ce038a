"""The Quartiles tab. It runs on the API server, and needs neither dbt nor the warehouse."""
