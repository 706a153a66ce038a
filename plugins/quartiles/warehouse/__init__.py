"""Access to the warehouse, through dbt and the user's own profile."""
