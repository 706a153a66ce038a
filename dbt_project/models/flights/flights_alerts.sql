{{ quartiles.alerts(flights(), ref('flights_boundaries')) }}
