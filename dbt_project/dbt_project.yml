# An example on the flights that left New York in 2013. `quartiles demo` copies it, and loads its source.
name: nyc_flights
version: 1.0.0
profile: nyc_flights

flags:
  send_anonymous_usage_stats: false
