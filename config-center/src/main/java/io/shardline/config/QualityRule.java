package io.shardline.config;

import java.util.List;

/** What is checked of a table's rows, and when. */
public record QualityRule(String table, Schedule schedule, List<QualityCheck> checks) {
    public QualityRule {
        checks = List.copyOf(checks);
    }
}
