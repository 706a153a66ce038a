{{ quartiles.boundaries(flights()) }}
