package io.shardline.config;

/** How a derived table follows its sources. */
public sealed interface Refresh {
    /** The word that the rules have for it. */
    String mode();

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
