package io.shardline.server.session;

import com.google.common.collect.Maps;
import io.shardline.protocol.Capability;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.Isolation;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.KeySample;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.session.LockedTables;
import io.shardline.server.backend.RowCounting;
import io.shardline.server.backend.Settings;
import io.shardline.server.stats.Trace;
import io.shardline.server.transaction.Transactions;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One client's state, from its login to a reset, a change of user or the end. Only its transaction and its {@link Pins} hold connections. */
public final class Session implements SessionView {

    private static final int MARIADB_MAX_ERROR_COUNT = 64;
    private static final long MAX_SETTINGS_BYTES = 8 << 20;
    public static final long DEFAULT_NET_WRITE_TIMEOUT = 60;

    private final Client client;
    private final Transactions transactions;
    private final LateBuilds lateBuilds = new LateBuilds();
    private final Trace trace;
    private History history = new History();
    /** By their names in the settings, which have them as SQL. */
    private final Map<String, VariableValue> variables = new HashMap<>();

    private final Map<String, NamedStatement> statements = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final PreparedMemory preparedMemory = new PreparedMemory();
    private final Pins pins;
    private List<LogicalTable> temporaryTables = List.of();
    private @Nullable LockedTables lockedTables;
    private long namedLocks;

    /** The timestamp at which {@link #stopClock} has stopped it. */
    private @Nullable String stoppedAt;

    private @Nullable String databaseCollation;
    private @Nullable CompletableFuture<Void> closed;
    /** Once set, the session serves nothing more: one server would have hung up. */
    private @Nullable SqlException lost;

    private Generation generation;
    private Settings settings;
    private PlanContext context;
    private long waitTimeoutSeconds;
    private long netWriteTimeoutSeconds = DEFAULT_NET_WRITE_TIMEOUT;

    public Session(Client client, Generation generation, Transactions transactions, Trace trace) {
        this.client = client;
        this.trace = trace;
        this.pins = new Pins(client.loop());
        this.generation = generation;
        this.transactions = transactions;
        this.settings = InitialSettings.of(client.login(), generation.profile()).shared();
        this.context = PlanContexts.of(client.userIn(generation.rules()), null, settings, generation, temporaryTables);
        this.waitTimeoutSeconds = generation.profile().waitTimeoutSeconds();
    }

    /** Moves to the newest rules, between statements. Fails while they do not admit this client, and once its pins are lost. */
    @SuppressWarnings("FutureReturnValueIgnored") // No statement follows that could wait for it.
    public void follow(Generation newest) {
        if (lost == null && !pins.isEmpty()) {
            lost = pins.loss(newest);
            if (lost != null) {
                close();
            }
        }
        if (lost != null) {
            throw lost;
        }
        if (!newest.isSameAs(generation)) {
            context = PlanContexts.of(
                    client.userIn(newest.rules()), context.database(), settings, newest, temporaryTables);
            lateBuilds.note(transactions, generation, newest);
            generation = newest;
        }
    }

    /** Refuses a statement that would find a derived table half filled in the transaction's snapshot. */
    public void requireInSnapshot(ShardStatement statement) {
        lateBuilds.check(transactions, statement);
    }

    /** Rolls back, and frees all that the session holds on the servers. Call once no statement runs. */
    public CompletableFuture<Void> close() {
        if (closed == null) {
            closed = transactions.rollback().thenCompose(done -> pins.close());
        }
        return closed;
    }

    public void use(String database) {
        if (Names.inInformationSchema(context, database)) {
            resolveNamesIn(Names.INFORMATION_SCHEMA);
        } else if (generation.topology().database(database) == null
                && context.user()
                        .databases()
                        .containsAll(generation.rules().databases().keySet())) {
            // Any other user is not told which databases exist.
            throw ErrorCode.UNKNOWN_DATABASE.exception(database);
        } else {
            resolveNamesIn(
                    Names.database(generation.topology(), context, database).name());
        }
        databaseCollation = null;
    }

