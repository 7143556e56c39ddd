package io.shardline.routing;

import io.shardline.config.BuildName;
import io.shardline.config.IdKind;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.analysis.UnshardedQuery;
import io.shardline.routing.analysis.Write;
import io.shardline.routing.analysis.WriteRules;
import io.shardline.routing.analysis.WrittenTables;
import io.shardline.routing.insert.Head;
import io.shardline.routing.insert.InsertPlanner;
import io.shardline.routing.insert.Returning;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.write.ChangePlan;
import io.shardline.routing.write.InsertedQuery;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans UPDATE, DELETE, and inserts that have a query in them. */
final class WritePlanner {
    /** Rows of more tokens than this are not worth parsing: they can hardly all go to one shard as they are. */
    private static final int LONG_VALUES = 1000;

    private static final Span NO_WHERE = new Span(0, 0);

    private final Tokens tokens;
    private final PlanContext context;
    private final Topology topology;
    private final Span returning;
    private final boolean inserts;

    private WritePlanner(Tokens tokens, PlanContext context, Topology topology) {
        this.tokens = tokens;
        this.context = context;
        this.topology = topology;
        this.returning = new Span(Returning.start(tokens, 0), tokens.count());
        this.inserts = tokens.is(0, "INSERT") || tokens.is(0, "REPLACE");
    }

    static boolean handles(Tokens tokens) {
        return Syntax.find(tokens, new Span(0, tokens.count()), i -> startsWrite(tokens, i)) < tokens.count();
    }

    private static boolean startsWrite(Tokens tokens, int i) {
        return switch (Syntax.keyword(tokens, i)) {
            case "INSERT", "REPLACE" -> !tokens.is(i + 1, "(");
            case "UPDATE" -> !tokens.is(i - 1, "FOR");
            case "DELETE" -> true;
            default -> false;
        };
    }

    static QueryPlanner.Planned plan(Tokens tokens, PlanContext context, Topology topology) {
        return new WritePlanner(tokens, context, topology).plan();
    }

    private QueryPlanner.Planned plan() {
        Plan unsharded = returning.isEmpty() ? null : unsharded();
        if (unsharded != null) {
            return new QueryPlanner.Planned(unsharded, true);
        }
        if (inserts && tokens.count() > LONG_VALUES && InsertPlanner.headLength(tokens) >= 0) {
            return new QueryPlanner.Planned(unreadInsert(), false);
        }
        Tokens main = returning.isEmpty()
                ? tokens
                : Lexer.lex(
                        Arrays.copyOf(tokens.text(), tokens.start(returning.from())),
                        tokens.start(0),
                        tokens.dialect());
        Statement statement;
        try {
            statement = StatementReader.read(main);
        } catch (SqlException unreadable) {
            return new QueryPlanner.Planned(unread(unreadable), true);
        }
        Analysis analysis = new Analysis(statement, main, context, topology);
        WrittenTables names = new WrittenTables(statement, analysis);
        Write direct = returning.isEmpty() ? WriteRules.direct(names) : null;
        Function<Execution, Route> steps;
        try {
            steps = statement instanceof Statement.Change change ? changing(names, change, main) : inserting(names);
        } catch (SqlException refusal) {
            if (direct == null) {
                throw refusal;
            }
            steps = refusing(refusal);
        }
        Span where = statement instanceof Statement.Change change
                ? change.selection().where()
                : NO_WHERE;
        Edits edits = direct == null ? noEdits() : direct.dispatch().edits();
        return new QueryPlanner.Planned(new WritePlan(edits, direct, where, steps), analysis.namesAreInShape());
    }

    private Edits noEdits() {
        return new Edits(tokens, List.of(), List.of());
    }

    private static Function<Execution, Route> refusing(SqlException reason) {
        return execution -> {
            throw reason;
        };
    }

    private Function<Execution, Route> changing(WrittenTables names, Statement.Change change, Tokens main) {
        if (!returning.isEmpty()) {
            if (!(change instanceof Statement.Delete delete)
                    || !delete.targets().isEmpty()) {
                throw tokens.syntaxError(returning.from());
            }
            Returning.check(tokens, returning.from(), names.all().get(0).table());
        }
        return new ChangePlan(names, change, main, returning)::route;
    }

    private Function<Execution, Route> inserting(@Nullable WrittenTables names) {
        if (InsertPlanner.headLength(tokens) < 0) {
            return new InsertedQuery(tokens, names, context, topology)::route;
        }
        Plan values = InsertPlanner.plan(tokens, context, topology);
        return execution -> values.bind(execution.tokens(), execution.session());
    }

    private Plan unread(SqlException reason) {
        if (inserts) {
            return unreadInsert();
        }
        Plan unsharded = unsharded();
        if (unsharded == null) {
            throw reason;
        }
        return unsharded;
    }

    /** An INSERT's queries are planned on their own, so they need not be understood here. */
    private Plan unreadInsert() {
        Plan unsharded = unsharded();
        return unsharded != null ? unsharded : new WritePlan(noEdits(), null, NO_WHERE, inserting(null));
    }

    /** A plan for a statement of which only the tables are known, and so the worst is assumed; null unless all are unsharded. */
    private @Nullable Plan unsharded() {
        Dispatch dispatch = UnshardedQuery.dispatch(tokens, context, topology, false);
        if (dispatch == null
                || dispatch.distribution().anywhere().tables().stream().anyMatch(WritePlanner::isDerived)
                || (inserts
                        && Head.read(tokens).resolve(context, topology).rule().ids() != IdKind.SEGMENT)) {
            return null;
        }
        dispatch.distribution()
                .anywhere()
                .tables()
                .forEach(table -> Names.requireWriter(context, tokens.word(0), table.logicalName()));
        WriteReply reply = new WriteReply(Traits.assignedVariables(tokens), List.of(), !returning.isEmpty());
        return new WritePlan(
                dispatch.edits(),
                new Write(dispatch, null, false, List.of(), List.of(), null, true, inserts, reply),
                NO_WHERE,
                refusing(ErrorCode.INTERNAL.exception("an unsharded write has several targets")));
    }

    private static boolean isDerived(PhysicalTable table) {
        return BuildName.numberIn(table.name()) > 0 && BuildName.numberIn(table.logicalName()) == 0;
    }
}
