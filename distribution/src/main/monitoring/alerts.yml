# Alert rules for Prometheus. They take the proxies of one scrape job for one cluster.
groups:
  - name: shardline
    rules:
      - alert: ShardlineShardDown
        expr: min by (job, database, shard, server) (shardline_shard_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Shard {{ $labels.database }}.{{ $labels.shard }} is down. SHOW SERVERS says what ails {{ $labels.server }}."

      - alert: ShardlineProxyDown
        expr: up == 0 and on (job, instance) last_over_time(shardline_rules_version[1d])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Proxy {{ $labels.instance }} does not answer."

      - alert: ShardlineReplicaLag
        expr: max by (job, server, address) (shardline_replica_lag_seconds) > 10
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Replica {{ $labels.address }} of {{ $labels.server }} is {{ $value | humanizeDuration }} behind."

      - alert: ShardlineReplicaOutOfRotation
        expr: min by (job, server, address) (shardline_replica_in_rotation) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Replica {{ $labels.address }} of {{ $labels.server }} takes no reads."

      # Small tables are uneven by chance, and cost nothing.
      - alert: ShardlineSkew
        expr: >
          max by (job, database, table) (shardline_table_skew_ratio) > 1.5
          and sum by (job, database, table) (max by (job, database, table, shard, physical_table) (shardline_table_rows)) >= 100000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "One physical table of {{ $labels.database }}.{{ $labels.table }} has {{ $value | humanize }} times the mean of rows. See SHOW TABLE SIZES."

      # The trend of the last week, once there are 6 hours of it. The subquery outlives any one proxy.
      - alert: ShardlineDiskFullWithin60Days
        expr: >
          max by (job, server) (shardline_disk_used_bytes)
            + 60 * 86400 * clamp_min(deriv(max by (job, server) (shardline_disk_used_bytes)[7d:30m]), 0)
            >= min by (job, server) (shardline_disk_capacity_bytes)
          and count_over_time(max by (job, server) (shardline_disk_used_bytes)[7d:30m]) > 12
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "At its present growth, the disk of {{ $labels.server }} is full within 60 days."

      - alert: ShardlineDiskCapacityUnknown
        expr: max by (job, server) (shardline_disk_used_bytes) unless on (job, server) shardline_disk_capacity_bytes
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Nothing warns of a full disk on {{ $labels.server }}. Give the server a 'disk' in the rules."

      # By shard where one is slow; else for the job, if a statement's steps add up to that. Prometheus 3 writes le="2.0".
      - alert: ShardlineQueriesOver2s
        expr: >
          sum by (job, database, shard) (
            increase(shardline_query_duration_seconds_bucket{le="+Inf"}[5m])
            - ignoring (le) increase(shardline_query_duration_seconds_bucket{le=~"2(\\.0)?"}[5m])) > 0.5
          or on (job) sum by (job) (
            increase(shardline_statement_duration_seconds_bucket{le="+Inf"}[5m])
            - ignoring (le) increase(shardline_statement_duration_seconds_bucket{le=~"2(\\.0)?"}[5m])) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "Statements took over 2 s{{ with $labels.shard }} on shard {{ . }}{{ end }}. See SHOW SLOW QUERIES."

      - alert: ShardlinePoolExhausted
        expr: sum by (job, instance, server) (min_over_time(shardline_pool_waiting[2m])) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Statements on {{ $labels.instance }} keep waiting for a connection to {{ $labels.server }}."

      # Proxies that read different files number their versions differently, so this compares the texts.
      - alert: ShardlineProxiesOnDifferentVersions
        expr: min by (job) (shardline_rules_checksum) != max by (job) (shardline_rules_checksum)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The proxies run different versions of the rules. See SHOW PROXIES."

      - alert: ShardlineRulesRejected
        expr: max by (job) (shardline_rules_last_edit_rejected) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The latest edit of the rules was rejected. SHOW PROXIES has the reason."

      - alert: ShardlineInDoubtTransactions
        expr: max by (job, server) (shardline_unresolved_branches) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Interrupted commits hold locks on {{ $labels.server }}. See SHOW IN-DOUBT TRANSACTIONS."

      - alert: ShardlineDerivedTableStale
        expr: min by (job, database, table) (shardline_derived_age_seconds - shardline_derived_allowed_age_seconds) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The derived table {{ $labels.database }}.{{ $labels.table }} is behind. See SHOW DERIVED TABLES."

      - alert: ShardlineDerivedTableFailed
        expr: max by (job, database, table) (shardline_derived_failed) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The derived table {{ $labels.database }}.{{ $labels.table }} cannot be refreshed. See SHOW DERIVED TABLES."

      # The next run compares with the new count and passes, so this goes by the time of the failure.
      - alert: ShardlineRowCountSwing
        expr: >
          max by (job, database, table) (shardline_quality_failed{check="row-swing"}) > 0
          or time() - (max by (job, database, table) (shardline_quality_last_failure_timestamp_seconds{check="row-swing"}) > 0) < 3600
        labels: {severity: warning}
        annotations:
          summary: "The number of rows in {{ $labels.database }}.{{ $labels.table }} has swung. See SHOW QUALITY CHECKS."

      - alert: ShardlineNullRate
        expr: max by (job, database, table, check) (shardline_quality_failed{check=~"null-rate.*"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} fails the check {{ $labels.check }}. See SHOW QUALITY CHECKS."

      - alert: ShardlineDuplicateKeys
        expr: max by (job, database, table, check) (shardline_quality_failed{check=~"duplicates.*"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} fails the check {{ $labels.check }}. See SHOW QUALITY CHECKS."

      - alert: ShardlineQualityCheckNotRunning
        expr: max by (job, database, table, check) (shardline_quality_error + shardline_quality_overdue) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The check {{ $labels.check }} of {{ $labels.database }}.{{ $labels.table }} does not run. See SHOW QUALITY CHECKS."

      - alert: ShardlineJobFailed
        expr: max by (job) (shardline_move_failed) > 0 or max by (job) (shardline_schema_unfinished_changes) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A resharding or a schema change has failed. See SHOW JOBS."

      # A runner that is killed records no failure.
      - alert: ShardlineJobStalled
        expr: >
          min by (job) (shardline_move_report_age_seconds) > 600
          and on (job) shardline_move_phase{phase=~"preparing|copying|verifying"}
          unless on (job) shardline_move_failed == 1
          unless on (job) shardline_move_paused == 1
        labels: {severity: warning}
        annotations:
          summary: "Nothing has worked on the resharding for 10 minutes. See SHOW JOBS."
