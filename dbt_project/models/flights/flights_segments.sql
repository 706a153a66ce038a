{{ quartiles.segments(flights(), ref('flights_boundaries')) }}
