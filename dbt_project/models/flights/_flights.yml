models:
- name: flights_boundaries
  description: '{{ doc("quartiles_node_boundaries") }}'
  columns: [&version {name: version, description: '{{ doc("quartiles_version") }}'},
    &label {name: label, description: '{{ doc("quartiles_label") }}'},
    {name: attribute, description: '{{ doc("quartiles_attribute") }}'},
    {name: token, description: '{{ doc("quartiles_token") }}'},
    {name: lower_value, description: '{{ doc("quartiles_lower_value") }}'},
    {name: upper_value, description: '{{ doc("quartiles_upper_value") }}'},
    {name: boundary, description: '{{ doc("quartiles_boundary") }}'},
    {name: fit_share, description: '{{ doc("quartiles_fit_share") }}'},
    &group_key {name: group_key, description: '{{ doc("quartiles_group_key") }}'},
    {name: category, description: '{{ doc("quartiles_category") }}'}]
- name: flights_segments
  data_tests:
  # No flight of the longest quarter is among the quickest quarter.
  - quartiles.pattern_is_empty:
      arguments: {pattern: FFQ1Q4}
  # Cancelled flights are kept, and are few.
  - quartiles.pattern_share:
      arguments: {pattern: XXXF, min_share: 0.001, max_share: 0.1}
  description: '{{ doc("quartiles_node_segments") }}'
  columns: [*version, &marker {name: marker, description: '{{ doc("quartiles_marker") }}'},
    &batch {name: batch, description: '{{ doc("quartiles_batch") }}'}]
- name: flights_clusters
  description: '{{ doc("quartiles_node_clusters") }}'
  columns: [*marker, *version, *label, {name: row_count, description: '{{ doc("quartiles_row_count") }}'},
    {name: share_of_rows, description: '{{ doc("quartiles_share_of_rows") }}'},
    {name: is_rare, description: '{{ doc("quartiles_is_rare") }}'},
    {name: first_batch, description: '{{ doc("quartiles_first_batch") }}'},
    {name: last_batch, description: '{{ doc("quartiles_last_batch") }}'},
    {name: first_rows, description: '{{ doc("quartiles_first_rows") }}'}]
- {name: flights_counts, description: '{{ doc("quartiles_node_counts") }}'}
- {name: flights_journal, description: '{{ doc("quartiles_node_journal") }}'}
- name: flights_alerts
  description: '{{ doc("quartiles_node_alerts") }}'
  columns: [*batch, *version, *label, *group_key, {name: kind, description: '{{ doc("quartiles_kind") }}'},
    {name: severity, description: '{{ doc("quartiles_severity") }}'},
    {name: status, description: '{{ doc("quartiles_status") }}'},
    {name: opened, description: '{{ doc("quartiles_opened") }}'},
    {name: observed, description: '{{ doc("quartiles_observed") }}'},
    {name: expected, description: '{{ doc("quartiles_expected") }}'},
    {name: rows_sql, description: '{{ doc("quartiles_rows_sql") }}'},
    {name: alert_id, description: '{{ doc("quartiles_alert_id") }}'},
    {name: pattern, description: '{{ doc("quartiles_pattern") }}'},
    {name: region, description: '{{ doc("quartiles_region") }}'},
    {name: acknowledged_at, description: '{{ doc("quartiles_acknowledged_at") }}'}]
snapshots:
- {name: flights_boundary_history, description: '{{ doc("quartiles_node_boundary_history") }}'}
