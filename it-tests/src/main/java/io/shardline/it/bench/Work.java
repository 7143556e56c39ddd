package io.shardline.it.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;
import java.util.function.Consumer;

/** What can be measured. */
enum Work {
    POINT(Oltp::pointSelects),
    LATENCY(Oltp::latency),
    UNSHARDED(Oltp::unsharded),
    SHARDED(Oltp::sharded),
    STREAM(Bulk::streams),
    LOAD(Bulk::loads),
    GROUP(Bulk::groups),
    JOIN(AcrossShards::joins),
    TRANSFER(AcrossShards::transfers),
    SHAPES(Crowds::shapes),
    IDLE(Crowds::idleClients),
    CONNECT(Crowds::connects),
    TABLES(Crowds::tables),
    STATEMENTS(Features::statements),
    METADATA(Features::metadata),
    REPLICAS(Features::replicas),
    TLS(Features::tls),
    RESHARD(Reshard::run),
    DERIVED(Derived::run);

    private interface Measurement {
        void run(Rig rig, Consumer<Finding> report) throws IOException, SQLException;
    }

    @SuppressWarnings("ImmutableEnumChecker") // They are static methods.
    private final Measurement measurement;

    Work(Measurement measurement) {
        this.measurement = measurement;
    }

    void measure(Rig rig, Consumer<Finding> report) throws IOException, SQLException {
        measurement.run(rig, report);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
