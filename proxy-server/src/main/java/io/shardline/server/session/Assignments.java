package io.shardline.server.session;

import com.google.common.collect.Maps;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Traits;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Brings what a statement assigns on its connection into the session: user variables and LAST_INSERT_ID(). */
public final class Assignments {
    private Assignments() {}

    /**
     * Runs a statement on a connection that has the session's settings.
     *
     * @param names as {@link Traits#assignedVariables()} gives them
     */
    public static <T> CompletableFuture<T> around(
            Session session,
            BackendConnection connection,
            List<String> names,
            Supplier<CompletableFuture<T>> statement) {
        if (names.isEmpty()) {
            return statement.get();
        }
        if (names.contains(Traits.NAMED_LOCKS)) {
            throw ErrorCode.UNSUPPORTED.exception("named-lock functions in a query across shards; call them alone");
        }
        List<String> keys = keys(names);
        // In case they cannot be read back.
        forget(connection, names);
        boolean setsId = names.contains(Traits.LAST_INSERT_ID);
        CompletableFuture<?> ready = setsId
                ? connection.execute("DO LAST_INSERT_ID("
                        + Long.toUnsignedString(session.history().lastInsertId()) + ")")
                : CompletableFuture.completedFuture(null);
        return Failures.always(
                ready.thenCompose(done -> statement.get()),
                // What a failed statement has assigned stays assigned.
                failure -> read(session, connection, keys, setsId));
    }

    /** Has the next borrower's settings overwrite whatever a statement leaves in these variables. */
    public static void forget(BackendConnection connection, List<String> names) {
        connection.noteVariables(Maps.toMap(keys(names), key -> Settings.UNKNOWN));
    }

    private static List<String> keys(List<String> names) {
        return names.stream()
                .filter(name -> !name.equals(Traits.LAST_INSERT_ID))
                .map(Settings::userVariable)
                .distinct()
                .toList();
    }

    private static CompletableFuture<Void> read(
            Session session, BackendConnection connection, List<String> keys, boolean setsId) {
        CompletableFuture<CollectedRows> read = connection.select(keys.stream()
                .map(key -> ", " + VariableValue.columns(key))
                .collect(Collectors.joining("", "SELECT " + VariableValue.binary("LAST_INSERT_ID()"), " LIMIT 1")));
        connection.flush();
        return read.thenAccept(rows -> {
            Map<String, VariableValue> values = new HashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                values.put(keys.get(i), VariableValue.of(rows, 1 + i * VariableValue.COLUMNS));
            }
            connection.noteVariables(Maps.transformValues(values, VariableValue::sql));
            session.assign(values);
            if (setsId) {
                session.history().assignLastInsertId(Long.parseUnsignedLong(rows.text(0, 0)));
            }
        });
    }
}
