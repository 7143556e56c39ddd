package io.shardline.routing.scatter;

import io.shardline.routing.analysis.ScatterSelect;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.mergeplan.KeySelect;
import io.shardline.routing.mergeplan.ShardSelect;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Span;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.ValueType;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.ValueKind;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a locking read names the rows that it may lock.
 *
 * @param byKey the FROM clause, held to the index of the row key; a scan of any other would lock what it passes
 */
record LockPlan(KeySelect keys, List<KeyPart> rowKey, Fragment byKey, boolean skipsLocked) {
    private static final Set<ValueKind> KEY_KINDS =
            Set.of(ValueKind.EXACT, ValueKind.TEMPORAL, ValueKind.TIMESTAMP, ValueKind.BINARY, ValueKind.STRING);

    record KeyPart(String name, ValueType type) {}

    /**
     * A row in the place that its values give it. A row that moves in the order is another candidate.
     *
     * @param condition finds the row in its target
     */
    record Candidate(int target, String condition, List<@Nullable String> sortKeys) {}

    /** Null if its rows cannot be told apart, or be listed outside its transaction. */
    static @Nullable LockPlan of(ScatterSelect block, Tokens tokens, SourceClauses source) {
        Span locking = block.select().locking();
        // What a subquery or an unlocked table gives depends on the transaction's snapshot, which candidates do not
        // see.
        boolean readsSnapshot = !block.select().with().isEmpty()
                || IntStream.range(source.all().from(), tokens.count()).anyMatch(i -> tokens.is(i, "SELECT"))
                || (block.select().from() instanceof From.Join
                        && IntStream.range(locking.from(), locking.to()).anyMatch(i -> tokens.is(i, "OF")));
        ScatterSelect.RowKey key = block.rowKeys().stream()
                .filter(each ->
                        each.columns().stream().allMatch(column -> KEY_KINDS.contains(ValueKind.of(schemaOf(column)))))
                .findFirst()
                .orElse(null);
        KeySelect keys = locking.isEmpty() || readsSnapshot ? null : KeySelect.of(block, tokens, true);
        if (key == null || keys == null) {
            return null;
        }
        return new LockPlan(
                keys,
                key.columns().stream()
                        .map(column -> new KeyPart(SeekKey.nameOf(column), ValueType.of(schemaOf(column))))
                        .toList(),
                source.hinted(key.table(), tokens, "FORCE INDEX (" + SqlText.quoteName(key.index()) + ")"),
                tokens.is(locking.to() - 2, "SKIP"));
    }

    private static ColumnSchema schemaOf(SourceColumn column) {
        return Objects.requireNonNull(column.schema());
    }

    /** Selects one target's candidates. */
    ShardSelect select(int target) {
        List<Fragment> identity = new ArrayList<>(List.of(Fragment.text(Integer.toString(target))));
        rowKey.forEach(part -> identity.add(Fragment.text(part.type().fetch(part.name()))));
        return keys.with(identity);
    }

    Candidate read(List<byte @Nullable []> row) {
        int width = keys.items().size();
        List<@Nullable String> sortKeys = new ArrayList<>();
        row.subList(0, width)
                .forEach(value -> sortKeys.add(value == null ? null : new String(value, StandardCharsets.ISO_8859_1)));
        StringJoiner condition = new StringJoiner(" AND ");
        for (int i = 0; i < rowKey.size(); i++) {
            KeyPart part = rowKey.get(i);
            condition.add(part.name() + " = " + part.type().literal(row.get(width + 1 + i)));
        }
        return new Candidate((int) MergedQuery.number(row.get(width)), condition.toString(), sortKeys);
    }
}
