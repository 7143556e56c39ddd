package io.shardline.server.admin;

import static io.shardline.server.admin.Column.decimal;
import static io.shardline.server.admin.Column.text;
import static io.shardline.server.admin.Column.whole;

import io.shardline.server.storage.Disk;
import io.shardline.server.storage.TableSpread;
import java.time.Duration;
import java.util.List;

/** What the servers hold, by their own estimates. */
final class StorageViews {
    static final View<TableSpread.Part> TABLE_SIZES = View.<TableSpread.Part>of(
                    "TABLE SIZES",
                    "The estimated rows and bytes of each physical table",
                    sources -> sources.storage().latest().tables().stream()
                            .flatMap(table -> table.parts().stream())
                            .toList(),
                    List.of(
                            text("Db", part -> part.table().shard().database()),
                            text("Table", part -> part.table().logicalName()),
                            text("Shard", part -> part.table().shard().name()),
                            text("Server", part -> part.table().shard().server()),
                            text("Physical_table", TableSpread.Part::table),
                            whole("Rows", part -> part.size().rows()),
                            whole("Bytes", part -> part.size().bytes())))
            .withSizes();

    static final View<TableSpread> SKEW = View.<TableSpread>of(
                    "SKEW",
                    "For each sharded table, the rows of its largest physical table over the mean; 1 is even",
                    sources -> sources.storage().latest().shardedTables(),
                    List.of(
                            text("Db", spread -> spread.table().database()),
                            text("Table", spread -> spread.table().name()),
                            decimal("Skew", TableSpread::skew),
                            whole("Physical_tables", spread -> spread.parts().size()),
                            whole("Rows", spread -> spread.total().rows()),
                            whole("Bytes", spread -> spread.total().bytes()),
                            text(
                                    "Largest_shard",
                                    spread -> spread.largest().table().shard().name()),
                            whole(
                                    "Largest_rows",
                                    spread -> spread.largest().size().rows())))
            .withSizes();

    static final View<Disk> DISKS = View.<Disk>of(
                    "DISKS",
                    "Each primary's disk use, its growth since this proxy started, and the days until it is full",
                    sources -> sources.storage().latest().disks(),
                    List.of(
                            text("Server", Disk::server),
                            whole("Used_bytes", Disk::usedBytes),
                            whole("Capacity_bytes", Disk::capacityBytes),
                            whole(
                                    "Bytes_per_day",
                                    disk -> disk.growth() == null
                                            ? null
                                            : disk.growth().bytesPer(Duration.ofDays(1))),
                            whole("Days_left", Disk::daysLeft)))
            .withSizes();

    private StorageViews() {}
}
