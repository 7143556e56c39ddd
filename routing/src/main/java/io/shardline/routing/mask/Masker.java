package io.shardline.routing.mask;

import com.google.common.primitives.Bytes;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.StoredProgram;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.scan.DdlTargets;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.view.ViewPlan;
import java.util.Set;

/**
 * Rewrites one user's statements under one topology. A statement must pass here once: the steps that it is planned as
 * are made from the masked text.
 */
public final class Masker {
    private static final Set<String> ON_ROWS =
            Functions.words("( DELETE DO INSERT REPLACE SELECT TABLE UPDATE VALUES WITH");
    private static final Set<String> READING = Functions.words("SELECT TABLE");

    private final Topology topology;
    private final MaskedTables tables;

    /**
     * Parses the derived tables' SELECTs, so call it on a worker.
     *
     * @param dialect that of a new session, in which those SELECTs run
     */
    public Masker(Topology topology, UserRule user, Dialect dialect) {
        this.topology = topology;
        this.tables = new MaskedTables(topology, user, dialect);
    }

    /** For all of a masked user's statements, also those that the session carries out itself. */
    public static void admit(Tokens statement, UserRule user) {
        if (statement.is(0, "CALL")) {
            throw ErrorCode.MASKED.exception("CALL a procedure");
        }
        DdlTargets targets = DdlTargets.of(statement);
        if (targets != null) {
            checkDefinition(statement, targets.tables().get(0));
        }
        if (!user.masks().hashes()) {
            return;
        }
        for (int i = 0; i < statement.count(); i++) {
            if (MaskSql.mayBeKey(statement, i)) {
                throw ErrorCode.MASKED.exception("use a variable with several $ in its name");
            }
            if (statement.kind(i).isName() && statement.name(i).equalsIgnoreCase("USER_VARIABLES")) {
                throw ErrorCode.MASKED.exception("read USER_VARIABLES");
            }
        }
    }

    /** The statement to route in this one's place. */
    public Tokens apply(Tokens statement, PlanContext context) {
        refuseFunctions(statement, context);
        String first = Syntax.keyword(statement, 0);
        if (ON_ROWS.contains(first)) {
            return onRows(statement, context).masked();
        }
        return switch (first) {
            case "EXPLAIN", "DESCRIBE", "DESC" -> explain(statement, context);
            case "SHOW" -> withoutSubquery(statement, 1);
            case "LOAD" -> load(statement, context);
            case "CREATE", "DROP", "TRUNCATE", "ALTER", "RENAME" -> define(statement, context);
            case "ANALYZE", "CHECK", "CHECKSUM", "OPTIMIZE", "REPAIR" ->
                throw ErrorCode.MASKED.exception("use " + first);
            // The router refuses it.
            default -> statement;
        };
    }

    private Reads onRows(Tokens statement, PlanContext context) {
        Tokens plain = ViewPlan.withoutViews(statement, context, topology);
        refuseFunctions(plain, context);
        return new Reads(plain, context, topology, tables);
    }

    private Tokens explain(Tokens statement, PlanContext context) {
        boolean route = statement.is(1, "ROUTE") && statement.count() > 2 && !statement.is(2, ".");
        int start = route ? 2 : find(statement, 1, ON_ROWS);
        if (start == statement.count()) {
            return statement;
        }
        Tokens explained = statement.slice(start, statement.count());
        if (route) {
            if (explained.is(0, "EXPLAIN")) {
                throw statement.syntaxError(start);
            }
            return joined(statement, start, apply(explained, context));
        }
        Reads reads = onRows(explained, context);
        if (reads.readsMaskedColumn()) {
            // A server's plan quotes the values of rows that it has read ahead.
            throw ErrorCode.MASKED.exception("EXPLAIN a statement that reads a masked column; try EXPLAIN ROUTE");
        }
        return joined(statement, start, reads.masked());
    }

    private Tokens load(Tokens statement, PlanContext context) {
        int table = find(statement, 0, Set.of("TABLE"));
        if (table < statement.count()) {
            new Reads(statement.slice(0, Syntax.endOfName(statement, table + 1)), context, topology, tables)
                    .checkTargets();
        }
        return withoutSubquery(statement, table + 1);
    }

    /** Other DDL could rename a masked column, copy it, or compare it with guesses. */
    private Tokens define(Tokens statement, PlanContext context) {
        Names.requireWriter(context, statement.word(0), "*");
        DdlTargets targets = DdlTargets.of(statement);
        boolean creates = statement.is(0, "CREATE");
        if (targets == null
                || statement.is(0, "ALTER")
                || statement.is(0, "RENAME")
                || (creates && find(statement, 0, Set.of("TABLE")) > StoredProgram.kindAt(statement) + 1)) {
            throw ErrorCode.MASKED.exception("change the schema, other than by CREATE, DROP and TRUNCATE TABLE");
        }
        for (TableName name : targets.tables()) {
            String database = Names.database(topology, context, name.database()).name();
            if (!targets.temporary()
                    && context.user().masks().rules().stream().anyMatch(rule -> rule.isOn(database, name.name()))) {
                throw ErrorCode.MASKED.exception(statement.word(0) + " the masked table '" + name.name() + "'");
            }
        }
        int query = creates ? DdlTargets.queryAfter(statement, targets.tables().get(0)) : -1;
        if (query < 0) {
            return statement;
        }
        Tokens select = statement.slice(query, statement.count());
        if (RoutineBody.callsUnknown(select, context, topology)) {
            throw ErrorCode.MASKED.exception("fill a new table by a function that the proxy has not read");
        }
        return joined(statement, query, onRows(select, context).masked());
    }

    private void refuseFunctions(Tokens statement, PlanContext context) {
        String function = Programs.unsafeFunction(statement, context.database(), topology);
        if (function != null) {
            throw ErrorCode.MASKED.exception(
                    "call the function '" + function + "', which needs more than its arguments");
        }
    }

    /** Temporary tables' DDL never reaches the router. */
    private static void checkDefinition(Tokens statement, TableName table) {
        int query = statement.is(0, "CREATE") ? DdlTargets.queryAfter(statement, table) : -1;
        Tokens definition = statement.slice(0, query < 0 ? statement.count() : query);
        if (find(withoutSubquery(definition, table.to()), table.to(), Set.of("REFERENCES")) < definition.count()) {
            throw ErrorCode.MASKED.exception("define a foreign key");
        }
    }

    private static Tokens withoutSubquery(Tokens statement, int from) {
        // SHOW CREATE TABLE and SHOW TABLE STATUS read none.
        int start = statement.is(0, "SHOW") ? find(statement, from, Set.of("(")) : from;
        if (find(statement, start, READING) < statement.count()) {
            throw ErrorCode.MASKED.exception("use a subquery in this part of " + statement.word(0));
        }
        return statement;
    }

    /** The first tokens of a statement, and then another. */
    private static Tokens joined(Tokens statement, int count, Tokens rest) {
        byte[] head = new Rewrite(statement).bytes(0, count);
        byte[] tail = new Rewrite(rest).bytes(0, rest.count());
        return Lexer.lex(Bytes.concat(head, new byte[] {' '}, tail), 0, statement.dialect());
    }

    /** The first of these keywords or symbols at any depth, or else the end. */
    static int find(Tokens tokens, int from, Set<String> keywords) {
        for (int i = from; i < tokens.count(); i++) {
            if (keywords.contains(Syntax.keyword(tokens, i))) {
                return i;
            }
        }
        return tokens.count();
    }
}
