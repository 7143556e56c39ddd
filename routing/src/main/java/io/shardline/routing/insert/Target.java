package io.shardline.routing.insert;

import io.shardline.config.IdKind;
import io.shardline.config.RulesException;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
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
    private final Map<String, Supplier<Literal>> fixedDefaults = new LinkedHashMap<>();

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
        for (ColumnSchema column : schema.columns()) {
            if (table.isBroadcast() && !column.equals(uuid)) {
                fixedDefaults.computeIfAbsent(column.name(), name -> fixedDefault(column, catalog));
            }
        }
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
        // information_schema shows binary defaults inexactly, and characters beyond utf8mb3 as question marks.
        if (text.contains("?") || (column.dataType().endsWith("binary") && !text.equals("NULL"))) {
            return null;
        }
        Tokens tokens = Lexer.lex(text, catalog);
        return Literal.read(tokens, 0, tokens.count(), CharacterSet.UTF8MB4.sqlName());
    }

    private static @Nullable Supplier<Literal> fixedDefault(ColumnSchema column, Dialect catalog) {
        Tokens tokens = Lexer.lex(Objects.requireNonNullElse(column.defaultValue(), "NULL"), catalog);
        int parentheses = tokens.is(0, "(") ? 1 : 0;
        return tokens.count() == FixedCalls.TOKENS + 2 * parentheses ? FixedCalls.at(tokens, parentheses) : null;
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

    /** The columns that place a row; empty unless the table is sharded. */
    List<KeyColumn> placing() {
        return placing;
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

    /** Those of the {@link #volatileDefaults} that the proxy can evaluate. */
    Map<String, Supplier<Literal>> fixedDefaults() {
        return fixedDefaults;
    }

    /** The columns whose defaults would differ between the copies of a broadcast table. */
    List<String> volatileDefaults() {
        return volatileDefaults;
    }
}
