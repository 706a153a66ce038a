{{ quartiles.moves(aircraft(), ref('aircraft_boundaries')) }}
