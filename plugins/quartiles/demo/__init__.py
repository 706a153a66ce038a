"""`quartiles demo`: the example project and DAG, run on real flights."""
