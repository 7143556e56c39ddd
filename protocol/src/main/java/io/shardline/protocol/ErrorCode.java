package io.shardline.protocol;

import java.util.Locale;

/**
 * Every error that the proxy raises itself. Where one server would give an error, the entry has MySQL's own code and
 * text. The rest are numbered from 9001 and name a remedy. docs/errors.md is generated from this list.
 */
public enum ErrorCode {
    TOO_MANY_CONNECTIONS(1040, "08004", "Too many connections"),
    BAD_HANDSHAKE(1043, "08S01", "Bad handshake"),
    DATABASE_ACCESS_DENIED(1044, "42000", "Access denied for user '%s'@'%%' to database '%s'"),
    ACCESS_DENIED(1045, "28000", "Access denied for user '%s'@'%s' (using password: %s)"),
    NO_DATABASE(1046, "3D000", "No database selected"),
    UNKNOWN_COMMAND(1047, "08S01", "Unknown command"),
    COLUMN_CANNOT_BE_NULL(1048, "23000", "Column '%s' cannot be null"),
    UNKNOWN_DATABASE(1049, "42000", "Unknown database '%s'"),
    DATABASE_EXISTS(1007, "HY000", "Can't create database '%s'; database exists"),
    TABLE_EXISTS(1050, "42S01", "Table '%s' already exists"),
    UNKNOWN_TABLE(1051, "42S02", "Unknown table '%s'"),
    AMBIGUOUS_COLUMN(1052, "23000", "Column '%s' in %s is ambiguous"),
    UNKNOWN_COLUMN(1054, "42S22", "Unknown column '%s' in '%s'"),
    SYNTAX(1064, "42000", "You have an error in your SQL syntax near '%s'"),
    EMPTY_QUERY(1065, "42000", "Query was empty"),
    DUPLICATE_ALIAS(1066, "42000", "Not unique table/alias: '%s'"),
    WRONG_FIELD_TERMINATORS(1083, "42000", "Field separator argument is not what is expected; check the manual"),
    UPDATE_TABLE_USED(1093, "HY000", "You can't specify target table '%s' for update in FROM clause"),
    UNKNOWN_THREAD(1094, "HY000", "Unknown thread id: %s"),
    KILL_DENIED(1095, "HY000", "You are not owner of thread %s"),
    TABLE_NOT_LOCKED_FOR_WRITE(1099, "HY000", "Table '%s' was locked with a READ lock and can't be updated"),
    TABLE_NOT_LOCKED(1100, "HY000", "Table '%s' was not locked with LOCK TABLES"),
    UNKNOWN_SYSTEM_TABLE(1109, "42S02", "Unknown table '%s' in %s"),
    COLUMN_SPECIFIED_TWICE(1110, "42000", "Column '%s' specified twice"),
    INVALID_GROUP_FUNCTION(1111, "HY000", "Invalid use of group function"),
    UNKNOWN_CHARACTER_SET(1115, "42000", "Unknown character set: '%s'"),
    VALUE_COUNT(1136, "21S01", "Column count doesn't match value count at row %s"),
    COMMAND_DENIED(1142, "42000", "%s command denied to user '%s'@'%%' for table '%s'"),
    NO_SUCH_TABLE(1146, "42S02", "Table '%s.%s' doesn't exist"),
    PACKET_TOO_LARGE(1153, "08S01", "Got a packet bigger than 'max_allowed_packet' bytes"),
    PACKETS_OUT_OF_ORDER(1156, "08S01", "Got packets out of order"),
    WRONG_ARGUMENTS(1210, "HY000", "Incorrect arguments to %s"),
    DEADLOCK(1213, "40001", "Deadlock found when trying to get lock; try restarting transaction"),
    WRONG_USAGE(1221, "HY000", "Incorrect usage of %s and %s"),
    USER_LIMIT_REACHED(1226, "42000", "User '%s' has exceeded the '%s' resource (current value: %s)"),
    PRIVILEGE_NEEDED(1227, "42000", "Access denied; you need (at least one of) the %s privilege(s) for this operation"),
    WRONG_VALUE_FOR_VARIABLE(1231, "42000", "Variable '%s' can't be set to the value of '%s'"),
    UNKNOWN_STATEMENT(1243, "HY000", "Unknown prepared statement handler (%s) given to %s"),
    TOO_FEW_FIELDS(1261, "01000", "Row %s doesn't contain data for all columns"),
    TOO_MANY_FIELDS(1262, "01000", "Row %s was truncated; it contained more data than there were input columns"),
    NULL_FIELD(1263, "22004", "Column set to default value; NULL supplied to NOT NULL column '%s' at row %s"),
    OUT_OF_RANGE(1264, "22003", "Out of range value for column '%s' at row %s"),
    NOT_UPDATABLE(1288, "HY000", "The target table %s of the %s is not updatable"),
    NOT_PREPARABLE(1295, "HY000", "This command is not supported in the prepared statement protocol yet"),
    NO_SUCH_ROUTINE(1305, "42000", "%s %s does not exist"),
    INTERRUPTED(1317, "70100", "Query execution was interrupted"),
    WRONG_OBJECT(1347, "HY000", "'%s.%s' is not of type '%s'"),
    COLUMN_NOT_UPDATABLE(1348, "HY000", "Column '%s' is not updatable"),
    VIEW_INVALID(
            1356,
            "HY000",
            "View '%s.%s' references invalid table(s) or column(s) or function(s) or definer/invoker of view lack rights to use them"),
    NO_DEFAULT_VALUE(1364, "HY000", "Field '%s' doesn't have a default value"),
    TOO_MANY_PLACEHOLDERS(1390, "HY000", "Prepared statement contains too many placeholders"),
    DEFINITION_CHANGED(1412, "HY000", "Table definition has changed, please retry transaction"),
    NO_OPEN_CURSOR(1421, "HY000", "The statement (%s) has no open cursor"),
    TOO_MANY_STATEMENTS(1461, "42000", "Can't create more than %s prepared statements on one connection"),
    NOT_INSERTABLE(1471, "HY000", "The target table %s of the INSERT is not insertable-into"),
    TRANSACTION_IN_PROGRESS(
            1568, "25001", "Transaction characteristics can't be changed while a transaction is in progress"),
    NEEDS_REPREPARE(1615, "HY000", "Prepared statement needs to be re-prepared"),
    NON_ASCII_SEPARATOR(1638, "HY000", "Non-ASCII separator arguments are not fully supported"),
    VALUE_OUT_OF_RANGE(1690, "22003", "%s value is out of range in '%s'"),
    INVALID_CONDITION_NUMBER(1758, "35000", "Invalid condition number"),
    READ_ONLY_TRANSACTION(1792, "25006", "Cannot execute statement in a READ ONLY transaction"),
    MALFORMED_PACKET(1835, "HY000", "Malformed communication packet"),
    SUBQUERY_NOT_ALLOWED(1970, "42000", "%s does not support subqueries or stored functions"),
    STATEMENT_TIMEOUT(1969, "70100", "Query execution was interrupted (max_statement_time exceeded)"),
    QUERY_TIMEOUT(3024, "HY000", "Query execution was interrupted, maximum statement execution time exceeded"),
    TLS_REQUIRED(
            3159, "HY000", "Connections using insecure transport are prohibited while require-tls is on for user '%s'"),
    LOCAL_FILES_DISABLED(3948, "42000", "Loading local data is disabled; this must be enabled on the client side"),

