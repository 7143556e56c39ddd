package io.shardline.routing.gather;

import io.shardline.config.ReadMode;
import io.shardline.routing.analysis.Detached;
import io.shardline.routing.analysis.TokenQuery;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.Target;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Gathers for a query that the parser cannot read, and describes one whose tables share no server. Both need only its
 * tokens. A plan holds for one statement only.
 */
public final class UnreadPlan implements Plan {
    /** Where one of these is in a WHERE clause, an AND may not be what binds last. */
    private static final Set<String> LOOSER_THAN_AND = Functions.words("OR || XOR := BETWEEN CASE {");

    private static final Set<String> AFTER_WHERE = Functions.words("GROUP HAVING WINDOW ORDER LIMIT FOR LOCK INTO");

    private final Tokens tokens;
    private final TokenQuery query;
    private final List<TableInput> inputs = new ArrayList<>();

    private UnreadPlan(Tokens tokens, TokenQuery query) {
        this.tokens = tokens;
        this.query = query;
        NeededColumns needed = NeededColumns.of(tokens);
        List<Span> clauses = Locks.clauses(tokens);
        Span locking = clauses.isEmpty() ? new Span(0, 0) : clauses.get(clauses.size() - 1);
        for (TokenQuery.Mention mention : query.tables()) {
            TableSchema schema = Objects.requireNonNull(mention.table().schema());
            TableInput input = new TableInput(
                    mention.table(),
                    mention.syntax(),
                    mention.syntax().exposedName(),
                    null,
                    needed.of(schema, null),
                    query.tables().size() == 1 ? equalities(mention.syntax(), schema) : List.of(),
                    Locks.of(tokens, locking, mention.syntax().exposedName()));
            input.keepUniqueKeys();
            input.keepOrder();
            inputs.add(input);
        }
    }

    /**
     * Plans from the tokens.
     *
     * @throws io.shardline.protocol.SqlException if it names what the user cannot reach, or cannot be taken apart
     */
    public static UnreadPlan of(Tokens tokens, PlanContext context, Topology topology) {
        return new UnreadPlan(tokens, TokenQuery.of(tokens, context, topology));
    }

    /** The {@code column = literal} that a WHERE right after the table requires, by which the table's query may prune. */
    private List<Filter> equalities(From.Table table, TableSchema schema) {
        if (!tokens.is(table.span().from() - 1, "FROM") || !tokens.is(table.end(), "WHERE")) {
            return List.of();
        }
        Span rest = new Span(table.end() + 1, tokens.count());
        Span where = new Span(rest.from(), Syntax.find(tokens, rest, this::endsWhere));
        if (Syntax.find(tokens, where, i -> LOOSER_THAN_AND.contains(Syntax.keyword(tokens, i))) < where.to()) {
            return List.of();
        }
        List<Filter> filters = new ArrayList<>();
        for (int from = where.from(); from < where.to(); ) {
            int to = Syntax.find(
                    tokens,
                    new Span(from, where.to()),
                    i -> Syntax.keyword(tokens, i).equals("AND"));
            int name = tokens.is(from + 1, ".") && tokens.name(from).equals(table.exposedName()) ? from + 2 : from;
            if (tokens.kind(name).isName()
                    && schema.column(tokens.name(name)) != null
                    && tokens.is(name + 1, "=")
                    && Literal.end(tokens, name + 2) == to) {
                filters.add(new Filter(Sql.copy(from, to), new Span(from, to), false, Set.of()));
            }
            from = to + 1;
        }
        return filters;
    }

    private boolean endsWhere(int i) {
        String word = Syntax.keyword(tokens, i);
        return word.equals(")")
                || word.equals("UNION")
                || word.equals("INTERSECT")
                || word.equals("EXCEPT")
                || AFTER_WHERE.contains(word);
    }

    private Remainder remainder() {
        List<Edit> edits = new ArrayList<>(Locks.removal(tokens));
        for (TableInput input : inputs) {
            Span keyword = Span.at(input.span().from() - 1);
            if (tokens.is(keyword.from(), "TABLE")) {
                edits.add(Edit.Text.of(keyword, "SELECT * FROM", tokens.dialect()));
            }
        }
        return new Remainder(query.text().with(edits), Traits.of(tokens), List.copyOf(inputs), List.of());
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Remainder remainder = remainder();
        List<LogicalTable> tables =
                inputs.stream().map(TableInput::table).distinct().toList();
        Route gather = new GatherPlan(
                        List.copyOf(inputs), remainder, tables, remainder.text().edits())
                .bind(statement, session, ReadMode.PRIMARY);
        if (!remainder.traits().assignedVariables().isEmpty()
                || remainder.text().needsSchema()
                || statement.is(0, "DO")) {
            return gather;
        }
        // Most statements that cannot be read are wrong, which a server can tell without any rows.
        return remainder.checkBefore(gather, remainder.text().edits().bind(statement, session), ReadMode.PRIMARY);
    }

    @Override
    public ShardStatement describe(Tokens statement, SessionView session) {
        Detached text = remainder().text();
        Execution execution = text.edits().bind(statement, session);
        Edits edits = text.edits()
                .with(inputs.stream()
                        .map(input -> input.replacement(standIn(input), execution))
                        .toList());
        byte[] sql = edits.write(execution, new Target(text.home(), List.of(), Map.of()));
        return new ShardStatement(text.home(), sql, List.of(), ShardStatement.NO_KEY, text.needsSchema());
    }

    /** A table without rows whose columns have the same types, or the nearest that JSON_TABLE takes. */
    private static String standIn(TableInput input) {
        StringJoiner columns = new StringJoiner(", ", "JSON_TABLE('[]', '$[*]' COLUMNS (", "))");
        for (ColumnSchema column : input.columns().isEmpty() ? input.schema().columns() : input.columns()) {
            String type = switch (column.dataType()) {
                case "enum", "set", "uuid", "inet4", "inet6" -> "varchar(255)";
                default ->
                    column.dataType().matches("geom.*|.*(point|linestring|polygon)|vector")
                            ? "longblob"
                            : column.columnType();
            };
            String collation = column.collation() == null || type.equals("json")
                    ? ""
                    : " CHARACTER SET " + column.charset() + " COLLATE " + column.collation();
            columns.add(SqlText.quoteName(column.name()) + " " + type + collation + " PATH '$'");
        }
        return columns.toString();
    }
}
