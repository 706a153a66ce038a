models:
- name: aircraft_boundaries
  description: '{{ doc("quartiles_node_boundaries") }}'
  columns: [&version {name: version, description: '{{ doc("quartiles_version") }}'},
    &label {name: label, description: '{{ doc("quartiles_label") }}'},
    {name: attribute, description: '{{ doc("quartiles_attribute") }}'}]
- name: aircraft_segments
  data_tests:
  # Hardly an aircraft with the most flights is among those with the fewest miles.
  - quartiles.pattern_share:
      arguments: {pattern: FQ4Q1, max_share: 0.01}
  description: '{{ doc("quartiles_node_segments") }}'
  columns: [*version, &marker {name: marker, description: '{{ doc("quartiles_marker") }}'}]
- name: aircraft_clusters
  description: '{{ doc("quartiles_node_clusters") }}'
  columns: [*marker, *version, *label, &row_count {name: row_count, description: '{{ doc("quartiles_row_count") }}'},
    {name: share_of_rows, description: '{{ doc("quartiles_share_of_rows") }}'},
    {name: is_rare, description: '{{ doc("quartiles_is_rare") }}'},
    {name: first_batch, description: '{{ doc("quartiles_first_batch") }}'},
    {name: last_batch, description: '{{ doc("quartiles_last_batch") }}'},
    {name: first_rows, description: '{{ doc("quartiles_first_rows") }}'}]
- name: aircraft_moves
  description: '{{ doc("quartiles_node_moves") }}'
  columns: [*marker, *version, {name: entity_key, description: '{{ doc("quartiles_entity_key") }}'},
    &batch {name: batch, description: '{{ doc("quartiles_batch") }}'},
    &cause {name: cause, description: '{{ doc("quartiles_cause") }}'},
    &from_marker {name: from_marker, description: '{{ doc("quartiles_from_marker") }}'},
    &from_segment {name: from_segment, description: '{{ doc("quartiles_from_segment") }}'},
    &segment {name: segment, description: '{{ doc("quartiles_segment") }}'},
    {name: move_number, description: '{{ doc("quartiles_move_number") }}'}]
- name: aircraft_flows
  description: '{{ doc("quartiles_node_flows") }}'
  columns: [*batch, *cause, *from_marker, *marker, *from_segment, *segment, *version, *row_count]
- {name: aircraft_counts, description: '{{ doc("quartiles_node_counts") }}'}
- {name: aircraft_journal, description: '{{ doc("quartiles_node_journal") }}'}
- name: aircraft_alerts
  description: '{{ doc("quartiles_node_alerts") }}'
  columns: [*batch, *version, *label, {name: kind, description: '{{ doc("quartiles_kind") }}'},
    {name: severity, description: '{{ doc("quartiles_severity") }}'},
    {name: status, description: '{{ doc("quartiles_status") }}'},
    {name: opened, description: '{{ doc("quartiles_opened") }}'},
    {name: observed, description: '{{ doc("quartiles_observed") }}'},
    {name: expected, description: '{{ doc("quartiles_expected") }}'},
    {name: rows_sql, description: '{{ doc("quartiles_rows_sql") }}'}]
snapshots:
- {name: aircraft_boundary_history, description: '{{ doc("quartiles_node_boundary_history") }}'}