    UNSUPPORTED(9001, "42000", "Shardline does not support %s", "See docs/sql.md for what is supported"),
    UNSUPPORTED_ACROSS_SHARDS(
            9002,
            "42000",
            "Shardline cannot answer this statement across shards: %s",
            "Restrict it to one shard key value, or split it"),
    UNREADABLE_STATEMENT(
            9003,
            "42000",
            "Shardline cannot tell where this statement belongs: %s",
            "Check its syntax, or write it in a plainer form"),
    UNPLACEABLE_ROW(
            9004,
            "HY000",
            "Cannot place a row of '%s': %s",
            "Give the shard key as a plain value that the layout covers"),
    UNSAFE_DDL(9006, "42000", "Cannot apply this change to '%s': %s", "Change the statement or the rules"),
    INCOMPLETE_DDL(
            9007,
            "HY000",
            "The change reached %s of %s physical tables, but not those on %s: %s",
            "Remove the cause and repeat the statement, which completes it; see SHOW SCHEMA DRIFT"),
    TABLE_UNUSABLE(9008, "HY000", "Table '%s' cannot be served: %s", "Make the table and its rule agree"),
    LIMIT_EXCEEDED(9009, "54000", "The statement exceeds a limit: %s", "Narrow or split the statement"),
    SERVER_UNAVAILABLE(9010, "HY000", "Cannot reach %s: %s", "Check that server and its entry in the rules"),
    POOL_TIMEOUT(
            9011,
            "HY000",
            "No connection to %s became free within %s ms; all %s are in use",
            "Shorten transactions, or raise the server's pool size"),
    CONNECTION_LOST(
            9012,
            "HY000",
            "Lost the connection to %s%s",
            "An open transaction was rolled back; outside one, check whether a write took effect before repeating it"),
    TRANSACTION_ABORTED(9013, "40000", "The transaction was rolled back: %s", "Send ROLLBACK and run it again"),
    COMMIT_UNKNOWN(
            9014,
            "08007",
            "The outcome of the commit is unknown: %s",
            "Check whether the transaction took effect before repeating it"),
    IDS_UNAVAILABLE(9015, "HY000", "Cannot generate ids for '%s': %s", "Remove the cause and repeat the statement"),
    INTERNAL(9016, "HY000", "Internal error: %s", "Report it, with the proxy's log"),
    COMMIT_INCOMPLETE(
            9017,
            "08007",
            "Transaction %s is committed, but not yet visible on every server: %s",
            "Do not repeat it; see docs/transactions.md"),
    SPILL_FAILED(
            9018,
            "HY000",
            "Cannot keep rows in a temporary file: %s",
            "Make room in the proxy's temporary directory, or narrow the statement"),
    COPIES_DIFFER(
            9019,
            "HY000",
            "The statement would change the copies of '%s' differently, so it was undone",
            "Remove what differs between the shards, such as rows that refer to it"),
    SERVER_FULL(
            9020,
            "HY000",
            "No more connections are accepted by %s",
            "Raise its max_connections, or lower the pool size so that all proxies fit"),
    SHARDS_DIFFER(
            9021,
            "HY000",
            "Shards %s and %s give different columns for this statement",
            "Wait for the schema change to end, or complete it"),
    GATHER_BUDGET(
            9022,
            "HY000",
            "The statement gathers more than %s from the shards",
            "Narrow the query, or raise proxy.gather.max-rows or max-bytes"),
    SESSION_LOST(
            9023,
            "08S01",
            "The session's temporary tables and locks on %s are gone: %s",
            "Reconnect, or reset the connection"),
    TOO_MANY_PINNED(
            9024,
            "HY000",
            "All %s connections to %s that may hold temporary tables or locks are in use",
            "Release some, or raise the server's pool size"),
    COMMIT_PARTIAL(
            9025,
            "08007",
            "A commit under LOCK TABLES was not confirmed by %s, and may hold on only some servers",
            "Check the locked tables before repeating it"),
    TABLE_IS_MOVING(9035, "HY000", "The definition of %s cannot change: it %s", "See shardline reshard status"),
    WRITES_STOPPED(
            9036,
            "HY000",
            "Table %s takes no writes while it is resharded offline",
            "Wait for the resharding to end, or run shardline reshard cancel"),
    SNAPSHOT_PREDATES_MOVE(
            9037,
            "HY000",
            "This transaction began before the table was resharded, so its snapshot may lack rows",
            "Roll back, and run the transaction again"),
    CUTOVER_STUCK(
            9038,
            "HY000",
            "The table is in a cutover that can be neither completed nor undone for now; server %s has its record",
            "Bring back the servers that are down; the proxies then end the cutover"),
    TOO_MANY_FAILED_LOGINS(
            9040,
            "08004",
            "Too many logins as '%s' from this address have failed",
            "Stop the client that has the wrong password, and try again"),
    QUEUE_TIMEOUT(
            9041,
            "HY000",
            "User '%s' may use the servers from %s sessions at once, and none of them finished within %s ms",
            "Try again, or raise the user's max-concurrency or queue-timeout"),
    SCATTER_DENIED(
            9042,
            "42000",
            "The statement would reach all shards of '%s', whose key is (%s), and user '%s' has 'scatter: deny'",
            "Give values for that key, or for a global index"),
    SESSION_FULL(9043, "54000", "A session can hold at most %s", "Close some"),
    READER_WOULD_LOCK(
            9044,
            "42000",
            "User '%s' is read-only, and may not hold up writers by %s",
            "Read a snapshot: use REPEATABLE READ, and dump with --single-transaction"),
    ADMIN_CLAUSE(
            9055,
            "42000",
            "%s cannot take the clause near '%s'",
            "Write LIKE 'pattern' or WHERE column = value [AND ...], then ORDER BY column [DESC], then LIMIT n"),
    DERIVED_READ_ONLY(
            9060,
            "HY000",
            "Table '%s' is derived, so only its SELECT in the rules changes it",
            "Write to its sources, or edit its rule"),
    DERIVED_INCOMPLETE(
            9061,
            "HY000",
            "The derived table '%s' has not been built yet",
            "Try again later; SHOW DERIVED TABLES tells how far it is"),
    PERIOD_EXPIRED(
            9065,
            "HY000",
            "Table '%s' no longer keeps the rows of %s",
            "Leave such rows out, or lengthen 'keep' in its rule"),
    PERIOD_UNAVAILABLE(9066, "HY000", "Table '%s' cannot get its tables for %s: %s", "See docs/periods.md"),
    MASKED(9068, "42000", "A user with masks cannot %s", "See docs/masking.md"),
    UNMASKABLE(
            9069, "HY000", "Table '%s' is withheld from this user, since %s", "Correct the rules; see docs/masking.md");

    private final int code;
    private final String sqlState;
    private final String pattern;
    private final String remedy;

    ErrorCode(int code, String sqlState, String pattern) {
        this(code, sqlState, pattern, "");
    }

    ErrorCode(int code, String sqlState, String pattern, String remedy) {
        this.code = code;
        this.sqlState = sqlState;
        this.pattern = pattern;
        this.remedy = remedy;
    }

    public int code() {
        return code;
    }

    public String sqlState() {
        return sqlState;
    }

    /** The message, with one {@code %s} for each argument. */
    public String pattern() {
        return pattern;
    }

    /** What the user can do; empty for MySQL's own errors. */
    public String remedy() {
        return remedy;
    }

    public SqlException exception(Object... arguments) {
        String message = String.format(Locale.ROOT, pattern, arguments);
        return new SqlException(code, sqlState, remedy.isEmpty() ? message : message + ". " + remedy + ".");
    }
}
