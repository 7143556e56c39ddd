package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A part of the statement that means the same as a statement of its own.
 *
 * @param commonTables those of the statement's WITH that it reads, directly or not, in order
 */
record Excerpt(Span span, List<Query.CommonTable> commonTables) {
    /** Null if it names a column of a query around it, or a common table that cannot be taken along. */
    static @Nullable Excerpt of(Span span, Subject subject) {
        Set<Query.CommonTable> needed = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Span> pending = new ArrayDeque<>(List.of(span));
        while (!pending.isEmpty()) {
            Span next = pending.pop();
            for (From.Table read : subject.commonReadsIn(next)) {
                Query.CommonTable table = subject.commonTable(read);
                if (!next.contains(table.span()) && needed.add(table)) {
                    pending.push(table.span());
                }
            }
        }
        List<Query.CommonTable> outermost = subject.analysis.query().with().stream()
                .filter(needed::contains)
                .toList();
        return outermost.size() == needed.size() && !isCorrelated(span, subject) ? new Excerpt(span, outermost) : null;
    }

    private static boolean isCorrelated(Span span, Subject subject) {
        List<Block> blocks = subject.analysis.blocks().stream()
                .filter(block -> span.contains(block.select().span()))
                .toList();
        if (blocks.isEmpty() || !blocks.get(0).hasOuterScope()) {
            return false;
        }
        Set<String> aliases = blocks.stream()
                .flatMap(block -> block.select().items().stream())
                .flatMap(item -> Stream.ofNullable(item.alias()))
                .map(alias -> alias.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        for (Expression.Column name : subject.columnsIn(span)) {
            SourceColumn column = subject.column(name);
            boolean inside = column != null
                    ? span.contains(column.source().block().select().span())
                    : name.table() == null && aliases.contains(name.name().toLowerCase(Locale.ROOT));
            if (!inside) {
                return true;
            }
        }
        return false;
    }

    /** Its own tokens and those of its common tables. */
    List<Span> spans() {
        return Stream.concat(Stream.of(span), commonTables.stream().map(Query.CommonTable::span))
                .toList();
    }

    /** The WITH clause that must precede it, given how to write a span. */
    Sql with(Function<Span, Sql> writer) {
        if (commonTables.isEmpty()) {
            return Sql.NONE;
        }
        return Sql.text(commonTables.get(0).recursive() ? "WITH RECURSIVE " : "WITH ")
                .then(Sql.join(
                        ", ",
                        commonTables.stream()
                                .map(table -> writer.apply(table.span()))
                                .toList()))
                .then(" ");
    }
}
