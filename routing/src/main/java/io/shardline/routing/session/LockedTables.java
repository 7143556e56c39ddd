package io.shardline.routing.session;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.control.TableLock;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.DdlTargets;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that a session holds by LOCK TABLES. The servers enforce the locks; this gives 1099 and 1100 by logical names. */
public final class LockedTables {
    /** @param parts the table itself, or those that a view's query reads in its place */
    private record Held(LogicalDatabase database, String table, TableLock lock, List<Part> parts) {
        boolean is(@Nullable String otherDatabase, String otherTable) {
            return database.name().equals(otherDatabase) && table.equals(otherTable);
        }
    }

    private record Part(LogicalTable table, String alias) {
        /** With its entries in global indexes. The lock on a spare table keeps new periods from being made. */
        List<PhysicalTable> physicalTables() {
            if (table.schema() == null) {
                throw ErrorCode.NO_SUCH_TABLE.exception(table.database(), table.name());
            }
            List<PhysicalTable> tables = new ArrayList<>(table.definedTables());
            table.completeIndexes().forEach(index -> tables.addAll(index.physicalTables()));
            return tables;
        }
    }

    /** A server takes an alias once for each schema. */
    private record Alias(Shard shard, String name) {}

    private static final Set<String> ON_ROWS =
            Functions.words("DELETE DO INSERT REPLACE SELECT TABLE UPDATE VALUES WITH");

    private static final Set<String> BLIND =
            Functions.words("ALTER COMMIT DEALLOCATE INSERT LOAD PREPARE ROLLBACK SET SHOW USE");

    /** What a session has done under its locks. */
    private enum Use {
        /** At most, it has added rows. */
        ADDING,
        /** It has added rows after DISABLE KEYS, as a dump does. */
        LOADING,
        /** It may rely on rows that it has read or changed. */
        RELYING
    }

    private final List<Held> held;
    private final PlanContext context;
    private final Use use;

    private LockedTables(List<Held> held, PlanContext context, Use use) {
        this.held = held;
        this.context = context;
        this.use = use;
    }

    /** Checks the list. A server ignores temporary tables in it. */
    public static LockedTables of(List<TableLock> locks, PlanContext context, Topology topology) {
        List<Held> held = new ArrayList<>();
        Set<List<String>> aliases = new HashSet<>();
        for (TableLock lock : locks) {
            TableName name = lock.table();
            LogicalDatabase database = Names.database(topology, context, name.database());
            if (!aliases.add(List.of(database.name(), lock.alias()))) {
                throw ErrorCode.DUPLICATE_ALIAS.exception(lock.alias());
            }
            if (lock.write()) {
                Names.requireWriter(context, "LOCK TABLES", name.name());
            }
            Names.requireLocker(context, "LOCK TABLES");
            if (context.temporaryTable(name.database(), name.name()) == null) {
                Names.requireKnown(context, database.name(), name.name());
                if (lock.write()) {
                    Names.requireNotDerived(database, name.name());
                }
                held.add(new Held(
                        database, name.name(), lock, parts(database, name.name(), lock.alias(), context, topology)));
            }
        }
        return new LockedTables(held, context, Use.ADDING);
    }

    /** The same locks on the periods that these tables have now. */
    public LockedTables in(Topology topology) {
        return new LockedTables(of(held.stream().map(Held::lock).toList(), context, topology).held, context, use);
    }

    public boolean hasSplitTables() {
        return held.stream()
                .flatMap(each -> each.parts().stream())
                .anyMatch(part -> part.table().slices() != null);
    }

    public List<PhysicalTable> physicalTables() {
        return held.stream()
                .flatMap(each -> each.parts().stream())
                .flatMap(part -> part.physicalTables().stream())
                .toList();
    }

    /** After a statement of any kind. */
    public LockedTables usedBy(Tokens statement) {
        boolean blind = BLIND.contains(statement.word(0))
                && IntStream.range(0, statement.count()).noneMatch(at -> statement.is(at, "SELECT"));
        boolean loads = statement.is(0, "ALTER") && statement.is(statement.count() - 2, "DISABLE");
        return new LockedTables(held, context, !blind || use == Use.RELYING ? Use.RELYING : loads ? Use.LOADING : use);
    }

    /**
     * Why the locks must not be given up for a moment, which commits. A server adds no table to a session's locks.
     *
     * @param uncommitted whether the session has a transaction under way
     */
    public Optional<String> objectionToRelocking(boolean uncommitted) {
        if (use == Use.RELYING) {
            return Optional.of("the session has read or changed rows under them");
        }
        return uncommitted && use != Use.LOADING ? Optional.of("that would commit the transaction") : Optional.empty();
    }

    private static List<Part> parts(
            LogicalDatabase database, String name, String alias, PlanContext context, Topology topology) {
        View view = database.view(name);
        if (view == null || !view.expanded()) {
            return List.of(new Part(database.table(name), alias));
        }
        Tokens query = Lexer.lex(
                view.query(),
                new Dialect(CharacterSet.UTF8MB4, Set.of(), context.dialect().version()));
        List<Part> parts = new ArrayList<>();
        for (TableName read : TableNames.of(query)) {
            int aliasAt = read.aliasAt(query);
            parts.addAll(parts(
                    Names.database(topology, context, read.database()),
                    read.name(),
                    aliasAt < 0 ? read.name() : query.name(aliasAt),
                    context,
                    topology));
        }
        return parts;
    }

