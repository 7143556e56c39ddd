package io.shardline.migration.derived;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.shardline.catalog.Jdbc;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code _shardline.derived_requests_v1}, through which commands reach the maintainer. It lies beside the statuses. */
final class Requests {
    private static final int LONGEST_DETAIL = 2000;
    private static final String TABLE = "_shardline.derived_requests_v1";
    private static final String CREATE = "CREATE TABLE IF NOT EXISTS " + TABLE + """
             (
              id BIGINT AUTO_INCREMENT PRIMARY KEY, database_name VARCHAR(64) NOT NULL, table_name VARCHAR(64) NOT NULL,
              kind VARCHAR(16) NOT NULL, column_name TEXT NOT NULL, first_day VARCHAR(10) NOT NULL, last_day VARCHAR(10) NOT NULL,
              asked_at DATETIME NOT NULL, succeeded BOOLEAN, differing_rows BIGINT, detail TEXT
            ) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    private Requests() {}

    static void prepare(ServerPools servers, String server) throws SQLException {
        servers.createOwnTable(server, CREATE);
    }

    /** Gives their ids. They appear together, so that the maintainer can order them. */
    static List<Long> submit(ServerPools servers, String server, String database, List<Request> requests)
            throws SQLException {
        prepare(servers, server);
        try (Connection connection = servers.dedicated(server)) {
            Jdbc jdbc = new Jdbc(connection);
            // Those of commands that were killed.
            jdbc.execute("DELETE FROM " + TABLE + " WHERE succeeded IS NOT NULL AND asked_at < NOW() - INTERVAL 7 DAY");
            jdbc.execute("START TRANSACTION");
            List<Long> ids = new ArrayList<>();
            for (Request request : requests) {
                Request.Days days = request.days();
                jdbc.execute(
                        "INSERT INTO " + TABLE
                                + " (database_name, table_name, kind, column_name, first_day, last_day, asked_at)"
                                + " VALUES (?, ?, ?, ?, ?, ?, NOW())",
                        database,
                        request.table(),
                        request.kind().name(),
                        days == null ? "" : Strings.nullToEmpty(days.column()),
                        days == null ? "" : days.first().toString(),
                        days == null ? "" : days.last().toString());
                ids.add(jdbc.number("SELECT LAST_INSERT_ID()"));
            }
            jdbc.execute("COMMIT");
            return ids;
        }
    }

    /** Those without an answer, by id. */
    static Map<Long, Request> open(Jdbc jdbc, String database) throws SQLException {
        return ImmutableMap.copyOf(jdbc.list(
                "SELECT id, table_name, kind, column_name, first_day, last_day FROM " + TABLE
                        + " WHERE database_name = ? AND succeeded IS NULL",
                row -> Map.entry(row.getLong(1), request(row)),
                database));
    }

    private static Request request(ResultSet row) throws SQLException {
        return new Request(
                row.getString(2),
                Request.Kind.valueOf(row.getString(3)),
                row.getString(5).isEmpty()
                        ? null
                        : new Request.Days(
                                Strings.emptyToNull(row.getString(4)),
                                LocalDate.parse(row.getString(5)),
                                LocalDate.parse(row.getString(6))));
    }

    static void answer(Jdbc jdbc, long id, Answer answer) throws SQLException {
        jdbc.execute(
                "UPDATE " + TABLE + " SET succeeded = ?, differing_rows = ?, detail = ? WHERE id = ?",
                answer.succeeded(),
                answer.rows(),
                Ascii.truncate(answer.detail(), LONGEST_DETAIL, "..."),
                id);
    }

    /** Empty while it is open. */
    static Optional<Answer> answerTo(Jdbc jdbc, long id) throws SQLException {
        return jdbc
                .list(
                        "SELECT succeeded, differing_rows, detail FROM " + TABLE + " WHERE id = ?",
                        row -> row.getObject(1) == null
                                ? Optional.<Answer>empty()
                                : Optional.of(new Answer(row.getBoolean(1), row.getLong(2), row.getString(3))),
                        id)
                .stream()
                .findFirst()
                .orElse(Optional.of(Answer.failed("the request has been lost; run the command again")));
    }

    static void withdraw(Jdbc jdbc, long id) throws SQLException {
        jdbc.execute("DELETE FROM " + TABLE + " WHERE id = ?", id);
    }
}
