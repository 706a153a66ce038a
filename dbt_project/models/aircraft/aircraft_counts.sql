{{ quartiles.counts(aircraft(), ref('aircraft_boundaries')) }}
