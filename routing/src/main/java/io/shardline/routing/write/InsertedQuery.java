package io.shardline.routing.write;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.WrittenTables;
import io.shardline.routing.insert.Head;
import io.shardline.routing.insert.InsertBatches;
import io.shardline.routing.insert.Portion;
import io.shardline.routing.insert.Returning;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.PhysicalText;
import io.shardline.routing.transfer.WriteReads;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * INSERT ... SELECT in steps: the query's rows are stored, so that it may read the table itself, and are then inserted
 * in batches of literals.
 */
public final class InsertedQuery {
    private static final Set<ColumnType> EXACT = EnumSet.of(
            ColumnType.TINY,
            ColumnType.SHORT,
            ColumnType.INT24,
            ColumnType.LONG,
            ColumnType.LONGLONG,
            ColumnType.NEWDECIMAL);
    private static final Pattern EXACT_COLUMN =
            Pattern.compile("\\w*int(?:\\(\\d+\\))?( unsigned)?|decimal\\(\\d+,(\\d+)\\)");

    private static final Set<String> QUERY_STARTS = Functions.words("SELECT WITH TABLE (");
    private static final Set<String> NOT_IN_QUERY = Functions.words("UPDATE DELETE INTO");

    private final Head head;
    private final LogicalTable table;
    private final List<ColumnSchema> columns = new ArrayList<>();
    private final Span tail;
    private final int returning;
    private final QueryValues values;

    /**
     * @param tokens the whole statement
     * @param names null if it could not be read
     */
    public InsertedQuery(Tokens tokens, @Nullable WrittenTables names, PlanContext context, Topology topology) {
        this.head = Head.read(tokens);
        this.table = head.resolve(context, topology);
        TableSchema schema = Objects.requireNonNull(table.schema());
        for (String name : head.columns(schema)) {
            ColumnSchema column = schema.column(name);
            if (column == null) {
                throw ErrorCode.UNKNOWN_COLUMN.exception(name, "INSERT INTO");
            }
            if (columns.contains(column)) {
                throw ErrorCode.COLUMN_SPECIFIED_TWICE.exception(column.name());
            }
            columns.add(column);
        }
        this.returning = Returning.start(tokens, head.length());
        Returning.check(tokens, returning, table);
        int end = Syntax.find(
                tokens,
                new Span(head.length(), returning),
                i -> tokens.is(i, "ON") && tokens.is(i + 1, "DUPLICATE") && tokens.is(i + 2, "KEY"));
        requireQuery(tokens, new Span(head.length(), end));
        this.tail = new Span(end, tokens.count());
        this.values = new QueryValues(tokens, new Span(head.length(), end), columns, names);
    }

    /** The tokens will run as a statement of their own, so they must be nothing but a query. */
    private static void requireQuery(Tokens tokens, Span query) {
        if (!QUERY_STARTS.contains(Syntax.keyword(tokens, query.from()))) {
            throw tokens.syntaxError(query.from());
        }
        int other = Syntax.find(
                tokens, query, i -> NOT_IN_QUERY.contains(Syntax.keyword(tokens, i)) && !tokens.is(i - 1, "FOR"));
        if (other < query.to()) {
            throw tokens.syntaxError(other);
        }
    }

    public Route route(Execution execution) {
        return new Route.Atomic(new Route.Query(
                values.query().statement(execution),
                "insert these rows in batches",
                true,
                rows -> insert(WriteReads.checked(rows, execution.tokens()), execution)));
    }

