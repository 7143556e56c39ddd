package io.shardline.routing.scan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.model.TableScan;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that a statement names. */
public final class TableNames {
    /** The words that start the last clauses of an UPDATE or DELETE. */
    public static final Set<String> WRITE_TAIL = Functions.words("WHERE ORDER LIMIT RETURNING");

    private static final Set<String> DELETE_OPTIONS = Functions.words("LOW_PRIORITY QUICK IGNORE");

    /** Far more than a server takes. What reads a statement by its tokens does so again for each level. */
    private static final int MAX_QUERY_DEPTH = 200;

    /** A common table, the token that declares it, and those between which its name means it. */
    private record Common(String name, int at, int from, int to) {}

    private TableNames() {}

    /** In the order of the text, without references to common tables. */
    public static List<TableName> of(Tokens tokens) {
        ListMultimap<String, Common> common = commonTables(tokens);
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
            } else if (to - from == 1
                    && (common.isEmpty()
                            || common.get(Syntax.commonTableKey(tokens, name)).stream()
                                    .noneMatch(table -> table.from() <= from && from < table.to()))) {
                names.add(new TableName(null, name, from, to));
            }
        }
        return names;
    }

    /** Puts a prefix before the name of each common table, which its readers keep as an alias. False if there is none. */
    public static boolean renameCommonTables(Tokens tokens, String prefix, Rewrite sql) {
        Collection<Common> declared = commonTables(tokens).values();
        if (declared.isEmpty()) {
            return false;
        }
        declared.forEach(table -> sql.replace(table.at(), table.at() + 1, SqlText.quoteName(prefix + table.name())));
        Set<Integer> real = of(tokens).stream().map(TableName::from).collect(Collectors.toSet());
        for (Span span : TableScan.tableNames(tokens)) {
            if (!real.contains(span.from())) {
                String name = tokens.name(span.from());
                sql.replaceTable(
                        new TableName(null, name, span.from(), span.from() + 1),
                        SqlText.quoteName(prefix + name)
                                .getBytes(tokens.dialect().charset().java()));
            }
        }
        return true;
    }

    public static boolean opensQuery(Tokens tokens, int i) {
        return tokens.is(i, "(") && (tokens.is(i + 1, "SELECT") || tokens.is(i + 1, "WITH"));
    }

    private static ListMultimap<String, Common> commonTables(Tokens tokens) {
        ListMultimap<String, Common> common = ArrayListMultimap.create();
        Deque<Integer> opens = new ArrayDeque<>();
        int queries = 0;
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.is(i, "(")) {
                opens.push(i);
                queries += opensQuery(tokens, i) ? 1 : 0;
                if (queries > MAX_QUERY_DEPTH) {
                    throw ErrorCode.LIMIT_EXCEEDED.exception(
                            "its queries are nested more than " + MAX_QUERY_DEPTH + " deep");
                }
            } else if (tokens.is(i, ")")) {
                queries -= !opens.isEmpty() && opensQuery(tokens, opens.pop()) ? 1 : 0;
            } else if (tokens.is(i, "WITH")) {
                int end = opens.isEmpty() ? tokens.count() : tokens.closing(opens.element());
                declared(tokens, i, end)
                        .forEach(table -> common.put(Syntax.commonTableKey(tokens, table.name()), table));
            }
        }
        return common;
    }

    private static List<Common> declared(Tokens tokens, int with, int end) {
        List<Common> tables = new ArrayList<>();
        boolean recursive = tokens.is(with + 1, "RECURSIVE");
        int at = with + (recursive ? 1 : 0);
        do {
            int name = at + 1;
            int as = tokens.is(name + 1, "(") ? tokens.closing(name + 1) + 1 : name + 1;
            if (!tokens.is(as, "AS") || !tokens.is(as + 1, "(")) {
                break;
            }
            at = tokens.closing(as + 1) + 1;
            // Under RECURSIVE a table sees itself, and on MariaDB the later ones too.
            int visible = !recursive ? at : tokens.dialect().version().mariaDb() ? with : name;
            tables.add(new Common(tokens.name(name), name, visible, end));
        } while (tokens.is(at, ","));
        return tables;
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
