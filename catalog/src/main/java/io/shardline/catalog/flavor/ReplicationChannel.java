package io.shardline.catalog.flavor;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * One source that a replica copies from.
 *
 * @param running whether it is both connected to the source and applying what it receives
 * @param errorNumber why it stopped, or 0. The error's text is left out because it can quote rows.
 */
public record ReplicationChannel(long sourceServerId, boolean running, long errorNumber, SchemaFilter filter) {
    static List<ReplicationChannel> read(Connection replica, String statusSql) throws SQLException {
        return StatusRow.all(replica, statusSql).stream()
                .map(status -> new ReplicationChannel(
                        status.number("Source_Server_Id"),
                        status.text("Replica_IO_Running").equals("Yes")
                                && status.text("Replica_SQL_Running").equals("Yes"),
                        Math.max(status.number("Last_IO_Errno"), status.number("Last_SQL_Errno")),
                        SchemaFilter.ofChannel(status)))
                .toList();
    }
}
