package io.shardline.routing.gather;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Detached;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.plan.Route;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.rewrite.Target;
import io.shardline.routing.stage.Staging;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What is left of a statement once its inputs are staged.
 *
 * @param inputs with the tables that are staged without rows
 * @param expansions the reads of common tables that are written out in full; see {@link Expansion}
 */
record Remainder(Detached text, Traits traits, List<Input> inputs, List<Expansion> expansions) {
    /**
     * MySQL opens a temporary table only once in a statement. So where a common table is read twice, each read gets a
     * definition of its own, and with it copies of the staged tables.
     */
    record Expansion(From.Table read, Query.CommonTable table) {}

    /** Common tables that each read the last one twice would otherwise double the text each. */
    private static final int MAX_EXPANSIONS = 1000;

    static List<Expansion> expansions(Subject subject) {
        List<Expansion> reads = subject.commonReadsIn(subject.all()).stream()
                .map(read -> new Expansion(read, subject.commonTable(read)))
                .filter(read -> !read.table().span().contains(read.read().span()))
                .toList();
        long tables = reads.stream().map(read -> read.table().span()).distinct().count();
        return subject.isMariaDb() || tables == reads.size() ? List.of() : reads;
    }

    /** The whole statement, which gives the client's result. */
    Evaluation whole(Map<Input, Fetched> fetched, Execution execution, ReadMode reads) {
        Writer writer = new Writer(fetched, execution);
        return writer.staging.evaluation(
                writer.write(text.edits().statement()),
                text.home(),
                reads,
                text.needsSchema(),
                traits.assignedVariables(),
                traits.countsFoundRows());
    }

    /** Has a server find the statement's errors before any rows are moved for it. */
    Route checkBefore(Route gather, Execution execution, ReadMode reads) {
        return new Route.Stored(
                new Route.Evaluate(whole(Map.of(), execution, reads)),
                "gather the statement's tables, if it is valid",
                rows -> gather);
    }

    /** A query that is put together from spans of the statement, given how to write one. */
    Evaluation part(
            Function<Function<Span, Sql>, Sql> query,
            Map<Input, Fetched> fetched,
            Execution execution,
            ReadMode reads) {
        Writer writer = new Writer(fetched, execution);
        Sql sql = query.apply(span -> out -> out.bytes(writer.write(span)));
        return writer.staging.evaluation(sql.toBytes(execution), text.home(), reads);
    }

    private final class Writer {
        private final Map<Input, Fetched> fetched;
        private final Execution execution;
        private final Dialect dialect;
        private final Staging staging;
        private int expanded;

        Writer(Map<Input, Fetched> fetched, Execution execution) {
            this.fetched = fetched;
            this.execution = execution;
            this.dialect = execution.tokens().dialect();
            this.staging = new Staging(
                    dialect,
                    fetched.values().stream()
                            .mapToLong(each -> each.rows().count())
                            .max()
                            .orElse(0));
        }

        byte[] write(Span span) {
            NavigableMap<Integer, Map.Entry<Span, Supplier<List<Edit>>>> pieces = new TreeMap<>();
            BiConsumer<Span, Supplier<List<Edit>>> add = (piece, edits) -> {
                if (span.contains(piece)) {
                    pieces.put(piece.from(), Map.entry(piece, edits));
                }
            };
            inputs.forEach(
                    input -> add.accept(input.span(), () -> input.replacement(fetched.get(input), staging, execution)));
            for (Expansion expansion : expansions) {
                Span definition = expansion.table().span();
                Span body = new Span(definition.from() + 1, definition.to());
                if (!body.equals(span)) {
                    add.accept(body, () -> List.of(Edit.Text.of(body, " AS (SELECT 1)", dialect)));
                }
                add.accept(expansion.read().span(), () -> List.of(expand(expansion, body)));
            }
            List<Edit> edits = new ArrayList<>();
            int covered = 0;
            for (Map.Entry<Span, Supplier<List<Edit>>> piece : pieces.values()) {
                if (piece.getKey().from() >= covered) {
                    edits.addAll(piece.getValue().get());
                    covered = piece.getKey().to();
                }
            }
            return new ShardSql(text.edits().with(edits), execution, new Target(text.home(), List.of(), Map.of()))
                    .copy(span)
                    .toBytes();
        }

        private Edit expand(Expansion expansion, Span body) {
            if (++expanded > MAX_EXPANSIONS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception(
                        "it reads common tables more than " + MAX_EXPANSIONS + " times");
            }
            From.Table read = expansion.read();
            String name = expansion.table().name();
            ShardSql out = ShardSql.logical(execution)
                    .text(expansion.table().recursive() ? " (WITH RECURSIVE " : " (WITH ")
                    .name(name)
                    .text(" ")
                    .bytes(write(body))
                    .text(" SELECT * FROM ")
                    .name(name)
                    .text(") AS ")
                    .name(read.exposedName());
            return new Edit.Text(new Span(read.span().from(), read.end()), out.toBytes());
        }
    }
}
