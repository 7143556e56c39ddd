package io.shardline.server.replica;

import io.shardline.catalog.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The table on each primary that lists the proxies which may write to it. Every statement commits by itself. */
final class ProxyRoster {
    private static final String TABLE = "_shardline.proxies_v1";

    /**
     * One proxy's row.
     *
     * @param beat a count that the proxy raises for as long as it lives
     * @param mayLease whether it has replicas to read from, and so takes the sole-proxy lease when it is alone
     */
    record Member(String id, long beat, boolean mayLease) {}

    private ProxyRoster() {}

    static void add(Connection primary, Member member) throws SQLException {
        requireWritable(primary);
        new Jdbc(primary)
                .execute("CREATE TABLE IF NOT EXISTS " + TABLE
                        + " (id CHAR(36) CHARACTER SET ascii NOT NULL PRIMARY KEY, beat BIGINT NOT NULL,"
                        + " may_lease BOOLEAN NOT NULL) ENGINE=InnoDB");
        write(primary, "REPLACE INTO " + TABLE + " (beat, may_lease, id) VALUES (?, ?, ?)", member);
    }

    /** False if the member is no longer listed. */
    static boolean renew(Connection primary, Member member) throws SQLException {
        return write(primary, "UPDATE " + TABLE + " SET beat = ?, may_lease = ? WHERE id = ?", member) > 0;
    }

    /** Does nothing if the member has renewed since it was read. */
    static void evict(Connection primary, Member member) throws SQLException {
        write(primary, "DELETE FROM " + TABLE + " WHERE beat = ? AND may_lease = ? AND id = ?", member);
    }

    static void remove(Connection primary, String id) throws SQLException {
        requireWritable(primary);
        new Jdbc(primary).execute("DELETE FROM " + TABLE + " WHERE id = ?", id);
    }

    private static int write(Connection primary, String sql, Member member) throws SQLException {
        requireWritable(primary);
        return new Jdbc(primary).execute(sql, member.beat(), member.mayLease(), member.id());
    }

    /** An account with SUPER could write to a demoted primary all the same, and so break its replication. */
    private static void requireWritable(Connection primary) throws SQLException {
        if (new Jdbc(primary).isReadOnly()) {
            throw new SQLException("its primary is read-only");
        }
    }

    static List<Member> members(Connection node) throws SQLException {
        return new Jdbc(node)
                .list(
                        "SELECT id, beat, may_lease FROM " + TABLE,
                        row -> new Member(row.getString(1), row.getLong(2), row.getBoolean(3)));
    }

    /** A member's beat as a replica has it; 0 if neither the row nor the table has reached it. */
    static long replicatedBeat(Connection replica, String id) throws SQLException {
        try {
            return members(replica).stream()
                    .filter(member -> member.id().equals(id))
                    .mapToLong(Member::beat)
                    .findAny()
                    .orElse(0);
        } catch (SQLException e) {
            if (Jdbc.isMissingTable(e)) {
                return 0;
            }
            throw e;
        }
    }
}
