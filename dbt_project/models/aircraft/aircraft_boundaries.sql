{{ quartiles.boundaries(aircraft()) }}
