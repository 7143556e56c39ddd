package io.shardline.routing.write;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.analysis.WrittenTables;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.WriteReads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an UPDATE or DELETE does to one of its tables, and the query that locks those rows. */
final class ChangedTable {
    final LogicalTable table;
    final TableSchema schema;
    final List<Setting> settings;
    final Identity identity;

    /** What is read of each row. */
    final IndexedColumns image;

    final boolean deletes;
    final boolean ignores;
    final boolean joins;
    final boolean limited;

    /** Whether the rows must be written in the order of the query. */
    final boolean ordered;

    /** Whether the statement may take some, but not all, of the rows that are alike. */
    final boolean splitsTwins;

    /** Whether the query's warnings stay warnings. MariaDB finds the rows that it must sort or re-key before it is strict. */
    final boolean findsLeniently;

    /** Whether every copy of a broadcast table would give a row a default of its own. */
    final boolean usesVolatileDefault;

    /** The terms of the WHERE clause that concern this table alone. */
    final List<Passage> ownConditions;

    final Passage query;

    ChangedTable(WrittenTables names, WrittenTables.Written written, Statement.Change statement, Tokens tokens) {
        Settings values = new Settings(names, written, tokens);
        Query.Select select = statement.query().first();
        Statement.Selection selection = statement.selection();
        this.table = written.table();
        this.schema = Objects.requireNonNull(table.schema());
        this.settings = values.all();
        this.deletes = statement instanceof Statement.Delete;
        this.ignores = StatementReader.ignoresErrors(tokens);
        this.joins = names.joins();
        this.limited = select.limit() != null;
        this.usesVolatileDefault = table.isBroadcast()
                && !deletes
                && IntStream.range(0, tokens.count()).anyMatch(i -> tokens.is(i, "DEFAULT"))
                && schema.columns().stream().anyMatch(column -> Functions.hasVolatileDefault(column, tokens.dialect()));
        boolean picks = limited || values.isUnsteady(selection.where());
        this.identity = identity(tokens, picks || usesVolatileDefault);
        this.splitsTwins = !identity.unique() && picks;
        this.image = image();
        this.ordered = deletes
                ? !selection.orderBy().isEmpty()
                : schema.uniqueKeys().stream().anyMatch(key -> mayChange(key, settings));
        this.findsLeniently = tokens.dialect().version().mariaDb()
                && !joins
                && !names.isReadBySubquery(table)
                && settings.stream().noneMatch(Setting::fetched)
                && (!selection.orderBy().isEmpty()
                        || schema.uniqueKeys().stream()
                                .anyMatch(key -> schema.isPrimary(key) && mayChange(key, settings)));
        this.ownConditions = Stream.ofNullable(select.where())
                .flatMap(where -> where.conjuncts().stream())
                .filter(values::isLocal)
                .map(term -> values.local(term.span()).within("(" + Passage.HOLE + ")"))
                .toList();
        requireEnforcedKeys();
        if (splitsTwins && joins) {
            throw withoutKey("with a join and a LIMIT or random conditions");
        }
        this.query = query(written, statement, tokens);
    }

