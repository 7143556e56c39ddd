package io.shardline.catalog.move;

import io.shardline.catalog.Jdbc;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stored form of a move: a row of {@code _shardline.moves_v1}. */
final class MoveRows {
    static final String TABLE = "_shardline.moves_v1";
    static final String STATE = "revision, phase, read_percent, writes_stopped, published";

    private static final String DEFINITION = """
            (generation BIGINT PRIMARY KEY, home VARCHAR(64) NOT NULL, from_rules LONGTEXT NOT NULL,
             to_rules LONGTEXT NOT NULL, table_names MEDIUMTEXT NOT NULL, is_rollback BOOLEAN NOT NULL,
             runner_state MEDIUMTEXT NOT NULL, started_at DATETIME(3) NOT NULL, reported_at DATETIME(3) NOT NULL,
             revision BIGINT NOT NULL DEFAULT 1, phase VARCHAR(16) NOT NULL DEFAULT 'PREPARING',
             read_percent INT NOT NULL DEFAULT 0, writes_stopped BOOLEAN NOT NULL DEFAULT FALSE,
             published BOOLEAN NOT NULL DEFAULT FALSE, due_at DATETIME(3) NULL,
             wish VARCHAR(16) NOT NULL DEFAULT 'RUN', runner VARCHAR(255) NOT NULL DEFAULT '', failure TEXT NULL,
             rows_done BIGINT NOT NULL DEFAULT 0, rows_total BIGINT NOT NULL DEFAULT 0,
             rows_per_second BIGINT NOT NULL DEFAULT 0, lag_millis BIGINT NULL, left_millis BIGINT NULL)""";

    private static final String SELECT = "SELECT generation, home, from_rules, to_rules, table_names, is_rollback, "
            + STATE + ", wish, runner, runner_state, failure, rows_done, rows_total, rows_per_second, lag_millis,"
            + " left_millis, TIMESTAMPDIFF(MICROSECOND, '1970-01-01', started_at) AS started,"
            + " TIMESTAMPDIFF(MICROSECOND, reported_at, UTC_TIMESTAMP(3)) AS silence FROM " + TABLE;

    private MoveRows() {}

    static void createTable(Jdbc jdbc, String name, String definition) throws SQLException {
        jdbc.execute("CREATE TABLE IF NOT EXISTS " + name + " " + definition
                + " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
    }

    static void insert(Jdbc jdbc, MovePlan plan, String runnerState) throws SQLException {
        jdbc.execute("CREATE SCHEMA IF NOT EXISTS _shardline CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
        createTable(jdbc, TABLE, DEFINITION);
        Attendance.createTable(jdbc);
        jdbc.execute(
                "INSERT INTO " + TABLE + " (generation, home, from_rules, to_rules, table_names, is_rollback,"
                        + " runner_state, started_at, reported_at)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, UTC_TIMESTAMP(3), UTC_TIMESTAMP(3))"
                        + " ON DUPLICATE KEY UPDATE generation = generation",
                plan.generation(),
                plan.home(),
                plan.fromRules(),
                plan.toRules(),
                plan.tables().stream()
                        .map(table -> URLEncoder.encode(table.database(), StandardCharsets.UTF_8) + " "
                                + URLEncoder.encode(table.name(), StandardCharsets.UTF_8))
                        .collect(Collectors.joining("\n")),
                plan.rollback(),
                runnerState);
    }

    /** Empty on a server that has never seen a move. */
    static List<Move> list(Jdbc jdbc, String clause, Object... parameters) throws SQLException {
        return jdbc.listIfExists(SELECT + " " + clause, MoveRows::move, parameters);
    }

    static MoveState state(ResultSet row) throws SQLException {
        return new MoveState(
                row.getLong("revision"),
                Phase.valueOf(row.getString("phase")),
                row.getInt("read_percent"),
                row.getBoolean("writes_stopped"),
                row.getBoolean("published"));
    }

    private static Move move(ResultSet row) throws SQLException {
        return new Move(
                new MovePlan(
                        row.getLong("generation"),
                        row.getString("home"),
                        row.getString("from_rules"),
                        row.getString("to_rules"),
                        tables(row.getString("table_names")),
                        row.getBoolean("is_rollback")),
                state(row),
                Wish.valueOf(row.getString("wish")),
                new Progress(
                        row.getLong("rows_done"),
                        row.getLong("rows_total"),
                        row.getLong("rows_per_second"),
                        millis(row, "lag_millis"),
                        millis(row, "left_millis")),
                row.getString("runner"),
                row.getString("runner_state"),
                row.getString("failure"),
                Instant.EPOCH.plus(row.getLong("started"), ChronoUnit.MICROS),
                Duration.of(row.getLong("silence"), ChronoUnit.MICROS));
    }

    private static List<MovingTable> tables(String lines) {
        return lines.lines()
                .map(line -> line.split(" ", 2))
                .map(names -> new MovingTable(
                        URLDecoder.decode(names[0], StandardCharsets.UTF_8),
                        URLDecoder.decode(names[1], StandardCharsets.UTF_8)))
                .toList();
    }

    private static @Nullable Duration millis(ResultSet row, String column) throws SQLException {
        long millis = row.getLong(column);
        return row.wasNull() ? null : Duration.ofMillis(millis);
    }
}
