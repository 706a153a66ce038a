{{ quartiles.counts(flights(), ref('flights_boundaries')) }}
