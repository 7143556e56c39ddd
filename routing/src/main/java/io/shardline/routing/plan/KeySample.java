package io.shardline.routing.plan;

import io.shardline.config.TableRule;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.KeySet;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shard keys that one statement names, as far as they fit. Routing fills it; one thread at a time uses it. */
public final class KeySample {
    private static final int MAX_KEYS = 32;
    private static final int MAX_KEY_BYTES = 1024;

    /** Equal for keys of one table that the server holds equal. */
    public record Identity(String database, String table, List<Key> key) {}

    /** A key, with the values that one statement gave for it. */
    public record Use(LogicalTable table, List<Key> key, List<Literal> values) {
        /** Those that can hold its rows. */
        public List<Shard> shards() {
            Placement placement = Objects.requireNonNull(table.placement());
            KeySet[] sets = new KeySet[placement.columns().size()];
            Arrays.setAll(sets, column -> column < key.size() ? KeySet.of(key.get(column)) : KeySet.ANY);
            return placement.tables(sets).stream()
                    .mapToObj(index -> table.physicalTables().get(index).shard())
                    .distinct()
                    .toList();
        }

        public String text() {
            return IntStream.range(0, key.size()).mapToObj(this::text).collect(Collectors.joining(", "));
        }

        /** Only a number can be read back from its key. */
        private String text(int column) {
            String name = Objects.requireNonNull(table.placement())
                    .columns()
                    .get(column)
                    .name();
            ColumnSchema type = Objects.requireNonNull(
                    Objects.requireNonNull(table.schema()).column(name));
            if (!(key.get(column) instanceof Key.Weights) && !type.isTemporal()) {
                return key.get(column).canonical();
            }
            Literal value = values.get(column);
            if (value instanceof Literal.Text text) {
                return text.charset() == CharacterSet.BINARY
                        ? new Literal.Bytes(text.bytes(), false).sql()
                        : new String(text.bytes(), text.charset().java());
            }
            return value instanceof Literal.Temporal temporal ? temporal.text() : value.sql();
        }
    }

    private final Map<Identity, Use> uses = new HashMap<>();

    /** How many of a sharded table's placing columns make up its shard key. */
    public static int keyLength(LogicalTable table) {
        return table.rule() instanceof TableRule.Sharded sharded ? sharded.key().size() : 0;
    }

    public boolean isFull() {
        return uses.size() == MAX_KEYS;
    }

    /** Takes a value for each column of the shard key, and passes over them unless all are certain. */
    public void add(LogicalTable table, List<? extends @Nullable Literal> values, Dialect dialect) {
        List<KeyColumn> columns = Objects.requireNonNull(table.placement()).columns();
        List<Key> key = new ArrayList<>(values.size());
        List<Literal> known = new ArrayList<>(values.size());
        for (Literal value : values) {
            Key part = value == null || isLong(value)
                    ? null
                    : columns.get(key.size()).compared(value, dialect);
            if (value == null || part == null || isFull()) {
                return;
            }
            key.add(part);
            known.add(value);
        }
        uses.put(new Identity(table.database(), table.name(), key), new Use(table, key, known));
    }

    private static boolean isLong(Literal value) {
        return (value instanceof Literal.Text text && text.bytes().length > MAX_KEY_BYTES)
                || (value instanceof Literal.Bytes bytes && bytes.bytes().length > MAX_KEY_BYTES);
    }

    public Map<Identity, Use> uses() {
        return uses;
    }
}
