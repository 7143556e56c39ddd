package io.shardline.routing.gather;

import io.shardline.config.ReadMode;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Limit;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The plan of a query whose rows must be brought together on one server. */
public final class GatherPlan {
    private final List<Input> inputs;
    private final Map<Input, Links> links = new HashMap<>();
    private final Remainder remainder;
    private final List<LogicalTable> tables;
    private final Edits unedited;
    private List<SubqueryValue> values = List.of();
    private @Nullable TopRows top;
    private @Nullable Limit limit;

    /** The statement over tables without rows, if a server is likely to reject it. */
    private @Nullable Remainder check;

    GatherPlan(List<Input> inputs, Remainder remainder, List<LogicalTable> tables, Edits unedited) {
        this.inputs = inputs;
        this.remainder = remainder;
        this.tables = tables;
        this.unedited = unedited;
    }

    /**
     * Plans for every statement of this shape.
     *
     * @throws io.shardline.protocol.SqlException if no server could evaluate it apart from its tables
     */
    public static GatherPlan of(Analysis analysis, Tokens tokens, PlanContext context) {
        Subject subject = new Subject(analysis, tokens, context);
        InputPlanner planner = new InputPlanner(subject);
        List<Input> inputs = planner.inputs();
        Remainder remainder = new Remainder(
                analysis.detached().with(planner.edits).with(Locks.removal(tokens)),
                analysis.traits(),
                Stream.concat(inputs.stream(), planner.unread.stream()).toList(),
                Remainder.expansions(subject));
        GatherPlan plan = new GatherPlan(
                inputs,
                remainder,
                analysis.uses().stream().map(TableUse::table).distinct().toList(),
                analysis.unedited());
        LinkPlanner linker = new LinkPlanner(subject, inputs, planner::isLive);
        inputs.forEach(input -> plan.links.put(input, linker.linksOf(input)));
        plan.values = ValuePlanner.plan(subject, inputs, planner::isLive);
        plan.top = TopRows.plan(subject, inputs);
        Limit limit = analysis.query().limit();
        plan.limit = limit != null && limit.plain() && !analysis.traits().countsFoundRows() ? limit : null;
        plan.check = Doubts.isDoubtful(subject) ? withoutRows(subject) : null;
        return plan;
    }

    private static Remainder withoutRows(Subject subject) {
        Analysis analysis = subject.analysis;
        List<Input> tables = analysis.uses().stream()
                .<Input>map(use -> new TableInput(
                        use.table(),
                        use.syntax(),
                        analysis.aliasOf(use),
                        null,
                        use.schema().columns(),
                        List.of(),
                        Sql.NONE))
                .toList();
        return new Remainder(
                analysis.detached().with(Locks.removal(subject.tokens)),
                analysis.traits(),
                tables,
                Remainder.expansions(subject));
    }

    public Route bind(Tokens statement, SessionView session, ReadMode reads) {
        return bind(statement, session, reads, Supplier::get);
    }

    /**
     * The steps of one execution.
     *
     * @param cheaper may choose another route than the one it is given. It is asked only after the values of subqueries
     *     have been tried, which may make the statement one that merges.
     */
    public Route bind(Tokens statement, SessionView session, ReadMode reads, Function<Supplier<Route>, Route> cheaper) {
        Execution execution = unedited.bind(statement, session);
        Function<Map<Input, Fetched>, Route> gather =
                known -> cheaper.apply(() -> new Gathering(this, execution, reads, known).next());
        Traits traits = remainder.traits();
        Route steps = new Route.Together(
                tables,
                reads,
                traits.locking() || remainder.text().needsSchema(),
                traits.usesClock(),
                values.isEmpty() || asksForNoRows(execution) ? gather.apply(Map.of()) : withValues(execution, gather));
        return check == null ? steps : check.checkBefore(steps, execution, reads);
    }

    /** @param otherwise given the inputs that were fetched, if no subquery can be replaced */
    private Route withValues(Execution execution, Function<Map<Input, Fetched>, Route> otherwise) {
        List<Tokens> queries =
                values.stream().map(value -> value.query().toTokens(execution)).toList();
        return new Route.Queries(
                queries, "route the statement with these values in place of its subqueries", results -> {
                    List<Edit> edits = new ArrayList<>();
                    Map<Input, Fetched> known = new HashMap<>();
                    for (int i = 0; i < values.size(); i++) {
                        SubqueryValue value = values.get(i);
                        Edit edit =
                                value.edit(results.get(i), execution.tokens().dialect());
                        if (edit != null) {
                            edits.add(edit);
                        } else if (value.staged() != null) {
                            known.put(value.staged(), new Fetched(queries.get(i), results.get(i)));
                        }
                    }
                    ShardSql simpler = new ShardSql(unedited.with(edits), execution, null);
                    return edits.isEmpty()
                            ? otherwise.apply(known)
                            : new Route.Instead(
                                    simpler.copy(unedited.statement()).toTokens());
                });
    }

    /** As tools do to learn a result's columns. */
    boolean asksForNoRows(Execution execution) {
        return limit != null && RowCounts.count(limit, execution) == 0;
    }

    List<Input> inputs() {
        return inputs;
    }

    Map<Input, Links> links() {
        return links;
    }

    Remainder remainder() {
        return remainder;
    }

    @Nullable
    TopRows top() {
        return top;
    }
}
