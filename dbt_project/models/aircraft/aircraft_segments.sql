{{ quartiles.segments(aircraft(), ref('aircraft_boundaries')) }}
