{{ quartiles.journal(aircraft(), ref('aircraft_boundaries')) }}