    /** Without a key, the columns that are only overwritten are left out, so that an update keeps the identity. */
    private Identity identity(Tokens tokens, boolean whole) {
        Map<String, Integer> mentions = new HashMap<>();
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.kind(i).isName()) {
                mentions.merge(tokens.name(i).toLowerCase(Locale.ROOT), 1, Integer::sum);
            }
        }
        Predicate<ColumnSchema> changes = column -> changes(column, settings);
        Identity partial = Identity.of(
                schema,
                changes,
                column -> mentions.getOrDefault(column.name().toLowerCase(Locale.ROOT), 0) > 1
                        || !isAssigned(column, settings));
        boolean suffices = !whole
                && !mentions.containsKey("natural")
                && !mayMove(settings)
                && !changesEntries(settings)
                && partial.columns().stream().noneMatch(column -> isAssigned(column, settings));
        return suffices ? partial : Identity.of(schema, changes, column -> true);
    }

    private IndexedColumns image() {
        Set<ColumnSchema> read = new LinkedHashSet<>(identity.compared());
        schema.columns().stream()
                .filter(column -> places(column) || (isProxyId(column) && isAssigned(column, settings)))
                .forEach(read::add);
        if (changesEntries(settings) || mayMove(settings)) {
            read.addAll(IndexedColumns.of(table).columns());
        }
        return new IndexedColumns(List.copyOf(read));
    }

    private void requireEnforcedKeys() {
        for (List<String> key : table.unenforcedKeys()) {
            if (mayChange(key, settings)) {
                throw ErrorCode.UNSUPPORTED.exception("changing unique key (" + String.join(", ", key) + ") of '"
                        + table.name() + "', which lacks the shard key and has no complete global index;"
                        + " build it with 'shardline reshard run'");
            }
        }
    }

    private Passage query(WrittenTables.Written written, Statement.Change statement, Tokens tokens) {
        Statement.Selection selection = statement.selection();
        String prefix = SqlText.quoteName(written.name()) + ".";
        List<Passage> items = new ArrayList<>();
        if (!image.columns().isEmpty()) {
            items.add(Passage.text(image.selectList(written.name())));
        }
        if (!identity.digested().isEmpty()) {
            items.add(Passage.text(digestIfPresent(written, prefix)));
        }
        settings.stream().filter(Setting::fetched).forEach(setting -> items.add(setting.value()));

        Span given = selection.orderBy();
        List<Passage> order = new ArrayList<>();
        if (!given.isEmpty()) {
            order.add(WriteReads.locking(tokens, new Span(given.from() + 2, given.to())));
        }
        // A joined row must come together with its repetitions, and a server mostly reads by the primary key.
        boolean byIdentity = given.isEmpty()
                && !deletes
                && (ordered || joins || !Traits.assignedVariables(tokens).isEmpty());
        if (byIdentity || splitsTwins) {
            order.add(Passage.text(
                    identity.unique()
                            ? identity.columns().stream()
                                    .map(column -> prefix + SqlText.quoteName(column.name()))
                                    .collect(Collectors.joining(", "))
                            : identity.digest(prefix)));
        }
        return Passage.text("SELECT ")
                .then(Passage.join(", ", items))
                .then(" FROM")
                .then(WriteReads.locking(tokens, selection.tables()))
                .then(WriteReads.locking(tokens, selection.where()))
                .then(order.isEmpty() ? "" : " ORDER BY ")
                .then(Passage.join(", ", order))
                .then(Passage.of(new Span(given.to(), tokens.count())))
                .then(" FOR UPDATE");
    }

    /** NULL where an outer join found no row. */
    private String digestIfPresent(WrittenTables.Written written, String prefix) {
        if (!written.optional()) {
            return identity.digest(prefix);
        }
        ColumnSchema certain = schema.columns().stream()
                .filter(column -> !column.nullable())
                .findFirst()
                .orElseThrow(() -> withoutKey("or a NOT NULL column, on the optional side of an outer join"));
        return "IF(" + prefix + SqlText.quoteName(certain.name()) + " <=> NULL, NULL, " + identity.digest(prefix) + ")";
    }

    SqlException withoutKey(String circumstance) {
        return ErrorCode.UNSUPPORTED.exception(
                "this write to '" + table.name() + "', which has no primary key, " + circumstance);
    }

    private static boolean isAssigned(ColumnSchema column, List<Setting> settings) {
        return settings.stream().anyMatch(setting -> setting.column().equals(column));
    }

    boolean changes(ColumnSchema column, List<Setting> active) {
        return isAssigned(column, active) || (!deletes && (column.generated() || column.onUpdate()));
    }

    /** A key's part that is a prefix or an expression has no column, and may change with any. */
    boolean mayChange(List<String> key, List<Setting> active) {
        return !deletes
                && key.stream().map(schema::column).anyMatch(column -> column == null || changes(column, active));
    }

    boolean changesIdentity(List<Setting> active) {
        return identity.columns().stream().anyMatch(column -> changes(column, active));
    }

    boolean changesEntries(List<Setting> active) {
        List<String> held = IndexedColumns.of(table).names();
        return !held.isEmpty() && (deletes || mayChange(held, active));
    }

    /** Whether the proxy must know a row's new key or id before the row can be written. */
    boolean mayMove(List<Setting> active) {
        return active.stream().map(Setting::column).anyMatch(column -> places(column) || isProxyId(column));
    }

    private boolean places(ColumnSchema column) {
        Placement placement = table.placement();
        return placement != null
                && placement.columns().stream().anyMatch(key -> key.name().equals(column.name()));
    }

    boolean isProxyId(ColumnSchema column) {
        return column.autoIncrement() && !table.isUnsharded() && IndexedColumns.supports(column);
    }

    /** Whether a fetched value comes after an assignment to the identity, by which it could then not be chosen. */
    boolean losesIdentityEarly(List<Setting> active) {
        boolean lost = false;
        for (Setting setting : settings) {
            if (lost && setting.fetched()) {
                return true;
            }
            lost |= active.contains(setting) && identity.columns().contains(setting.column());
        }
        return false;
    }

    /** The index of the physical table where a row belongs. */
    int tableOf(RowImage row, Dialect dialect) {
        Placement placement = table.placement();
        int index = placement == null ? 0 : placement.tableFor(row.keys(placement, dialect));
        if (index < 0) {
            throw ErrorCode.UNPLACEABLE_ROW.exception(table.name(), "its layout has no shard for the new key");
        }
        return index;
    }

    /** The physical tables that a row of this index lies in: one, or every copy. */
    List<PhysicalTable> holders(int index) {
        return table.isBroadcast()
                ? table.physicalTables()
                : List.of(table.physicalTables().get(index));
    }
}
