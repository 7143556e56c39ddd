package io.shardline.routing.lex;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tokens that read a {@link SessionValue}, and so are replaced before a shard sees them. */
public record SessionReference(int tokenCount, SessionValue value) {
    public static @Nullable SessionReference at(Tokens tokens, int index) {
        TokenKind kind = tokens.kind(index);
        if (kind == TokenKind.SYSTEM_VARIABLE) {
            SessionValue value = variable(SystemVariable.at(tokens, index));
            return value == null ? null : new SessionReference(1, value);
        }
        if (!kind.isName() || tokens.is(index - 1, ".")) {
            return null;
        }
        if (tokens.is(index + 1, "(") && tokens.is(index + 2, ")")) {
            // In "INSERT INTO user () VALUES ()" it is a table.
            boolean table = tokens.is(index + 3, "VALUES") || tokens.is(index - 1, "INTO");
            SessionValue value = table ? null : function(tokens.name(index));
            // Where the statement itself may change the value, the server is given it and keeps it meanwhile.
            boolean changing = value == SessionValue.LAST_INSERT_ID && tokens.assignsLastInsertId();
            return value == null || changing ? null : new SessionReference(3, value);
        }
        return tokens.is(index, "CURRENT_USER") ? new SessionReference(1, SessionValue.CURRENT_USER) : null;
    }

    /** Whether the tokens are a user variable or LAST_INSERT_ID(), which keeps its value throughout the statement. */
    public static boolean isValue(Tokens tokens, int from, int to) {
        if (tokens.kind(from) == TokenKind.USER_VARIABLE) {
            return to == from + 1 && !tokens.assignsVariables();
        }
        SessionReference reference = to - from <= 3 ? at(tokens, from) : null;
        return reference != null && reference.value == SessionValue.LAST_INSERT_ID && reference.tokenCount == to - from;
    }

    /** Whether LAST_INSERT_ID with an argument starts at a token. */
    public static boolean setsLastInsertId(Tokens tokens, int index) {
        return tokens.kind(index).isName()
                && tokens.is(index + 1, "(")
                && !tokens.is(index + 2, ")")
                && !tokens.is(index - 1, ".")
                && tokens.name(index).equalsIgnoreCase("LAST_INSERT_ID");
    }

    private static @Nullable SessionValue function(String name) {
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "DATABASE", "SCHEMA" -> SessionValue.DATABASE;
            case "USER", "SESSION_USER", "SYSTEM_USER" -> SessionValue.USER;
            case "CURRENT_USER" -> SessionValue.CURRENT_USER;
            case "CONNECTION_ID" -> SessionValue.CONNECTION_ID;
            case "LAST_INSERT_ID" -> SessionValue.LAST_INSERT_ID;
            case "ROW_COUNT" -> SessionValue.ROW_COUNT;
            case "FOUND_ROWS" -> SessionValue.FOUND_ROWS;
            default -> null;
        };
    }

    /** The value behind a system variable, if the proxy holds it. */
    public static @Nullable SessionValue variable(SystemVariable variable) {
        boolean global = variable.scope() == SystemVariable.Scope.GLOBAL;
        return switch (variable.name()) {
            case "transaction_isolation", "tx_isolation" ->
                global ? SessionValue.GLOBAL_ISOLATION : SessionValue.ISOLATION;
            case "transaction_read_only", "tx_read_only" ->
                global ? SessionValue.GLOBAL_READ_ONLY : SessionValue.READ_ONLY;
            case "version_comment" -> SessionValue.VERSION_COMMENT;
            default -> global ? null : sessionVariable(variable.name());
        };
    }

    private static @Nullable SessionValue sessionVariable(String name) {
        return switch (name) {
            case "autocommit" -> SessionValue.AUTOCOMMIT;
            case "character_set_database" -> SessionValue.DATABASE_CHARSET;
            case "collation_database" -> SessionValue.DATABASE_COLLATION;
            case "in_transaction" -> SessionValue.IN_TRANSACTION;
            case "last_insert_id", "identity" -> SessionValue.LAST_INSERT_ID;
            case "pseudo_thread_id" -> SessionValue.CONNECTION_ID;
            case "warning_count" -> SessionValue.WARNING_COUNT;
            case "error_count" -> SessionValue.ERROR_COUNT;
            case "wait_timeout" -> SessionValue.WAIT_TIMEOUT;
            case "net_write_timeout" -> SessionValue.NET_WRITE_TIMEOUT;
            default -> null;
        };
    }
}
