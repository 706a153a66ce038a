{{ quartiles.clusters(aircraft(), ref('aircraft_boundaries')) }}