    private Route insert(StoredRows rows, Execution execution) {
        if (rows.columns().size() != values.width()) {
            throw ErrorCode.VALUE_COUNT.exception(1);
        }
        Tokens tokens = execution.tokens();
        List<Function<List<byte @Nullable []>, String>> literals = values.inserted().stream()
                .map(value -> value.literals(rows, tokens.dialect()))
                .toList();
        Function<List<byte @Nullable []>, byte[]> tails = tails(rows, execution);
        Iterator<InsertBatches.Row> each = Iterators.transform(rows.iterator(), row -> {
            StringJoiner sql = new StringJoiner(",", "(", ")");
            literals.forEach(literal -> sql.add(literal.apply(row)));
            return new InsertBatches.Row(sql.toString().getBytes(StandardCharsets.US_ASCII), tails.apply(row), false);
        });
        boolean upserts = tail.from() < returning;
        InsertBatches batches = new InsertBatches(
                tokens,
                head,
                Lists.transform(columns, ColumnSchema::name),
                new Portion(true, 1, Portion.Stage.COMPUTED),
                each,
                upserts && !head.ignores() && execution.session().countsMatchedRows());
        return rows.count() > 0 ? batches.next() : new Route.Applied(ofNoRow(execution), true, none -> batches.next());
    }

    /** What follows a row's values, with that row's own in place of the query's columns. */
    private Function<List<byte @Nullable []>, byte[]> tails(StoredRows rows, Execution execution) {
        Tokens tokens = execution.tokens();
        List<Passage.Patch> fixed = new ArrayList<>();
        Map<Span, Function<List<byte @Nullable []>, String>> varying = new HashMap<>();
        values.named().forEach((span, value) -> {
            if (value.index() < columns.size() && storesAsItIs(value, rows, tokens)) {
                // So the rows need not have a statement each.
                fixed.add(new Passage.Patch(
                        span,
                        " VALUES("
                                + SqlText.quoteName(columns.get(value.index()).name()) + ")"));
            } else {
                varying.put(span, value.literals(rows, tokens.dialect()));
            }
        });
        Function<List<byte @Nullable []>, byte[]> write = row -> {
            List<Passage.Patch> patches = new ArrayList<>(fixed);
            varying.forEach((span, literal) -> patches.add(new Passage.Patch(span, " (" + literal.apply(row) + ")")));
            return Passage.of(tail, patches)
                    .write(new Splice(tokens, execution.session()), execution)
                    .toBytes();
        };
        if (!varying.isEmpty()) {
            return write;
        }
        byte[] same = write.apply(List.of());
        return row -> same;
    }

    /** Whether the column that a value is inserted into holds that very value, with the same type. */
    private boolean storesAsItIs(QueryValues.Value value, StoredRows rows, Tokens tokens) {
        ColumnSchema target = columns.get(value.index());
        ColumnSchema source = value.source();
        ColumnDefinition shown = rows.columns().get(value.index());
        Matcher exact = EXACT_COLUMN.matcher(target.columnType());
        boolean sameType = (source != null
                        && source.columnType().equals(target.columnType())
                        && Objects.equals(source.collation(), target.collation())
                        && !source.dataType().equals("timestamp"))
                || (exact.matches()
                        && EXACT.contains(shown.type())
                        && shown.has(ColumnDefinition.UNSIGNED) == (exact.group(1) != null)
                        && shown.decimals() == (exact.group(2) == null ? 0 : Integer.parseInt(exact.group(2))));
        return sameType && WriteReads.isStrict(tokens) && !target.autoIncrement() && !target.generated();
    }

    /** The statement on no row, for the errors and the result's columns that a server gives all the same. */
    private Route ofNoRow(Execution execution) {
        Tokens tokens = execution.tokens();
        PhysicalTable physical = table.physicalTables().get(0);
        Splice sql = new Splice(tokens, execution.session())
                .text(head.ignores() ? "INSERT IGNORE INTO" : "INSERT INTO")
                .table(physical)
                .text(columns.stream()
                        .map(column -> SqlText.quoteName(column.name()))
                        .collect(Collectors.joining(",", " (", ") SELECT ")))
                .text(String.join(",", Collections.nCopies(columns.size(), "NULL")) + " FROM DUAL WHERE FALSE");
        int clause = execution.token(returning);
        PhysicalText.copy(sql, tokens, clause, tokens.count(), physical);
        return new Route.Write(
                List.of(new ShardStatement(
                        physical.shard(), sql.toBytes(), List.of(physical), ShardStatement.NO_KEY, false)),
                false,
                0,
                null,
                false,
                false,
                List.of(),
                new WriteReply(List.of(), List.of(), clause < tokens.count()));
    }
}
