version: 2
models:
- name: aircraft_boundaries
  description: '{{ doc("quartiles", "quartiles_node_boundaries") }}'
  columns:
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: fingerprint
    description: '{{ doc("quartiles", "quartiles_fingerprint") }}'
  - name: as_of
    description: '{{ doc("quartiles", "quartiles_as_of") }}'
  - name: in_force_from
    description: '{{ doc("quartiles", "quartiles_in_force_from") }}'
  - name: fit_from
    description: '{{ doc("quartiles", "quartiles_fit_from") }}'
  - name: fit_until
    description: '{{ doc("quartiles", "quartiles_fit_until") }}'
  - name: group_key
    description: '{{ doc("quartiles", "quartiles_group_key") }}'
  - name: attribute_number
    description: '{{ doc("quartiles", "quartiles_attribute_number") }}'
  - name: attribute
    description: '{{ doc("quartiles", "quartiles_attribute") }}'
  - name: grain
    description: '{{ doc("quartiles", "quartiles_grain") }}'
  - name: value_type
    description: '{{ doc("quartiles", "quartiles_value_type") }}'
  - name: token
    description: '{{ doc("quartiles", "quartiles_token") }}'
  - name: bin
    description: '{{ doc("quartiles", "quartiles_bin") }}'
  - name: lower_value
    description: '{{ doc("quartiles", "quartiles_lower_value") }}'
  - name: upper_value
    description: '{{ doc("quartiles", "quartiles_upper_value") }}'
  - name: boundary
    description: '{{ doc("quartiles", "quartiles_boundary") }}'
  - name: category
    description: '{{ doc("quartiles", "quartiles_category") }}'
  - name: fit_rows
    description: '{{ doc("quartiles", "quartiles_fit_rows") }}'
  - name: fit_share
    description: '{{ doc("quartiles", "quartiles_fit_share") }}'
  - name: is_reachable
    description: '{{ doc("quartiles", "quartiles_is_reachable") }}'
  - name: label
    description: '{{ doc("quartiles", "quartiles_label") }}'
  - name: outer_tail
    description: '{{ doc("quartiles", "quartiles_outer_tail") }}'
  - name: inner_tail
    description: '{{ doc("quartiles", "quartiles_inner_tail") }}'
  - name: outer_tail_rows
    description: '{{ doc("quartiles", "quartiles_outer_tail_rows") }}'
  - name: inner_tail_rows
    description: '{{ doc("quartiles", "quartiles_inner_tail_rows") }}'
  - name: box_low
    description: '{{ doc("quartiles", "quartiles_box_low") }}'
  - name: median
    description: '{{ doc("quartiles", "quartiles_median") }}'
  - name: box_high
    description: '{{ doc("quartiles", "quartiles_box_high") }}'
  - name: spread
    description: '{{ doc("quartiles", "quartiles_spread") }}'
  - name: fence_low
    description: '{{ doc("quartiles", "quartiles_fence_low") }}'
  - name: fence_high
    description: '{{ doc("quartiles", "quartiles_fence_high") }}'
  - name: definition
    description: '{{ doc("quartiles", "quartiles_definition") }}'
- name: aircraft_segments
  data_tests:
  # Hardly an aircraft with the most flights is among those with the fewest miles.
  - quartiles.pattern_share:
      arguments: {pattern: FQ4Q1, max_share: 0.01}
  description: '{{ doc("quartiles", "quartiles_node_segments") }}'
  columns:
  - name: marker
    description: '{{ doc("quartiles", "quartiles_marker") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
