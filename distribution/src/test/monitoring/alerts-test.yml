# For `promtool test rules`. Each alert fires for a series that is ill, and not for one that is well or only briefly ill.
rule_files: [../../main/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a shard that one proxy cannot reach
    interval: 1m
    input_series:
      - {series: 'shardline_shard_up{instance="a", database="shop", shard="s0", server="db0"}', values: '1 0 1 1 1 1'}
      - {series: 'shardline_shard_up{instance="a", database="shop", shard="s2", server="db1"}', values: '1x5'}
      - {series: 'shardline_shard_up{instance="b", database="shop", shard="s2", server="db1"}', values: '1 1 1 0 0 0'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineShardDown, exp_alerts: []}
      - eval_time: 5m
        alertname: ShardlineShardDown
        exp_alerts:
          - exp_labels: {severity: critical, database: shop, shard: s2, server: db1}
            exp_annotations: {summary: "Shard shop.s2 is down. SHOW SERVERS says what ails db1."}

  - name: a proxy, but no other target, that is gone
    interval: 1m
    input_series:
      - {series: 'up{instance="a"}', values: '1 1 0x20'}
      - {series: 'shardline_rules_version{instance="a"}', values: '7 7 stale'}
      - {series: 'up{instance="other"}', values: '0x22'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineProxyDown, exp_alerts: []}
      - eval_time: 20m
        alertname: ShardlineProxyDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "Proxy a does not answer."}

  - name: lag
    interval: 1m
    input_series:
      - {series: 'shardline_replica_lag_seconds{server="db0", address="r1:3306"}', values: '0 60 0 30x4'}
      - {series: 'shardline_replica_lag_seconds{server="db0", address="r2:3306"}', values: '2x7'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineReplicaLag, exp_alerts: []}
      - eval_time: 6m
        alertname: ShardlineReplicaLag
        exp_alerts:
          - exp_labels: {severity: warning, server: db0, address: "r1:3306"}
            exp_annotations: {summary: "Replica r1:3306 of db0 is 30s behind."}

  - name: a replica out of rotation
    interval: 1m
    input_series:
      - {series: 'shardline_replica_in_rotation{server="db0", address="r1:3306"}', values: '1 0x8'}
      - {series: 'shardline_replica_in_rotation{server="db0", address="r2:3306"}', values: '1x9'}
    alert_rule_test:
      - {eval_time: 3m, alertname: ShardlineReplicaOutOfRotation, exp_alerts: []}
      - eval_time: 8m
        alertname: ShardlineReplicaOutOfRotation
        exp_alerts:
          - exp_labels: {severity: warning, server: db0, address: "r1:3306"}
            exp_annotations: {summary: "Replica r1:3306 of db0 takes no reads."}

  - name: skew in a large table, whose rows count once however many proxies report them
    interval: 1m
    input_series:
      - {series: 'shardline_table_skew_ratio{instance="a", database="shop", table="orders"}', values: '1.8x40'}
      - {series: 'shardline_table_rows{instance="a", database="shop", table="orders", shard="s0", physical_table="orders"}', values: '900000x40'}
      - {series: 'shardline_table_rows{instance="a", database="shop", table="orders", shard="s1", physical_table="orders"}', values: '100000x40'}
      - {series: 'shardline_table_skew_ratio{instance="a", database="shop", table="small"}', values: '2x40'}
      - {series: 'shardline_table_rows{instance="a", database="shop", table="small", shard="s0", physical_table="small"}', values: '60000x40'}
      - {series: 'shardline_table_rows{instance="b", database="shop", table="small", shard="s0", physical_table="small"}', values: '60000x40'}
      - {series: 'shardline_table_skew_ratio{instance="a", database="shop", table="even"}', values: '1.1x40'}
      - {series: 'shardline_table_rows{instance="a", database="shop", table="even", shard="s0", physical_table="even"}', values: '900000x40'}
    alert_rule_test:
      - {eval_time: 10m, alertname: ShardlineSkew, exp_alerts: []}
      - eval_time: 35m
        alertname: ShardlineSkew
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: orders}
            exp_annotations: {summary: "One physical table of shop.orders has 1.8 times the mean of rows. See SHOW TABLE SIZES."}

  - name: disks with 50 and 70 days left, at 288 bytes a day, across a change of proxy
    interval: 5m
    input_series:
      - {series: 'shardline_disk_used_bytes{instance="a", server="soon"}', values: '1000+1x59 stale'}
      - {series: 'shardline_disk_used_bytes{instance="b", server="soon"}', values: '_x60 1060+1x60'}
      - {series: 'shardline_disk_capacity_bytes{server="soon"}', values: '15400x120'}
      - {series: 'shardline_disk_used_bytes{server="later"}', values: '1000+1x120'}
      - {series: 'shardline_disk_capacity_bytes{server="later"}', values: '21160x120'}
      - {series: 'shardline_disk_used_bytes{server="steady"}', values: '990x120'}
      - {series: 'shardline_disk_capacity_bytes{server="steady"}', values: '1000x120'}
    alert_rule_test:
      - {eval_time: 5h, alertname: ShardlineDiskFullWithin60Days, exp_alerts: []}
      - eval_time: 8h
        alertname: ShardlineDiskFullWithin60Days
        exp_alerts:
          - exp_labels: {severity: warning, server: soon}
            exp_annotations: {summary: "At its present growth, the disk of soon is full within 60 days."}

  - name: a disk of unknown size
    interval: 1m
    input_series:
      - {series: 'shardline_disk_used_bytes{server="db0"}', values: '5x70'}
      - {series: 'shardline_disk_used_bytes{server="db1"}', values: '5x70'}
      - {series: 'shardline_disk_capacity_bytes{server="db1"}', values: '9x70'}
    alert_rule_test:
      - {eval_time: 30m, alertname: ShardlineDiskCapacityUnknown, exp_alerts: []}
      - eval_time: 65m
        alertname: ShardlineDiskCapacityUnknown
        exp_alerts:
          - exp_labels: {severity: info, server: db0}
            exp_annotations: {summary: "Nothing warns of a full disk on db0. Give the server a 'disk' in the rules."}

  - name: one query over 2 s on one shard
    interval: 1m
    input_series:
      - {series: 'shardline_query_duration_seconds_bucket{database="shop", shard="s0", le="2.0"}', values: '0+100x20'}
      - {series: 'shardline_query_duration_seconds_bucket{database="shop", shard="s0", le="+Inf"}', values: '0+100x20'}
      - {series: 'shardline_query_duration_seconds_bucket{database="shop", shard="s1", le="2.0"}', values: '0+100x20'}
      - {series: 'shardline_query_duration_seconds_bucket{database="shop", shard="s1", le="+Inf"}', values: '0+100x5 601+100x14'}
      - {series: 'shardline_statement_duration_seconds_bucket{tier="gather", le="2.0"}', values: '0x20'}
      - {series: 'shardline_statement_duration_seconds_bucket{tier="gather", le="+Inf"}', values: '0x5 1x14'}
    alert_rule_test:
      - {eval_time: 5m, alertname: ShardlineQueriesOver2s, exp_alerts: []}
      - {eval_time: 15m, alertname: ShardlineQueriesOver2s, exp_alerts: []}
      - eval_time: 7m
        alertname: ShardlineQueriesOver2s
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, shard: s1}
            exp_annotations: {summary: "Statements took over 2 s on shard s1. See SHOW SLOW QUERIES."}

  - name: a statement whose quick steps add up to over 2 s
    interval: 1m
    input_series:
      - {series: 'shardline_query_duration_seconds_bucket{database="shop", shard="s0", le="2"}', values: '0+100x10'}
      - {series: 'shardline_query_duration_seconds_bucket{database="shop", shard="s0", le="+Inf"}', values: '0+100x10'}
      - {series: 'shardline_statement_duration_seconds_bucket{tier="gather", le="2"}', values: '0x10'}
      - {series: 'shardline_statement_duration_seconds_bucket{tier="gather", le="+Inf"}', values: '0x5 1x4'}
    alert_rule_test:
      - {eval_time: 5m, alertname: ShardlineQueriesOver2s, exp_alerts: []}
      - eval_time: 7m
        alertname: ShardlineQueriesOver2s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Statements took over 2 s. See SHOW SLOW QUERIES."}

  - name: a pool that stays exhausted
    interval: 1m
    input_series:
      - {series: 'shardline_pool_waiting{instance="a", server="db0"}', values: '0 4x8'}
      - {series: 'shardline_pool_waiting{instance="a", server="db1"}', values: '0 4 0 4 0 4 0 4 0 4'}
    alert_rule_test:
      - {eval_time: 2m, alertname: ShardlinePoolExhausted, exp_alerts: []}
      - eval_time: 8m
        alertname: ShardlinePoolExhausted
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, server: db0}
            exp_annotations: {summary: "Statements on a keep waiting for a connection to db0."}

  - name: a proxy that stays behind, in one of two clusters
    interval: 1m
    input_series:
      - {series: 'shardline_rules_checksum{job="one", instance="a"}', values: '11 22 22 33x5'}
      - {series: 'shardline_rules_checksum{job="one", instance="b"}', values: '11 11 22x6'}
      - {series: 'shardline_rules_checksum{job="two", instance="c"}', values: '44x8'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineProxiesOnDifferentVersions, exp_alerts: []}
      - {eval_time: 2m, alertname: ShardlineProxiesOnDifferentVersions, exp_alerts: []}
      - eval_time: 7m
        alertname: ShardlineProxiesOnDifferentVersions
        exp_alerts:
          - exp_labels: {severity: warning, job: one}
            exp_annotations: {summary: "The proxies run different versions of the rules. See SHOW PROXIES."}

  - name: rejected rules, until they are put right
    interval: 1m
    input_series:
      - {series: 'shardline_rules_last_edit_rejected{instance="a"}', values: '0 1 1 1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: ShardlineRulesRejected, exp_alerts: []}
      - {eval_time: 4m, alertname: ShardlineRulesRejected, exp_alerts: []}
      - eval_time: 3m
        alertname: ShardlineRulesRejected
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The latest edit of the rules was rejected. SHOW PROXIES has the reason."}

  - name: a branch that recovery does not end
    interval: 1m
    input_series:
      - {series: 'shardline_unresolved_branches{server="db0"}', values: '0 1 0 0 0'}
      - {series: 'shardline_unresolved_branches{server="db1"}', values: '0 0 2 2 2'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineInDoubtTransactions, exp_alerts: []}
      - eval_time: 4m
        alertname: ShardlineInDoubtTransactions
        exp_alerts:
          - exp_labels: {severity: critical, server: db1}
            exp_annotations: {summary: "Interrupted commits hold locks on db1. See SHOW IN-DOUBT TRANSACTIONS."}

  - name: a live table that falls behind and fails, and a daily one that is on time
    interval: 1m
    input_series:
      - {series: 'shardline_derived_age_seconds{database="shop", table="wide"}', values: '0+60x10'}
      - {series: 'shardline_derived_allowed_age_seconds{database="shop", table="wide"}', values: '60x10'}
      - {series: 'shardline_derived_failed{database="shop", table="wide"}', values: '0 1x9'}
      - {series: 'shardline_derived_age_seconds{database="shop", table="daily"}', values: '80000+60x10'}
      - {series: 'shardline_derived_allowed_age_seconds{database="shop", table="daily"}', values: '172860x10'}
      - {series: 'shardline_derived_failed{database="shop", table="daily"}', values: '0x8 1 0'}
    alert_rule_test:
      - {eval_time: 5m, alertname: ShardlineDerivedTableStale, exp_alerts: []}
      - {eval_time: 2m, alertname: ShardlineDerivedTableFailed, exp_alerts: []}
      - eval_time: 9m
        alertname: ShardlineDerivedTableStale
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: wide}
            exp_annotations: {summary: "The derived table shop.wide is behind. See SHOW DERIVED TABLES."}
      - eval_time: 9m
        alertname: ShardlineDerivedTableFailed
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: wide}
            exp_annotations: {summary: "The derived table shop.wide cannot be refreshed. See SHOW DERIVED TABLES."}

  - name: a swing that the next run passes, one that it has yet to, and a table without any
    interval: 1m
    input_series:
      - {series: 'shardline_quality_failed{database="shop", table="orders", check="row-swing"}', values: '0x70'}
      - {series: 'shardline_quality_last_failure_timestamp_seconds{database="shop", table="orders", check="row-swing"}', values: '0 0 90x68'}
      - {series: 'shardline_quality_failed{database="shop", table="daily", check="row-swing"}', values: '0 0 0 1x67'}
      - {series: 'shardline_quality_last_failure_timestamp_seconds{database="shop", table="daily", check="row-swing"}', values: '0 0 0 150x67'}
      - {series: 'shardline_quality_failed{database="shop", table="users", check="row-swing"}', values: '0x70'}
      - {series: 'shardline_quality_last_failure_timestamp_seconds{database="shop", table="users", check="row-swing"}', values: '0x70'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineRowCountSwing, exp_alerts: []}
      - {eval_time: 5m, alertname: ShardlineNullRate, exp_alerts: []}
      - eval_time: 2m
        alertname: ShardlineRowCountSwing
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: orders}
            exp_annotations: {summary: "The number of rows in shop.orders has swung. See SHOW QUALITY CHECKS."}
      - eval_time: 70m
        alertname: ShardlineRowCountSwing
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: daily}
            exp_annotations: {summary: "The number of rows in shop.daily has swung. See SHOW QUALITY CHECKS."}

  - name: too many NULLs, and then duplicates that two proxies report
    interval: 1m
    input_series:
      - {series: 'shardline_quality_failed{database="shop", table="users", check="null-rate(email)"}', values: '0 1 0'}
      - {series: 'shardline_quality_failed{instance="a", database="shop", table="users", check="duplicates(phone)"}', values: '0 0 1'}
      - {series: 'shardline_quality_failed{instance="b", database="shop", table="users", check="duplicates(phone)"}', values: '0 0 1'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineDuplicateKeys, exp_alerts: []}
      - {eval_time: 2m, alertname: ShardlineNullRate, exp_alerts: []}
      - eval_time: 1m
        alertname: ShardlineNullRate
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: users, check: "null-rate(email)"}
            exp_annotations: {summary: "shop.users fails the check null-rate(email). See SHOW QUALITY CHECKS."}
      - eval_time: 2m
        alertname: ShardlineDuplicateKeys
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: users, check: "duplicates(phone)"}
            exp_annotations: {summary: "shop.users fails the check duplicates(phone). See SHOW QUALITY CHECKS."}

  - name: a check that cannot run, and later one that nobody runs
    interval: 1m
    input_series:
      - {series: 'shardline_quality_error{database="shop", table="users", check="null-rate(emial)"}', values: '1x6 0x9'}
      - {series: 'shardline_quality_overdue{database="shop", table="users", check="null-rate(emial)"}', values: '0x15'}
      - {series: 'shardline_quality_error{database="shop", table="orders", check="row-swing"}', values: '0x15'}
      - {series: 'shardline_quality_overdue{database="shop", table="orders", check="row-swing"}', values: '0x6 1x9'}
    alert_rule_test:
      - {eval_time: 4m, alertname: ShardlineQualityCheckNotRunning, exp_alerts: []}
      - eval_time: 6m
        alertname: ShardlineQualityCheckNotRunning
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: users, check: "null-rate(emial)"}
            exp_annotations: {summary: "The check null-rate(emial) of shop.users does not run. See SHOW QUALITY CHECKS."}
      - eval_time: 14m
        alertname: ShardlineQualityCheckNotRunning
        exp_alerts:
          - exp_labels: {severity: warning, database: shop, table: orders, check: row-swing}
            exp_annotations: {summary: "The check row-swing of shop.orders does not run. See SHOW QUALITY CHECKS."}

  - name: a failed resharding, and a half-done schema change
    interval: 1m
    input_series:
      - {series: 'shardline_move_failed{job="one"}', values: '0 0 1 1 1'}
      - {series: 'shardline_schema_unfinished_changes{job="one"}', values: '0x4'}
      - {series: 'shardline_schema_unfinished_changes{job="two"}', values: '0 0 1 1 1'}
    alert_rule_test:
      - {eval_time: 1m, alertname: ShardlineJobFailed, exp_alerts: []}
      - eval_time: 4m
        alertname: ShardlineJobFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: one}
            exp_annotations: {summary: "A resharding or a schema change has failed. See SHOW JOBS."}
          - exp_labels: {severity: warning, job: two}
            exp_annotations: {summary: "A resharding or a schema change has failed. See SHOW JOBS."}

  - name: a copy whose runner is gone
    interval: 1m
    input_series:
      - {series: 'shardline_move_report_age_seconds{job="one"}', values: '0+60x15'}
      - {series: 'shardline_move_phase{job="one", phase="copying"}', values: '1x15'}
      - {series: 'shardline_move_report_age_seconds{job="three"}', values: '0+60x15'}
      - {series: 'shardline_move_phase{job="three", phase="copying"}', values: '1x15'}
      - {series: 'shardline_move_paused{job="three"}', values: '1x15'}
      - {series: 'shardline_move_report_age_seconds{job="two"}', values: '0+60x15'}
      - {series: 'shardline_move_phase{job="two", phase="switched"}', values: '1x15'}
    alert_rule_test:
      - {eval_time: 5m, alertname: ShardlineJobStalled, exp_alerts: []}
      - eval_time: 15m
        alertname: ShardlineJobStalled
        exp_alerts:
          - exp_labels: {severity: warning, job: one}
            exp_annotations: {summary: "Nothing has worked on the resharding for 10 minutes. See SHOW JOBS."}
