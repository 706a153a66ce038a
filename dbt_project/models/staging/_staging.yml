version: 2

sources:
  - name: nycflights13
    description: From the nycflights13 package (CC0), which has them from the US Bureau of Transportation Statistics.
    schema: raw
    tables:
      - name: flights
        description: Each flight that was due to leave New York in 2013.

models:
  - name: departures
    description: A row for each scheduled flight. A cancelled one is kept, with no delays and no air time.
    columns:
      - name: flight_date
        description: The scheduled day of departure, in New York.
      - name: dep_delay
        description: Minutes behind schedule at departure.
      - name: arr_delay
        description: Minutes behind schedule at arrival.
      - name: air_time
        description: Minutes in the air.
      - name: distance
        description: Miles between the airports.
  - name: aircraft_activity
    description: A row for each aircraft that has flown, as it stood at the run's as-of time.
    columns:
      - name: tailnum
        description: The aircraft's registration.
        data_tests: [unique, not_null]
      - name: recency
        description: Days since its last flight.
      - name: frequency
        description: Its flights in the last 28 days.
      - name: miles
        description: Its miles in the last 28 days.
