{{ quartiles.flows(aircraft(), ref('aircraft_boundaries')) }}
