{{ quartiles.alerts(aircraft(), ref('aircraft_boundaries')) }}
