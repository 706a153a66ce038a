{{ quartiles.journal(flights(), ref('flights_boundaries')) }}
