package io.shardline.migration.copy;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.RowReader;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a part that has no key with a single query. No other scan can go on where it stopped. */
final class WholeScan implements Scan {
    private static final Logger LOG = LoggerFactory.getLogger(WholeScan.class);

    private final ServerPools servers;
    private final Part part;
    private final Columns columns;
    private volatile @Nullable Connection connection;
    private volatile boolean ended;
    private @Nullable ResultSet result;

    WholeScan(ServerPools servers, Part part, Columns columns) {
        this.servers = servers;
        this.part = part;
        this.columns = columns;
    }

    @Override
    public Part part() {
        return part;
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public @Nullable Row passed() {
        return null;
    }

    @Override
    public void resumeAfter(Optional<Row> earlier) {
        ended = earlier.isEmpty();
    }

    @Override
    public synchronized List<Row> next(int limit) throws SQLException {
        List<Row> rows = new ArrayList<>();
        for (long bytes = 0; !ended && rows.size() < limit && bytes < RowReader.BUDGET; ) {
            ResultSet open = result();
            if (open.next()) {
                Row row = columns.read(open);
                rows.add(row);
                bytes += row.bytes();
            } else {
                ended = true;
                open.getStatement().getConnection().close();
            }
        }
        return rows;
    }

    private ResultSet result() throws SQLException {
        if (result == null) {
            Connection opened = servers.dedicated(part.server());
            connection = opened;
            Statement statement = opened.createStatement();
            statement.setEscapeProcessing(false);
            statement.setFetchSize(1);
            result = statement.executeQuery("SELECT " + columns.selectList() + " FROM " + part.sql());
        }
        return result;
    }

    /** Closing the connection would read the rest of the rows. */
    @Override
    public void abandon() {
        Connection open = connection;
        try {
            if (open != null && !ended) {
                open.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.debug("Cannot end the reading of {}", part, e);
        }
    }
}
