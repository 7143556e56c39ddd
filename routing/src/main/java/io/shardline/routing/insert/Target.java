package io.shardline.routing.insert;

import io.shardline.config.IdKind;
import io.shardline.config.RulesException;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.transfer.TableCopy;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What inserting needs to know of a table, worked out once for a plan. */
final class Target {
    private final LogicalTable table;
    private final TableSchema schema;
    private final List<KeyColumn> placing;
    private final Map<String, Literal> literalDefaults = new HashMap<>();
    private final @Nullable ColumnSchema uuid;
    private final @Nullable KeyColumn id;
    private final boolean spareIds;
    private final List<String> volatileDefaults;
    private final Map<String, String> clockDefaults = new HashMap<>();
    private final Set<String> needed = new LinkedHashSet<>();
    private final Map<String, KeyColumn> keyed = new HashMap<>();

    Target(LogicalTable table, PlanContext context) {
        this.table = table;
        this.schema = Objects.requireNonNull(table.schema());
        Placement placement = table.placement();
        this.placing = placement == null ? List.of() : placement.columns();
        // The catalog spells defaults the same under every sql_mode.
        Dialect catalog =
                new Dialect(CharacterSet.UTF8MB4, Set.of(), context.dialect().version());
        for (ColumnSchema column : schema.columns()) {
            literalDefaults.computeIfAbsent(column.name(), name -> literalDefault(column, catalog));
        }
        this.uuid = table.rule().ids() == IdKind.UUID ? schema.uuidColumn() : null;
        this.id = idColumn();
        ColumnSchema numbered = schema.autoIncrement();
        this.spareIds = numbered != null
                && numbered.dataType().equals("bigint")
                && placing.stream().noneMatch(column -> column.name().equals(numbered.name()));
        placing.forEach(column -> needed.add(column.name()));
        table.completeIndexes()
                .forEach(index -> index.placement().columns().forEach(column -> keyed.put(column.name(), column)));
        placing.forEach(column -> keyed.put(column.name(), column));
        needed.addAll(IndexedColumns.of(table).names());
        if (id != null && proxyIds()) {
            needed.add(id.name());
        }
        needed.forEach(name -> clockDefaults.computeIfAbsent(name, none -> clockDefault(column(name), catalog)));
        this.volatileDefaults = schema.columns().stream()
                .filter(column ->
                        table.isBroadcast() && !column.equals(uuid) && Functions.hasVolatileDefault(column, catalog))
                .map(ColumnSchema::name)
                .toList();
    }

    private static @Nullable Literal literalDefault(ColumnSchema column, Dialect catalog) {
        String text = column.defaultValue();
        if (column.generated()) {
            return null;
        }
        if (text == null) {
            return Literal.NULL;
        }
        if (TableCopy.hasDoubtfulDefault(column)) {
            return null;
        }
        Tokens tokens = Lexer.lex(text, catalog);
        return Literal.read(tokens, 0, tokens.count(), CharacterSet.UTF8MB4.sqlName());
    }

    private static @Nullable String clockDefault(ColumnSchema column, Dialect catalog) {
        String text = Objects.requireNonNullElse(column.defaultValue(), "NULL");
        Tokens tokens = Lexer.lex(text, catalog);
        boolean onlyCall = tokens.count() == 1 || (tokens.count() <= 4 && tokens.is(1, "("));
        return onlyCall && Functions.isClock(tokens, 0) ? text : null;
    }

    private @Nullable KeyColumn idColumn() {
        ColumnSchema column = schema.autoIncrement();
        if (column == null) {
            return null;
        }
        try {
            return KeyColumn.of(column.name(), column.columnType(), null, false);
        } catch (RulesException notAnInteger) {
            throw ErrorCode.UNSUPPORTED.exception("AUTO_INCREMENT on a column of type " + column.dataType());
        }
    }

    LogicalTable table() {
        return table;
    }

    TableSchema schema() {
        return schema;
    }

    /** Fails as a server does if there is none of this name. */
    ColumnSchema column(String name) {
        ColumnSchema column = schema.column(name);
        if (column == null) {
            throw ErrorCode.UNKNOWN_COLUMN.exception(name, "INSERT INTO");
        }
        return column;
    }

    boolean places(String column) {
        return placing.stream().anyMatch(key -> key.name().equalsIgnoreCase(column));
    }

    /** Whether a column places rows, or holds the ids that the proxy generates. */
    boolean isKeyOrId(String column) {
        return places(column) || (id != null && proxyIds() && id.name().equalsIgnoreCase(column));
    }

    /** The columns whose values the proxy must know in every row. */
    Set<String> needed() {
        return needed;
    }

    /** A {@link #needed} column that places rows or index entries. */
    @Nullable
    KeyColumn keyed(String column) {
        return keyed.get(column);
    }

    /** The default of a {@link #needed} column, if it is CURRENT_TIMESTAMP or the like. */
    @Nullable
    String clockDefault(String column) {
        return clockDefaults.get(column);
    }

    /** The default of a column; null if only the server can tell its value. */
    @Nullable
    Literal literalDefault(String column) {
        return literalDefaults.get(column);
    }

    /** The column that gets generated UUIDs. */
    @Nullable
    ColumnSchema uuid() {
        return uuid;
    }

    /** The AUTO_INCREMENT column. */
    @Nullable
    KeyColumn id() {
        return id;
    }

    /** Whether ids may be skipped: they are BIGINT, and skipping some cannot skew where rows lie. */
    boolean hasSpareIds() {
        return spareIds;
    }

    /** Whether the proxy fills the AUTO_INCREMENT column, and not the server's own counter. */
    boolean proxyIds() {
        return id != null
                && (!table.isUnsharded()
                        || table.rule().ids() == IdKind.SNOWFLAKE
                        || table.rule().ids() == IdKind.REDIS);
    }

    /** The columns whose defaults would differ between the copies of a broadcast table. */
    List<String> volatileDefaults() {
        return volatileDefaults;
    }
}
