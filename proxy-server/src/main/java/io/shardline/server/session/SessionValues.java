package io.shardline.server.session;

import io.shardline.catalog.flavor.Flavor;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.SqlText;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Writes a session's own values as SQL of the type that one server would give them. None can be taken for an ordinal. */
public final class SessionValues {
    private SessionValues() {}

    static String sql(SessionValue value, Session session) {
        Flavor flavor = session.generation().flavor();
        History history = session.history();
        String user = session.context().user().name();
        return switch (value) {
            case DATABASE -> text(session.context().database());
            case DATABASE_CHARSET -> text(session.databaseCollation().replaceFirst("_.*", ""));
            case DATABASE_COLLATION -> text(session.databaseCollation());
            case USER -> text(user + "@" + session.client().host());
            case CURRENT_USER -> text(user + "@%");
            case VERSION_COMMENT -> text("Shardline");
            case CONNECTION_ID -> unsigned(session.client().connectionId());
            case LAST_INSERT_ID -> unsigned(history.lastInsertId());
            case ROW_COUNT -> signed(history.rowCount());
            case FOUND_ROWS -> signed(history.foundRows());
            case WARNING_COUNT -> unsigned(history.warningCount());
            case ERROR_COUNT -> unsigned(history.errorCount());
            case AUTOCOMMIT -> signed(session.transactions().isAutocommit() ? 1 : 0);
            case IN_TRANSACTION -> unsigned(session.transactions().isActive() ? 1 : 0);
            case WAIT_TIMEOUT -> unsigned(session.waitTimeoutSeconds());
            case NET_WRITE_TIMEOUT -> unsigned(session.netWriteTimeoutSeconds());
            case ISOLATION -> "@@session." + flavor.isolationVariable();
            case READ_ONLY -> "@@session." + flavor.readOnlyVariable();
            case GLOBAL_ISOLATION -> "@@global." + flavor.isolationVariable();
            case GLOBAL_READ_ONLY -> "@@global." + flavor.readOnlyVariable();
        };
    }

    private static String text(@Nullable String value) {
        return value == null
                ? "CAST(NULL AS CHAR)"
                : "(" + SqlText.hexString("utf8mb3", value.getBytes(StandardCharsets.UTF_8)) + ")";
    }

    /** A bit operation is BIGINT UNSIGNED on every server, where a CAST takes the narrowest type. */
    public static String unsigned(long value) {
        return "(" + Long.toUnsignedString(value) + "|0)";
    }

    private static String signed(long value) {
        return "IF(1," + value + "," + Long.MAX_VALUE + ")";
    }
}