    /** The current database's, unless the session has set another since its last USE. */
    String databaseCollation() {
        String name = context.database();
        LogicalDatabase current = name == null ? null : generation.topology().database(name);
        String own = databaseCollation != null || current == null ? databaseCollation : current.defaultCollation();
        return own != null ? own : generation.profile().collation();
    }

    /** Null stands for the database's own. */
    public void setDatabaseCollation(@Nullable String collation) {
        databaseCollation = collation;
    }

    /** Sets the current database unchecked; the router checks every table that a statement names. */
    public void resolveNamesIn(@Nullable String database) {
        context = PlanContexts.of(context.user(), database, settings, generation, temporaryTables);
    }

    /** Takes on new settings, or refuses them and keeps the old ones. */
    public void setSettings(Settings changed) {
        if (changed.size() > MAX_SETTINGS_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("a session's variables can hold 4 MB in all");
        }
        context = PlanContexts.of(context.user(), context.database(), changed, generation, temporaryTables);
        settings = changed.shared();
    }

    /** Sets user variables, by their {@linkplain Settings#userVariable keys}. {@link VariableValue#UNSET} removes one. */
    public void assign(Map<String, VariableValue> values) {
        if (!values.isEmpty()) {
            setSettings(settings.with(Maps.transformValues(
                    values, value -> value.equals(VariableValue.UNSET) ? Settings.DEFAULT : value.sql())));
            variables.putAll(values);
            values.keySet().forEach(key -> variables.remove(key, VariableValue.UNSET));
        }
    }

    public VariableValue variable(String name) {
        return variables.getOrDefault(Settings.userVariable(name), VariableValue.UNSET);
    }

    /** Changes some settings, and returns what changes them back. */
    public Runnable override(Map<String, String> changes) {
        if (changes.isEmpty()) {
            return () -> {};
        }
        Map<String, String> previous = settings.undoing(changes);
        setSettings(settings.with(changes));
        return () -> setSettings(settings.with(previous));
    }

    /** The change to its settings that fixes NOW(), unless it is fixed. */
    public Map<String, String> stoppedClock() {
        long microseconds = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return settings.text(Settings.TIMESTAMP).isEmpty()
                ? Map.of(Settings.TIMESTAMP, BigDecimal.valueOf(microseconds, 6).toPlainString())
                : Map.of();
    }

    @Override
    public Instant stopClock() {
        Map<String, String> change = stoppedClock();
        if (!change.isEmpty()) {
            setSettings(settings.with(change));
            stoppedAt = settings.text(Settings.TIMESTAMP);
        }
        return Instant.ofEpochSecond(new BigDecimal(settings.text(Settings.TIMESTAMP)).longValue());
    }

    /** Call when a statement ends. It may have set a timestamp of its own. */
    public void restartClock() {
        if (stoppedAt != null && stoppedAt.equals(settings.text(Settings.TIMESTAMP))) {
            setSettings(settings.with(Map.of(Settings.TIMESTAMP, Settings.DEFAULT)));
        }
        stoppedAt = null;
    }

    /** The status flags that this session's replies carry. */
    public int status() {
        return transactions.status()
                | (dialect().has(SqlMode.NO_BACKSLASH_ESCAPES) ? ServerStatus.NO_BACKSLASH_ESCAPES : 0);
    }

    @Override
    public PlanContext context() {
        return context;
    }

    @Override
    public byte[] sqlFor(SessionReference reference) {
        return SessionValues.sql(reference.value(), this).getBytes(StandardCharsets.US_ASCII);
    }

    @Override
    public long selectLimit() {
        String limit = settings.text("sql_select_limit");
        // The default is the largest unsigned number, which is negative as a long.
        return limit.isEmpty() ? -1 : Math.max(-1, Long.parseUnsignedLong(limit));
    }

    @Override
    public boolean inTransaction() {
        return transactions.outlivesStatement();
    }

