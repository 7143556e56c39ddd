package io.shardline.config;

import java.time.Duration;

/** How a derived table follows its sources. */
public sealed interface Refresh {
    /** The word that the rules have for it. */
    String mode();

    /** The age from which the table counts as stale. */
    default Duration allowedAge() {
        return this instanceof Full full
                ? full.schedule().allowedAge()
                : this instanceof Incremental incremental
                        ? incremental.schedule().allowedAge()
                        : Schedule.GRACE;
    }

    /** From the binary logs. */
    record Live() implements Refresh {
        @Override
        public String mode() {
            return "live";
        }
    }

    /** By a column, bare or after a table's alias, that holds the time of each row's last change. */
    record Incremental(String by, Schedule schedule) implements Refresh {
        @Override
        public String mode() {
            return "incremental";
        }
    }

    /** By a new build each time. */
    record Full(Schedule schedule) implements Refresh {
        @Override
        public String mode() {
            return "full";
        }
    }
}