- name: aircraft_clusters
  description: '{{ doc("quartiles", "quartiles_node_clusters") }}'
  columns:
  - name: marker
    description: '{{ doc("quartiles", "quartiles_marker") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: label
    description: '{{ doc("quartiles", "quartiles_label") }}'
  - name: row_count
    description: '{{ doc("quartiles", "quartiles_row_count") }}'
  - name: share_of_rows
    description: '{{ doc("quartiles", "quartiles_share_of_rows") }}'
  - name: is_rare
    description: '{{ doc("quartiles", "quartiles_is_rare") }}'
  - name: first_batch
    description: '{{ doc("quartiles", "quartiles_first_batch") }}'
  - name: last_batch
    description: '{{ doc("quartiles", "quartiles_last_batch") }}'
  - name: first_rows
    description: '{{ doc("quartiles", "quartiles_first_rows") }}'
  - name: build_id
    description: '{{ doc("quartiles", "quartiles_build_id") }}'
  - name: recency_bin
    description: '{{ doc("quartiles", "quartiles_token") }}'
  - name: frequency_bin
    description: '{{ doc("quartiles", "quartiles_token") }}'
  - name: miles_bin
    description: '{{ doc("quartiles", "quartiles_token") }}'
  - name: finite_1
    description: '{{ doc("quartiles", "quartiles_finite") }}'
  - name: sum_1
    description: '{{ doc("quartiles", "quartiles_sum") }}'
  - name: squares_1
    description: '{{ doc("quartiles", "quartiles_squares") }}'
  - name: finite_2
    description: '{{ doc("quartiles", "quartiles_finite") }}'
  - name: sum_2
    description: '{{ doc("quartiles", "quartiles_sum") }}'
  - name: squares_2
    description: '{{ doc("quartiles", "quartiles_squares") }}'
  - name: finite_3
    description: '{{ doc("quartiles", "quartiles_finite") }}'
  - name: sum_3
    description: '{{ doc("quartiles", "quartiles_sum") }}'
  - name: squares_3
    description: '{{ doc("quartiles", "quartiles_squares") }}'
- name: aircraft_counts
  description: '{{ doc("quartiles", "quartiles_node_counts") }}'
  columns:
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: batch
    description: '{{ doc("quartiles", "quartiles_batch") }}'
  - name: group_key
    description: '{{ doc("quartiles", "quartiles_group_key") }}'
  - name: kind
    description: '{{ doc("quartiles", "quartiles_kind") }}'
  - name: marker
    description: '{{ doc("quartiles", "quartiles_marker") }}'
  - name: attribute_number
    description: '{{ doc("quartiles", "quartiles_attribute_number") }}'
  - name: band
    description: '{{ doc("quartiles", "quartiles_band") }}'
  - name: other_attribute_number
    description: '{{ doc("quartiles", "quartiles_other_attribute_number") }}'
  - name: other_band_rows
    description: '{{ doc("quartiles", "quartiles_other_band_rows") }}'
  - name: fenced_rows
    description: '{{ doc("quartiles", "quartiles_fenced_rows") }}'
  - name: row_count
    description: '{{ doc("quartiles", "quartiles_row_count") }}'
  - name: complete_until
    description: '{{ doc("quartiles", "quartiles_complete_until") }}'
  - name: build_id
    description: '{{ doc("quartiles", "quartiles_build_id") }}'
- name: aircraft_journal
  description: '{{ doc("quartiles", "quartiles_node_journal") }}'
  columns:
  - name: entry
    description: '{{ doc("quartiles", "quartiles_entry") }}'
  - name: batch
    description: '{{ doc("quartiles", "quartiles_batch") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: row_count
    description: '{{ doc("quartiles", "quartiles_row_count") }}'
  - name: note
    description: '{{ doc("quartiles", "quartiles_note") }}'
  - name: alert_id
    description: '{{ doc("quartiles", "quartiles_alert_id") }}'
  - name: kind
    description: '{{ doc("quartiles", "quartiles_kind") }}'
  - name: severity
    description: '{{ doc("quartiles", "quartiles_severity") }}'
  - name: status
    description: '{{ doc("quartiles", "quartiles_status") }}'
  - name: opened
    description: '{{ doc("quartiles", "quartiles_opened") }}'
  - name: group_key
    description: '{{ doc("quartiles", "quartiles_group_key") }}'
  - name: region
    description: '{{ doc("quartiles", "quartiles_region") }}'
  - name: pattern
    description: '{{ doc("quartiles", "quartiles_pattern") }}'
  - name: label
    description: '{{ doc("quartiles", "quartiles_label") }}'
  - name: observed
    description: '{{ doc("quartiles", "quartiles_observed") }}'
  - name: expected
    description: '{{ doc("quartiles", "quartiles_expected") }}'
  - name: rows_sql
    description: '{{ doc("quartiles", "quartiles_rows_sql") }}'
  - name: memory
    description: '{{ doc("quartiles", "quartiles_memory") }}'
  - name: channel
    description: '{{ doc("quartiles", "quartiles_channel") }}'
  - name: recorded_at
    description: '{{ doc("quartiles", "quartiles_recorded_at") }}'
  - name: muted_until
    description: '{{ doc("quartiles", "quartiles_muted_until") }}'