    @Override
    public int divPrecisionIncrement() {
        String digits = settings.text("div_precision_increment");
        return digits.isEmpty() ? generation.profile().divPrecisionIncrement() : Integer.parseInt(digits);
    }

    @Override
    public boolean setsSortLength() {
        return !settings.text("max_sort_length").isEmpty();
    }

    @Override
    public boolean locksGaps() {
        Isolation level = transactions.isolation();
        return level == Isolation.REPEATABLE_READ || level == Isolation.SERIALIZABLE;
    }

    @Override
    public @Nullable Literal literal(Tokens tokens, int from, int to) {
        if (!SessionReference.isValue(tokens, from, to)) {
            return null;
        }
        if (tokens.kind(from) != TokenKind.USER_VARIABLE) {
            return VariableValue.unsigned(history.lastInsertId()).literal();
        }
        return variable(tokens.name(from)).literal();
    }

    @Override
    public boolean countsMatchedRows() {
        return counting() == RowCounting.MATCHED;
    }

    @Override
    public boolean safeUpdates() {
        return settings.text("sql_safe_updates").equals("1")
                || settings.text("sql_safe_updates").equals("ON");
    }

    @Override
    public boolean restoresDump() {
        return isOff("sql_notes") && isOff("unique_checks") && isOff("foreign_key_checks");
    }

    private boolean isOff(String variable) {
        String value = settings.text(variable);
        return value.equals("0") || value.equals("OFF");
    }

    /** How many of a statement's conditions are shown. */
    public int maxErrorCount() {
        String count = settings.text("max_error_count");
        return count.isEmpty()
                ? dialect().version().mariaDb() ? MARIADB_MAX_ERROR_COUNT : Condition.MAX_KEPT
                : Math.min(Integer.parseInt(count), Condition.MAX_KEPT);
    }

    public Dialect dialect() {
        return context.dialect();
    }

    /** How names, messages and the proxy's own rows are encoded for this client. */
    public CharacterSet resultCharset() {
        CharacterSet results = context.results();
        return results == null || results == CharacterSet.BINARY ? CharacterSet.UTF8MB4 : results;
    }

    public Charset resultEncoding() {
        return resultCharset().java();
    }

    public RowCounting counting() {
        return client.login().has(Capability.FOUND_ROWS) ? RowCounting.MATCHED : RowCounting.CHANGED;
    }

    public Client client() {
        return client;
    }

    public Generation generation() {
        return generation;
    }

    public Settings settings() {
        return settings;
    }

    public Pins pins() {
        return pins;
    }

    public void setTemporaryTables(List<LogicalTable> tables) {
        temporaryTables = List.copyOf(tables);
        resolveNamesIn(context.database());
    }

    /** Null outside LOCK TABLES. */
    public @Nullable LockedTables lockedTables() {
        return lockedTables;
    }

    public void setLockedTables(@Nullable LockedTables tables) {
        lockedTables = tables;
        transactions.setTablesLocked(tables != null);
    }

    /** How many GET_LOCK() calls have yet to be released. */
    public long namedLocks() {
        return namedLocks;
    }

    public void setNamedLocks(long count) {
        namedLocks = count;
    }

    /** Those of SQL's own PREPARE, by name. */
    public Map<String, NamedStatement> statements() {
        return statements;
    }

    public PreparedMemory preparedMemory() {
        return preparedMemory;
    }

    public Transactions transactions() {
        return transactions;
    }

    public Trace trace() {
        return trace;
    }

    @Override
    public @Nullable KeySample keySample() {
        return trace.keys();
    }

    public History history() {
        return history;
    }

    public void setHistory(History other) {
        history = other;
    }

    public long waitTimeoutSeconds() {
        return waitTimeoutSeconds;
    }

    public void setWaitTimeoutSeconds(long seconds) {
        waitTimeoutSeconds = seconds;
    }

    public long netWriteTimeoutSeconds() {
        return netWriteTimeoutSeconds;
    }

    public void setNetWriteTimeoutSeconds(long seconds) {
        netWriteTimeoutSeconds = seconds;
    }
}
