package io.shardline.routing.analysis;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.model.TableScan;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves from its tokens alone that a statement needs no more than one database's default shard. It then runs there,
 * whatever its form, and the server judges its syntax.
 */
public final class UnshardedQuery {
    private final Tokens tokens;
    private final PlanContext context;
    private final Topology topology;
    private final Set<String> databases = new HashSet<>();
    private final List<Distribution.Role> roles = new ArrayList<>();
    private final List<Edit> edits = new ArrayList<>();

    private UnshardedQuery(Tokens tokens, PlanContext context, Topology topology) {
        this.tokens = tokens;
        this.context = context;
        this.topology = topology;
    }

    /**
     * Null if the proof fails.
     *
     * @param reading whether broadcast tables may be named too
     */
    public static @Nullable Dispatch dispatch(Tokens tokens, PlanContext context, Topology topology, boolean reading) {
        return new UnshardedQuery(tokens, context, topology).prove(reading);
    }

    private @Nullable Dispatch prove(boolean reading) {
        Set<Integer> tableNames = new HashSet<>();
        for (Span span : TableScan.tableNames(tokens)) {
            From.Table name = StatementReader.table(tokens, span, null);

            LogicalTable table = Names.resolve(topology, context, name.database(), name.name());
            Shard home = Names.database(topology, context, table.database()).defaultShard();
            if ((table.isBroadcast() && !reading) || !table.isWholeOn(home)) {
                return null;
            }
            tableNames.add(span.from());
            roles.add(new Distribution.Role.Whole(table));
            use(span.from(), name.database() != null);
        }
        for (int i = 0; i < tokens.count(); i = Syntax.isName(tokens, i) ? Syntax.endOfName(tokens, i) : i + 1) {
            if (Syntax.isName(tokens, i) && !tableNames.contains(i)) {
                otherName(new Span(i, Syntax.endOfName(tokens, i)));
            }
        }
        edits.addAll(Edits.sessionValues(tokens));
        List<Edit.Label> labelled =
                labelled(tokens, edits.stream().map(Edit::span).toList());
        if (labelled == null || databases.size() > 1) {
            return null;
        }
        String database = databases.stream().findFirst().orElse(null);
        Shard home = database == null
                ? Names.anyShard(topology, context)
                : Names.database(topology, context, database).defaultShard();
        return new Dispatch(
                new Edits(tokens, edits, labelled), new Distribution(roles, null, home, Probe.NEVER), true, database);
    }

    private void otherName(Span name) {
        if (Functions.isStoredFunction(tokens, name.to() - 1)) {
            Names.requireWriter(context, "EXECUTE", tokens.name(name.to() - 1));
            use(name.from(), name.length() > 1);
        } else if (name.length() > 3) {
            use(name.from(), true);
        }
    }

    /** Notes the database of a name, and puts the shard's schema in its place. */
    private void use(int token, boolean qualified) {
        LogicalDatabase database = Names.database(topology, context, qualified ? tokens.name(token) : null);
        databases.add(database.name());
        if (qualified) {
            edits.add(new Edit.LocalSchema(Span.at(token)));
        }
    }

    /** The edited items of the first select list that need a label; null if it is not certain which do. */
    static @Nullable List<Edit.Label> labelled(Tokens tokens, List<Span> changed) {
        Span statement = new Span(0, tokens.count());
        int select = Syntax.find(tokens, statement, i -> tokens.is(i, "SELECT"));
        Span rest = new Span(Math.min(select + 1, statement.to()), statement.to());
        int end =
                Syntax.find(tokens, rest, i -> tokens.is(i, "FROM") || tokens.is(i, "LIMIT") || tokens.is(i, "UNION"));
        List<Edit.Label> labelled = new ArrayList<>();
        for (Span item : Syntax.split(tokens, new Span(Syntax.afterSelectOptions(tokens, rest.from()), end))) {
            boolean named = tokens.is(item.to() - 2, "AS")
                    || (item.length() > 1 && Syntax.endOfName(tokens, item.from()) == item.to());
            if (!named && changed.stream().anyMatch(item::contains)) {
                if (item.length() > 1 && !tokens.is(item.to() - 1, ")")) {
                    return null;
                }
                labelled.add(new Edit.Label(item, null));
            }
        }
        return labelled;
    }
}
