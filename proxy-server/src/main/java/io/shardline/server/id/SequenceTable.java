package io.shardline.server.id;

import io.shardline.catalog.IdSchema;
import io.shardline.catalog.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** One table's row in {@code _shardline.id_sequences_v1}, on the server of its database's default shard. */
final class SequenceTable implements SequenceStore {
    private static final String TABLE = IdSchema.SEQUENCES;
    private static final String WHERE = " WHERE database_name = ? AND table_name = ?";
    private static final String SELECT =
            "SELECT next_id, epoch, generation, issuer, quiet_at, " + IdTables.NOW_MILLIS + " FROM " + TABLE + WHERE;

    private final Primaries primaries;
    private final IdHome home;
    private final String database;
    private final String table;

    SequenceTable(Primaries primaries, IdHome home, String database, String table) {
        this.primaries = primaries;
        this.home = home;
        this.database = database;
        this.table = table;
    }

    @Override
    public Reading read() throws SQLException {
        try (Connection primary = primaries.connect(home)) {
            while (true) {
                List<Reading> found = IdTables.queryCreating(
                        primary, IdSchema.CREATE_SEQUENCES, SELECT, SequenceTable::reading, database, table);
                if (!found.isEmpty() && found.get(0).row().issuer().startsWith(IdSchema.MOVED)) {
                    // An edit may have brought the default shard back since.
                    primaries.confirm(database, home);
                    SequenceRow closed = found.get(0).row();
                    replace(closed, SequenceRow.initial().withNext(closed.next()));
                    continue;
                }
                if (!found.isEmpty()) {
                    return found.get(0);
                }
                SequenceRow row = SequenceRow.initial();
                new Jdbc(primary)
                        .execute(
                                "INSERT INTO " + TABLE
                                        + " VALUES (?, ?, ?, ?, ?, '', 0) ON DUPLICATE KEY UPDATE epoch = epoch",
                                database,
                                table,
                                row.next(),
                                row.epoch(),
                                row.generation());
            }
        }
    }

    /** One autocommitted statement, so a proxy that freezes holds no lock that others wait for. */
    @Override
    public boolean replace(SequenceRow expected, SequenceRow changed) throws SQLException {
        if (expected.equals(changed)) {
            return true;
        }
        try (Connection primary = primaries.connect(home)) {
            return new Jdbc(primary)
                            .execute(
                                    "UPDATE " + TABLE
                                            + " SET next_id = ?, epoch = ?, generation = ?, issuer = ?, quiet_at = ?"
                                            + WHERE + " AND next_id = ? AND epoch = ? AND issuer = ?",
                                    changed.next(),
                                    changed.epoch(),
                                    changed.generation(),
                                    changed.issuer(),
                                    changed.quietAt(),
                                    database,
                                    table,
                                    expected.next(),
                                    expected.epoch(),
                                    expected.issuer())
                    > 0;
        }
    }

    private static Reading reading(ResultSet row) throws SQLException {
        return new Reading(
                new SequenceRow(row.getLong(1), row.getLong(2), row.getLong(3), row.getString(4), row.getLong(5)),
                row.getLong(6));
    }
}
