package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Learns from a session's own connection which temporary tables it has. No information_schema lists them. */
final class TemporaryTables {
    private TemporaryTables() {}

    /** Looks at the tables that a statement may have changed. */
    static CompletableFuture<Void> refresh(Session session, BackendConnection connection, List<PhysicalTable> tables) {
        CompletableFuture<?> adopted = connection.adopt(session.settings().with(StepResults.forStoring(session)));
        CompletableFuture<?> done = adopted == null ? CompletableFuture.completedFuture(null) : adopted;
        connection.flush();
        for (PhysicalTable table : tables) {
            done = done.thenCompose(previous -> read(connection, table))
                    .thenAccept(schema -> replace(session, table, schema));
        }
        return done.whenComplete((read, failure) -> {
                    if (failure != null) {
                        // It may hold a table that the session does not know of.
                        connection.close();
                    }
                })
                .thenRun(() -> {});
    }

    /** Stops keeping a server's connection for temporary tables if it has none. */
    static CompletableFuture<Void> letGo(Session session, String server) {
        return session.context().temporaryTables().stream()
                        .anyMatch(table ->
                                table.physicalTables().get(0).shard().server().equals(server))
                ? CompletableFuture.completedFuture(null)
                : session.pins().release(server, Pins.Use.TEMPORARY_TABLES);
    }

    private static void replace(Session session, PhysicalTable table, Optional<TableSchema> schema) {
        List<LogicalTable> all = new ArrayList<>(session.context().temporaryTables());
        all.removeIf(each -> each.physicalTables().contains(table));
        schema.ifPresent(found -> all.add(LogicalTable.temporary(table.shard(), table.name(), found)));
        session.setTemporaryTables(all);
    }

    /** Empty unless the name is a temporary table's. */
    private static CompletableFuture<Optional<TableSchema>> read(BackendConnection connection, PhysicalTable table) {
        return show("CREATE TABLE", table, connection)
                .thenApply(rows -> rows.text(0, 1))
                .exceptionally(failure -> {
                    SqlException error = Failures.toError(failure);
                    if (error.is(ErrorCode.CONNECTION_LOST) || error.is(ErrorCode.INTERRUPTED)) {
                        throw error;
                    }
                    return "";
                })
                .thenCompose(definition -> !definition.startsWith("CREATE TEMPORARY")
                        ? CompletableFuture.completedFuture(Optional.empty())
                        : show("FULL COLUMNS FROM", table, connection)
                                .thenCombine(
                                        show("INDEX FROM", table, connection),
                                        (columns, indexes) -> Optional.of(schema(definition, columns, indexes))));
    }

    private static CompletableFuture<CollectedRows> show(
            String what, PhysicalTable table, BackendConnection connection) {
        CompletableFuture<CollectedRows> shown =
                connection.select("SHOW " + what + " " + new String(table.qualifiedName(), StandardCharsets.UTF_8));
        connection.flush();
        return shown;
    }

    private static TableSchema schema(String definition, CollectedRows columns, CollectedRows indexes) {
        Map<String, List<String>> keys = new LinkedHashMap<>();
        for (int row = 0; row < indexes.size(); row++) {
            if (indexes.text(row, 1).equals("0")) {
                // A prefix or an expression gets the empty name, which keeps the rest from passing for a key.
                boolean whole = indexes.bytes(row, 4) != null && indexes.bytes(row, 7) == null;
                keys.computeIfAbsent(indexes.text(row, 2), name -> new ArrayList<>())
                        .add(whole ? indexes.text(row, 4) : "");
            }
        }
        // Each column has a line of its own, after the first.
        List<String> lines = definition.lines().toList();
        return new TableSchema(
                IntStream.range(0, columns.size())
                        .mapToObj(row -> column(columns, row, lines.get(row + 1)))
                        .toList(),
                List.copyOf(keys.values()),
                List.copyOf(keys.keySet()),
                false);
    }

    private static ColumnSchema column(CollectedRows columns, int row, String line) {
        String type = columns.text(row, 1);
        String dataType = line.contains(" CHECK (json_valid(") ? "json" : type.replaceFirst("(?s)\\W.*", "");
        String collation = columns.text(row, 2, StandardCharsets.UTF_8);
        boolean nullable = columns.text(row, 3).equals("YES");
        String given = columns.text(row, 5, StandardCharsets.UTF_8);
        String extra = Objects.requireNonNullElse(columns.text(row, 6, StandardCharsets.UTF_8), "")
                .toUpperCase(Locale.ROOT);
        return new ColumnSchema(
                columns.text(row, 0),
                dataType,
                type,
                collation == null ? null : collation.replaceFirst("_.*", ""),
                collation,
                nullable,
                given != null && line.contains(" DEFAULT " + given) && !given.isEmpty()
                        ? given
                        : ColumnSchema.mySqlDefault(given, dataType, nullable, extra.contains("DEFAULT_GENERATED")),
                extra.contains("AUTO_INCREMENT"),
                extra.contains("INVISIBLE"),
                extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED"),
                extra.contains("ON UPDATE"));
    }
}
