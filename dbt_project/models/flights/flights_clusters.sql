{{ quartiles.clusters(flights(), ref('flights_boundaries')) }}