- name: aircraft_alerts
  description: '{{ doc("quartiles", "quartiles_node_alerts") }}'
  columns:
  - name: alert_id
    description: '{{ doc("quartiles", "quartiles_alert_id") }}'
  - name: kind
    description: '{{ doc("quartiles", "quartiles_kind") }}'
  - name: severity
    description: '{{ doc("quartiles", "quartiles_severity") }}'
  - name: status
    description: '{{ doc("quartiles", "quartiles_status") }}'
  - name: opened
    description: '{{ doc("quartiles", "quartiles_opened") }}'
  - name: batch
    description: '{{ doc("quartiles", "quartiles_batch") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: group_key
    description: '{{ doc("quartiles", "quartiles_group_key") }}'
  - name: region
    description: '{{ doc("quartiles", "quartiles_region") }}'
  - name: pattern
    description: '{{ doc("quartiles", "quartiles_pattern") }}'
  - name: label
    description: '{{ doc("quartiles", "quartiles_label") }}'
  - name: observed
    description: '{{ doc("quartiles", "quartiles_observed") }}'
  - name: expected
    description: '{{ doc("quartiles", "quartiles_expected") }}'
  - name: rows_sql
    description: '{{ doc("quartiles", "quartiles_rows_sql") }}'
  - name: acknowledged_at
    description: '{{ doc("quartiles", "quartiles_acknowledged_at") }}'
- name: aircraft_moves
  description: '{{ doc("quartiles", "quartiles_node_moves") }}'
  columns:
  - name: entity_key
    description: '{{ doc("quartiles", "quartiles_entity_key") }}'
  - name: move_number
    description: '{{ doc("quartiles", "quartiles_move_number") }}'
  - name: batch
    description: '{{ doc("quartiles", "quartiles_batch") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: cause
    description: '{{ doc("quartiles", "quartiles_cause") }}'
  - name: from_marker
    description: '{{ doc("quartiles", "quartiles_from_marker") }}'
  - name: marker
    description: '{{ doc("quartiles", "quartiles_marker") }}'
- name: aircraft_flows
  description: '{{ doc("quartiles", "quartiles_node_flows") }}'
  columns:
  - name: batch
    description: '{{ doc("quartiles", "quartiles_batch") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: cause
    description: '{{ doc("quartiles", "quartiles_cause") }}'
  - name: from_marker
    description: '{{ doc("quartiles", "quartiles_from_marker") }}'
  - name: marker
    description: '{{ doc("quartiles", "quartiles_marker") }}'
  - name: row_count
    description: '{{ doc("quartiles", "quartiles_row_count") }}'
snapshots:
- name: aircraft_boundary_history
  description: '{{ doc("quartiles", "quartiles_node_boundary_history") }}'
  columns:
  - name: group_key
    description: '{{ doc("quartiles", "quartiles_group_key") }}'
  - name: version
    description: '{{ doc("quartiles", "quartiles_version") }}'
  - name: fingerprint
    description: '{{ doc("quartiles", "quartiles_fingerprint") }}'
  - name: in_force_from
    description: '{{ doc("quartiles", "quartiles_in_force_from") }}'
  - name: boundaries
    description: '{{ doc("quartiles", "quartiles_boundaries") }}'
  - name: definition
    description: '{{ doc("quartiles", "quartiles_definition") }}'