    /** One LOCK TABLES for each server, which ends with {@code options}. */
    public List<ShardStatement> statements(String options, Dialect dialect) {
        Map<Alias, PhysicalTable> aliases = new LinkedHashMap<>();
        Map<PhysicalTable, String> modes = new LinkedHashMap<>();
        for (Held each : held) {
            for (Part part : each.parts()) {
                part.physicalTables().forEach(table -> modes.merge(table, mode(each.lock()), LockedTables::stronger));
                part.table()
                        .physicalTables()
                        .forEach(table -> add(table, part.alias() + LockAliases.suffix(table), aliases));
            }
        }
        // The proxy's own statements use these names.
        for (PhysicalTable table : modes.keySet()) {
            add(table, table.name(), aliases);
            if (!table.name().startsWith(GlobalIndex.PREFIX)) {
                add(table, table.logicalName() + LockAliases.suffix(table), aliases);
            }
        }
        Map<String, List<Alias>> byServer = aliases.keySet().stream()
                .collect(Collectors.groupingBy(alias -> alias.shard().server()));
        List<ShardStatement> statements = new ArrayList<>();
        for (List<Alias> onServer : byServer.values()) {
            StringJoiner sql = new StringJoiner(", ", "LOCK TABLES ", " " + options);
            Set<PhysicalTable> tables = new LinkedHashSet<>();
            for (Alias alias : onServer) {
                PhysicalTable table = Objects.requireNonNull(aliases.get(alias));
                tables.add(table);
                sql.add(new String(table.qualifiedName(), StandardCharsets.UTF_8) + " AS "
                        + SqlText.quoteName(alias.name()) + " " + modes.get(table));
            }
            statements.add(new ShardStatement(
                    onServer.get(0).shard(),
                    sql.toString().getBytes(dialect.charset().java()),
                    List.copyOf(tables),
                    ShardStatement.NO_KEY,
                    false));
        }
        return statements;
    }

    private static void add(PhysicalTable table, String alias, Map<Alias, PhysicalTable> aliases) {
        aliases.putIfAbsent(new Alias(table.shard(), alias), table);
    }

    private static String mode(TableLock lock) {
        return lock.write() ? "WRITE" : lock.local() ? "READ LOCAL" : "READ";
    }

    private static String stronger(String mode, String other) {
        return other.equals("WRITE") || mode.equals("READ LOCAL") ? other : mode;
    }

    /** Fails where one server would, for a table that is not locked as the statement needs it. */
    public void check(Tokens statement, PlanContext context) {
        DdlTargets ddl = DdlTargets.of(statement);
        if (ddl != null) {
            ddl.tables().forEach(table -> requireSomeLock(table, true, context));
        } else if (statement.is(0, "SHOW") && statement.is(1, "CREATE") && statement.is(2, "TABLE")) {
            requireSomeLock(new Cursor(statement, 3, statement.count()).tableName(), false, context);
        } else if (statement.is(0, "LOAD")) {
            TableNames.of(statement).stream().limit(1).forEach(table -> requireSomeLock(table, true, context));
        } else if (statement.is(0, "(") || ON_ROWS.contains(statement.word(0))) {
            checkMentions(statement, context);
        }
    }

    private void checkMentions(Tokens statement, PlanContext context) {
        List<TableName> mentions = TableNames.of(statement);
        TableName target = TableNames.onlyTarget(statement, mentions);
        int targetsEnd = LockAliases.endOfDeleteTargets(statement);
        // Each mention takes a lock of its own.
        List<Held> unused = new ArrayList<>(held);
        for (TableName mention : mentions) {
            if (mention.from() < targetsEnd || !needsLock(mention.database(), mention.name(), context)) {
                continue;
            }
            String database = mention.database() != null ? mention.database() : context.database();
            boolean inserted = mention.equals(target) && !statement.is(0, "UPDATE") && !statement.is(0, "DELETE");
            int aliasAt = inserted ? -1 : mention.aliasAt(statement);
            String alias = aliasAt < 0 ? mention.name() : statement.name(aliasAt);
            Held lock = unused.stream()
                    .filter(each -> each.is(database, mention.name())
                            && each.lock().alias().equalsIgnoreCase(alias))
                    .findFirst()
                    .orElseThrow(() -> ErrorCode.TABLE_NOT_LOCKED.exception(alias));
            unused.remove(lock);
            if (mention.equals(target) && !lock.lock().write()) {
                throw ErrorCode.TABLE_NOT_LOCKED_FOR_WRITE.exception(alias);
            }
        }
    }

    private void requireSomeLock(TableName table, boolean write, PlanContext context) {
        String database = table.database() != null ? table.database() : context.database();
        List<Held> locks =
                held.stream().filter(each -> each.is(database, table.name())).toList();
        if (!needsLock(table.database(), table.name(), context)) {
            return;
        }
        if (locks.isEmpty()) {
            throw ErrorCode.TABLE_NOT_LOCKED.exception(table.name());
        }
        if (write && locks.stream().noneMatch(each -> each.lock().write())) {
            throw ErrorCode.TABLE_NOT_LOCKED_FOR_WRITE.exception(table.name());
        }
    }

    private static boolean needsLock(@Nullable String database, String table, PlanContext context) {
        return !Names.inInformationSchema(context, database) && context.temporaryTable(database, table) == null;
    }

    /** What is left after a statement has succeeded; null if it dropped the last table, which ends the locking. */
    public @Nullable LockedTables after(Tokens statement, PlanContext context) {
        DdlTargets ddl = statement.is(0, "DROP") && !statement.is(1, "INDEX") ? DdlTargets.of(statement) : null;
        if (ddl == null) {
            return this;
        }
        List<Held> left = new ArrayList<>(held);
        for (TableName table : ddl.tables()) {
            left.removeIf(
                    each -> each.is(table.database() != null ? table.database() : context.database(), table.name()));
        }
        return left.isEmpty() ? null : new LockedTables(left, this.context, use);
    }
}
