package io.shardline.routing.session;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.ddl.TableOptions;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.SqlBuffer;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.DdlTargets;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A statement that creates, changes or drops temporary tables. They lie in the schema of their database's default
 * shard, under their own names, so that procedures and statements which the proxy cannot parse find them too.
 *
 * @param statement its tables are those that may be temporary afterwards, or no longer so
 * @param commits whether it ends the open transaction first
 * @param rest the part of a DROP TABLE that concerns other tables
 */
public record TemporaryDdl(
        ShardStatement statement, boolean commits, @Nullable Tokens rest) {
    private static final String UNFILLED = "shardline_temporary_filling";

    /** Null if the statement concerns no temporary table. */
    public static @Nullable TemporaryDdl of(Tokens tokens, SessionView session, Topology topology) {
        DdlTargets targets = DdlTargets.of(tokens);
        if (targets == null) {
            return null;
        }
        PlanContext context = session.context();
        Map<Boolean, List<TableName>> byKind = targets.tables().stream()
                .collect(Collectors.partitioningBy(name -> targets.temporary() || isTemporary(name, context)));
        List<TableName> temporary = Objects.requireNonNull(byKind.get(true));
        List<TableName> others = Objects.requireNonNull(byKind.get(false));
        boolean createsOther = tokens.is(0, "CREATE")
                && !targets.temporary()
                && !new Cursor(tokens, 0, targets.tables().get(0).from()).seek("INDEX");
        if (temporary.isEmpty() || createsOther) {
            return null;
        }
        Functions.refuseUnsafe(tokens);
        if (others.isEmpty()) {
            return new TemporaryDdl(whole(tokens, targets, session, topology), !targets.temporary(), null);
        }
        if (!tokens.is(0, "DROP")) {
            throw ErrorCode.UNSUPPORTED.exception("renaming temporary and other tables in one statement");
        }
        Tokens first = drop(tokens, targets, temporary);
        return new TemporaryDdl(
                whole(first, Objects.requireNonNull(DdlTargets.of(first)), session, topology),
                true,
                drop(tokens, targets, others));
    }

    private static boolean isTemporary(TableName name, PlanContext context) {
        return context.temporaryTable(name.database(), name.name()) != null;
    }

    private static Tokens drop(Tokens tokens, DdlTargets targets, List<TableName> names) {
        return Lexer.lex(
                tokens.source(0, targets.tables().get(0).from()) + " "
                        + names.stream()
                                .map(name -> tokens.source(name.from(), name.to()))
                                .collect(Collectors.joining(", ")),
                tokens.dialect());
    }

    private static ShardStatement whole(Tokens tokens, DdlTargets targets, SessionView session, Topology topology) {
        TableName first = targets.tables().get(0);
        Shard home =
                Names.database(topology, session.context(), first.database()).defaultShard();
        checkDefinition(tokens, first, LogicalTable.temporary(home, first.name(), null));
        Splice sql = new Splice(tokens, session);
        List<PhysicalTable> tables = new ArrayList<>();
        int copied = 0;
        for (TableName name : targets.all()) {
            PhysicalTable table = name.equals(targets.like())
                    ? model(name, home, session.context(), topology)
                    : own(name, home, session.context(), topology);
            sql.verbatim(copied, name.from()).table(table);
            if (!name.equals(targets.like())) {
                tables.add(table);
            }
            copied = name.to();
        }
        return new ShardStatement(
                home, sql.verbatim(copied, tokens.count()).toBytes(), tables, ShardStatement.NO_KEY, true);
    }

    private static void checkDefinition(Tokens tokens, TableName name, LogicalTable table) {
        Cursor options = new Cursor(tokens, name.to(), tokens.count());
        if (options.sees("(")) {
            options.skip();
        }
        TableOptions.check(options, table);
        for (int i = name.to(); i < tokens.count(); i++) {
            if (tokens.is(i, "TABLE") || SessionReference.at(tokens, i) != null || Traits.assigns(tokens, i)) {
                throw ErrorCode.UNSUPPORTED.exception(tokens.name(i) + " in a temporary table's definition");
            }
        }
    }

    private static PhysicalTable own(TableName name, Shard home, PlanContext context, Topology topology) {
        LogicalDatabase database = Names.database(topology, context, name.database());
        if (database.isReserved(name.name())) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "a temporary table named like a physical one, as '" + name.name() + "' is");
        }
        if (!database.defaultShard().server().equals(home.server())) {
            throw ErrorCode.UNSUPPORTED.exception("temporary tables of two servers in one schema change");
        }
        return new PhysicalTable(database.defaultShard(), name.name(), name.name());
    }

    private static PhysicalTable model(TableName name, Shard home, PlanContext context, Topology topology) {
        return Names.existing(topology, context, name.database(), name.name()).physicalTables().stream()
                .filter(table -> table.shard().server().equals(home.server()))
                .findFirst()
                .orElseThrow(() -> ErrorCode.UNSUPPORTED.exception(
                        "a temporary table LIKE one that has no part on server " + home.server()));
    }

    /**
     * A CREATE TEMPORARY TABLE ... SELECT as two, of which the second reads only the first.
     *
     * @param gather puts the query's rows into a table of another name
     */
    public record ViaAnother(Tokens gather, Tokens create, Tokens drop) {
        /** The query is given by the token that starts it. */
        public static ViaAnother of(Tokens create, TableName name, int query) {
            Dialect dialect = create.dialect();
            String other = (name.database() == null ? "" : SqlText.quoteName(name.database()) + ".") + UNFILLED;
            SqlBuffer gather = new SqlBuffer(dialect.charset(), create.text().length)
                    .text("CREATE TEMPORARY TABLE " + other + " ")
                    .copy(create, query, create.count());
            SqlBuffer copy = new SqlBuffer(dialect.charset(), create.text().length)
                    .copy(create, 0, query)
                    .text(" SELECT * FROM " + UNFILLED);
            return new ViaAnother(
                    Lexer.lex(gather.toBytes(), 0, dialect),
                    Lexer.lex(copy.toBytes(), 0, dialect),
                    Lexer.lex("DROP TEMPORARY TABLE " + other, dialect));
        }
    }
}
