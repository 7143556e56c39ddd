package io.shardline.routing.scan;

import com.google.common.collect.Iterables;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.TableScan;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that a statement names. */
public final class TableNames {
    /** The words that start the last clauses of an UPDATE or DELETE. */
    public static final Set<String> WRITE_TAIL = Functions.words("WHERE ORDER LIMIT RETURNING");

    private static final Set<String> DELETE_OPTIONS = Functions.words("LOW_PRIORITY QUICK IGNORE");

    private TableNames() {}

    /** In the order of the text, without references to common tables. */
    public static List<TableName> of(Tokens tokens) {
        CommonTables common = new CommonTables(tokens);
        List<TableName> names = new ArrayList<>();
        for (Span span : TableScan.tableNames(tokens)) {
            int from = span.from();
            // The targets of a DELETE may be written as t.*.
            int to = tokens.is(span.to() - 1, "*") ? span.to() - 2 : span.to();
            String name = tokens.name(to - 1);
            if (to - from > 3) {
                throw tokens.syntaxError(from + 3);
            } else if (to - from == 3) {
                names.add(new TableName(tokens.name(from), name, from, to));
            } else if (to - from == 1 && !common.isReadBy(new Span(from, to))) {
                names.add(new TableName(null, name, from, to));
            }
        }
        return names;
    }

    public static boolean opensQuery(Tokens tokens, int i) {
        return tokens.is(i, "(") && (tokens.is(i + 1, "SELECT") || tokens.is(i + 1, "WITH"));
    }

    /** The table that a statement with one target writes; null for any other statement. */
    public static @Nullable TableName onlyTarget(Tokens tokens, List<TableName> names) {
        TableName first = Iterables.getFirst(names, null);
        if (first == null) {
            return null;
        }
        int after = Math.max(first.to(), first.aliasAt(tokens) + 1);
        boolean single = switch (tokens.word(0)) {
            case "INSERT", "REPLACE" -> true;
            case "UPDATE" -> tokens.is(after, "SET");
            case "DELETE" ->
                IntStream.range(1, first.from() - 1).allMatch(i -> DELETE_OPTIONS.contains(tokens.word(i)))
                        && (after == tokens.count() || WRITE_TAIL.contains(tokens.word(after)));
            default -> false;
        };
        return single ? first : null;
    }

    /** The view that a name means; null for a table, and for a view that a temporary table hides. */
    public static @Nullable View view(Topology topology, PlanContext context, @Nullable String database, String name) {
        return context.temporaryTable(database, name) != null
                ? null
                : Names.database(topology, context, database).view(name);
    }

    /** The table or view that a name means, or error 1146. */
    public static LogicalTable tableOrView(
            Topology topology, PlanContext context, @Nullable String database, String name) {
        return view(topology, context, database, name) != null
                ? Names.database(topology, context, database).tableOrView(name)
                : Names.existing(topology, context, database, name);
    }
}
