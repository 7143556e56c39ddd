package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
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
import io.shardline.routing.scan.CommonTables;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the tokens alone tell of a query that is to run apart from its tables.
 *
 * @param tables each mention of a table, in order
 */
public record TokenQuery(List<Mention> tables, Detached text) {
    public record Mention(From.Table syntax, LogicalTable table) {}

    /** The reserved words that may follow a table. */
    private static final Set<String> NO_ALIAS = Functions.words("""
            CROSS EXCEPT FETCH FOR FORCE GROUP HAVING IGNORE INNER INTERSECT INTO JOIN LEFT LIMIT LOCK NATURAL OFFSET ON
            ORDER PROCEDURE RIGHT STRAIGHT_JOIN UNION USE USING WHERE WINDOW""");

    /**
     * Finds the tables of a query, and what else must change in its text.
     *
     * @throws io.shardline.protocol.SqlException if it names what the user cannot reach, or cannot be taken apart
     */
    public static TokenQuery of(Tokens tokens, PlanContext context, Topology topology) {
        CommonTables common = new CommonTables(tokens);
        List<Mention> tables = new ArrayList<>();
        BitSet known = new BitSet();
        common.names().forEach(known::set);
        for (Span span : TableScan.tableNames(tokens)) {
            From.Table name = withAlias(tokens, span);
            known.set(span.from(), name.end());
            if (!common.isReadBy(span)) {
                tables.add(new Mention(name, Names.existing(topology, context, name.database(), name.name())));
            }
        }
        Map<String, String> databases = new HashMap<>();
        for (Mention mention : tables) {
            String name = mention.syntax().exposedName();
            if (!databases
                    .computeIfAbsent(name, first -> mention.table().database())
                    .equals(mention.table().database())) {
                throw ErrorCode.UNREADABLE_STATEMENT.exception("tables of several databases are named '" + name + "'");
            }
        }
        List<Edit> edits = new ArrayList<>(Edits.sessionValues(tokens));
        boolean callsFunction = false;
        for (int i = known.nextClearBit(0); i < tokens.count(); i = known.nextClearBit(i)) {
            int end = Syntax.isName(tokens, i) ? Syntax.endOfName(tokens, i) : i + 1;
            if (end - i > 3) {
                edits.add(Edit.Text.of(new Span(i, i + 3), SqlText.quoteName(tokens.name(i + 2)), tokens.dialect()));
            } else if (Functions.isStoredFunction(tokens, end - 1) && !isAliasOfSubquery(tokens, i)) {
                Names.requireWriter(context, "EXECUTE", tokens.name(end - 1));
                if (end - i > 1) {
                    throw ErrorCode.UNREADABLE_STATEMENT.exception("it calls a stored function by its database");
                }
                callsFunction = true;
            }
            i = end;
        }
        List<Span> changed = Stream.concat(
                        edits.stream().map(Edit::span),
                        tables.stream().map(each -> each.syntax().span()))
                .toList();
        List<Edit.Label> labels = UnshardedQuery.labelled(tokens, changed);
        if (labels == null) {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("a selected subquery needs an alias after AS");
        }
        Shard home = callsFunction || tables.isEmpty()
                ? Names.anyShard(topology, context)
                : Names.database(topology, context, tables.get(0).table().database())
                        .defaultShard();
        return new TokenQuery(tables, new Detached(new Edits(tokens, edits, labels), home, callsFunction));
    }

    /** As in {@code (VALUES ...) AS t (a, b)}. */
    private static boolean isAliasOfSubquery(Tokens tokens, int i) {
        return tokens.is(i - 1, ")") || tokens.is(i - 1, "AS");
    }

    private static From.Table withAlias(Tokens tokens, Span name) {
        int after = StatementReader.table(tokens, name, null).aliasPosition();
        if (tokens.is(after, "FOR") && !Syntax.startsLocking(tokens, after)) {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("it has FOR " + tokens.word(after + 1));
        }
        int alias = tokens.is(after, "AS") ? after + 1 : after;
        boolean named = Syntax.isName(tokens, alias) && !NO_ALIAS.contains(Syntax.keyword(tokens, alias));
        return StatementReader.table(tokens, name, named ? tokens.name(alias) : null);
    }
}
