package io.shardline.it.bench;

import java.util.Locale;

/** How sysbench sends its statements. */
enum Protocol {
    TEXT("disable"),
    PREPARED("auto");

    private final String sysbenchMode;

    Protocol(String sysbenchMode) {
        this.sysbenchMode = sysbenchMode;
    }

    String option() {
        return "--db-ps-mode=" + sysbenchMode;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
