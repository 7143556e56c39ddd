package io.shardline.server.storage;

import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.config.BuildName;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reports the latest samples. Only the tables that the rules shard have series, so clients cannot add any. */
final class StorageCollector extends Collector {
    private final Supplier<Storage> latest;

    StorageCollector(Supplier<Storage> latest) {
        this.latest = latest;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        Storage storage = latest.get();
        return Stream.of(disks(storage), shards(storage), tables(storage))
                .flatMap(List::stream)
                .toList();
    }

    private static List<MetricFamilySamples> disks(Storage storage) {
        GaugeMetricFamily used =
                gauge("disk_used_bytes", "Size of the shards and binary logs on a server's primary.", "server");
        GaugeMetricFamily capacity = gauge("disk_capacity_bytes", "The room for them, if it is known.", "server");
        GaugeMetricFamily growth =
                gauge("disk_growth_bytes_per_second", "Growth of the space in use, over a week at most.", "server");
        for (Disk disk : storage.disks()) {
            List<String> server = List.of(disk.server());
            used.addMetric(server, (double) disk.usedBytes());
            if (disk.capacityBytes() != null) {
                capacity.addMetric(server, disk.capacityBytes().doubleValue());
            }
            if (disk.growth() != null) {
                growth.addMetric(server, disk.growth().bytesPer(Duration.ofSeconds(1)));
            }
        }
        return List.of(used, capacity, growth);
    }

    private static List<MetricFamilySamples> shards(Storage storage) {
        GaugeMetricFamily bytes =
                gauge("shard_size_bytes", "Estimated size of a shard's rows and indexes.", "database", "shard");
        for (LogicalDatabase database : storage.topology().databases()) {
            for (Shard shard : database.shards()) {
                Size size = storage.of(shard);
                if (size != null) {
                    bytes.addMetric(List.of(shard.database(), shard.name()), (double) size.bytes());
                }
            }
        }
        return List.of(bytes);
    }

    private static List<MetricFamilySamples> tables(Storage storage) {
        String[] physical = {"database", "table", "shard", "physical_table"};
        GaugeMetricFamily rows = gauge("table_rows", "Estimated rows of a physical table.", physical);
        GaugeMetricFamily bytes = gauge("table_size_bytes", "Estimated size of its rows and indexes.", physical);
        GaugeMetricFamily skew = gauge(
                "table_skew_ratio", "Rows of a table's largest physical table over the mean.", "database", "table");
        for (TableSpread spread : storage.tables()) {
            LogicalTable table = spread.table();
            if (!table.isSharded()) {
                continue;
            }
            for (TableSpread.Part part : spread.parts()) {
                List<String> labels = List.of(
                        table.database(),
                        table.name(),
                        part.table().shard().name(),
                        // Each full refresh would start new series.
                        BuildName.without(part.table().name()));
                rows.addMetric(labels, (double) part.size().rows());
                bytes.addMetric(labels, (double) part.size().bytes());
            }
            if (spread.isComplete()) {
                skew.addMetric(List.of(table.database(), table.name()), spread.skew());
            }
        }
        return List.of(rows, bytes, skew);
    }

    private static GaugeMetricFamily gauge(String name, String help, String... labels) {
        return new GaugeMetricFamily("shardline_" + name, help, List.of(labels));
    }
}
