package io.shardline.catalog.flavor;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** How a primary logs: under which server id, whether every transaction has a GTID, and for which schemas. */
public record BinaryLog(long serverId, boolean gtids, SchemaFilter filter) {
    static BinaryLog read(Connection primary, String statusSql, boolean gtids) throws SQLException {
        List<StatusRow> status = StatusRow.all(primary, statusSql);
        if (status.isEmpty()) {
            throw new SQLException("its binary log is off (log_bin)");
        }
        long serverId = Long.parseLong(StatusRow.value(primary, "SELECT @@global.server_id"));
        return new BinaryLog(serverId, gtids, SchemaFilter.ofLog(status.get(0)));
    }
}
