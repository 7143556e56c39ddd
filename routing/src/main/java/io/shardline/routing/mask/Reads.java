package io.shardline.routing.mask;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.CommonTables;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.view.ViewRead;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tables of a query or write that names no view. It goes by the tokens, so it holds for what no parser here reads. */
final class Reads {
    private static final Set<String> VERBS = Functions.words("DELETE DO INSERT LOAD REPLACE SELECT UPDATE");
    private static final Set<String> AFTER_STAR = Functions.words(", FROM INTO");
    private static final Set<String> JOINING = Functions.words("JOIN STRAIGHT_JOIN USING");
    private static final Set<String> HINTS = Functions.words("FORCE IGNORE USE");

    private final Tokens tokens;
    private final PlanContext context;
    private final Topology topology;
    private final String verb;
    private final boolean readsAll;
    private final Set<String> words;
    private final Map<TableName, MaskedTable> read = new LinkedHashMap<>();
    private final Map<TableName, MaskedTable> written = new LinkedHashMap<>();

    /** The tables of which it may read a masked column. The others stay as they are, and cost nothing. */
    private final Set<LogicalTable> exposed = new HashSet<>();

    Reads(Tokens tokens, PlanContext context, Topology topology, MaskedTables tables) {
        this.tokens = tokens;
        this.context = context;
        this.topology = topology;
        this.verb = tokens.word(
                tokens.is(0, "WITH")
                        ? Syntax.find(
                                tokens, new Span(0, tokens.count()), i -> VERBS.contains(Syntax.keyword(tokens, i)))
                        : 0);
        this.readsAll = Masker.find(tokens, 0, Set.of("NATURAL", "TABLE")) < tokens.count()
                || IntStream.range(0, tokens.count())
                        .anyMatch(i -> tokens.is(i, "*") && (tokens.is(i - 1, ".") || isItem(i)));
        this.words = MaskedTable.names(tokens, new Span(0, tokens.count()));
        List<TableName> names = TableNames.of(tokens);
        BitSet nested = subqueries();
        int using = deleteUsing();
        for (TableName name : names) {
            boolean target = switch (verb) {
                case "INSERT", "REPLACE", "LOAD" -> name.equals(names.get(0));
                case "UPDATE", "DELETE" -> !nested.get(name.from());
                default -> false;
            };
            if (target) {
                Names.requireWriter(context, verb, name.name());
            }
            if (Names.inInformationSchema(context, name.database()) || (target && name.from() < using)) {
                continue;
            }
            // What the catalog does not know may be a view that has just been made on a server.
            LogicalTable table = Names.existing(topology, context, name.database(), name.name());
            if (!table.isTemporary()) {
                (target ? written : read).put(name, tables.of(table));
            }
        }
        read.values().stream()
                .filter(table -> !table.isClear())
                .distinct()
                .filter(table -> readsAll || table.namedColumn(words) != null)
                .forEach(table -> exposed.add(table.table()));
    }

    /** Whether a star is no product and no {@code COUNT(*)}. */
    private boolean isItem(int star) {
        return AFTER_STAR.contains(tokens.is(star + 1, ",") ? "," : tokens.word(star + 1));
    }

    private BitSet subqueries() {
        BitSet inside = new BitSet();
        for (int i = 0; i < tokens.count(); i++) {
            if (TableNames.opensQuery(tokens, i) || (tokens.is(i, "(") && tokens.is(i + 1, "TABLE"))) {
                int end = Math.max(i, tokens.closing(i));
                inside.set(i, end);
                i = end;
            }
        }
        return inside;
    }

    /** The names before the USING of {@code DELETE FROM u USING users u} only point to those after it; 0 without one. */
    private int deleteUsing() {
        int at = Syntax.find(tokens, new Span(0, tokens.count()), i -> JOINING.contains(Syntax.keyword(tokens, i)));
        return verb.equals("DELETE") && tokens.is(at, "USING") ? at : 0;
    }

    boolean readsMaskedColumn() {
        return !exposed.isEmpty();
    }

    void checkTargets() {
        written.forEach((name, table) ->
                new Writes(tokens, verb, name, table).check(Names.database(topology, context, name.database())));
    }

    Tokens masked() {
        checkTargets();
        Rewrite sql = new Rewrite(tokens);
        // Should a server lose sight of a common table, it must not find a real one of that name.
        boolean changed = new CommonTables(tokens).rename("cte$", sql);
        Set<String> joined = exposed.isEmpty() ? Set.of() : MaskedJoins.columns(tokens, read.values());
        for (Map.Entry<TableName, MaskedTable> entry : read.entrySet()) {
            TableName name = entry.getKey();
            MaskedTable table = entry.getValue();
            if (table.isClear()) {
                continue;
            }
            if (tokens.is(name.to(), "PARTITION") || tokens.is(name.from() - 1, "TABLE")) {
                throw ErrorCode.MASKED.exception(
                        "read '" + name.name() + "' by TABLE or PARTITION; use a plain SELECT");
            }
            changed |= dropIndexHints(name, sql);
            if (exposed.contains(table.table())) {
                // A server merges a plain derived table into its query, and a join would then mask each pair of rows.
                // With a HAVING it computes the table once and indexes it, and still filters it first.
                String once = table.masks().keySet().stream().anyMatch(joined::contains) ? " HAVING TRUE" : "";
                String query = "(" + table.select(words, readsAll) + once + ViewRead.lockingClause(tokens, name) + ")";
                sql.replaceTable(name, query.getBytes(tokens.dialect().charset().java()));
                changed = true;
            }
        }
        if (!changed) {
            return tokens;
        }
        sql.dropQualifiers((database, name) -> exposed.stream()
                .anyMatch(table ->
                        table.database().equals(database) && table.name().equals(name)));
        sql.keepLabels(typed -> isRespelled(typed) ? typed : null);
        return sql.toTokens();
    }

    /** A server labels a table's column as it was typed, but a derived table's as that spells it. */
    private boolean isRespelled(String typed) {
        return exposed.stream()
                .flatMap(table ->
                        Stream.ofNullable(Objects.requireNonNull(table.schema()).column(typed)))
                .anyMatch(column -> !column.name().equals(typed));
    }

    /** A derived table takes none, and an index would sort the rows by their clear values. */
    private boolean dropIndexHints(TableName name, Rewrite sql) {
        int from = Math.max(name.to(), name.aliasAt(tokens) + 1);
        int to = from;
        while (HINTS.contains(tokens.word(to)) && (tokens.is(to + 1, "INDEX") || tokens.is(to + 1, "KEY"))) {
            int open = Masker.find(tokens, to, Set.of("("));
            if (open == tokens.count()) {
                throw tokens.syntaxError(to);
            }
            to = Syntax.afterGroup(tokens, open);
        }
        if (to > from) {
            sql.replace(from, to, " ");
        }
        return to > from;
    }
}
