package io.shardline.server.control;

import io.shardline.catalog.move.Footprint;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MovePlan;
import io.shardline.catalog.move.MovingTable;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.RulesMerge;
import io.shardline.config.RulesOutline;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.PhysicalTable;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a move makes of the rules' texts, and which edits and DDL it rules out. Its methods may throw {@link RulesException}. */
final class MoveRules {
    private final Move move;
    private final MovePlan plan;
    private final Map<String, String> environment;
    private final Rules from;
    private final Rules to;

    /** With a nameless one for the unlisted tables of each database whose default shard moves. */
    private final Set<MovingTable> tables = new LinkedHashSet<>();

    MoveRules(Move move, Map<String, String> environment) {
        this.move = move;
        this.plan = move.plan();
        this.environment = environment;
        this.from = parse(plan.fromRules());
        this.to = parse(plan.toRules());
        tables.addAll(plan.tables());
        Footprint.differences(from, to).forEach(tables::add);
        from.databases().keySet().stream()
                .filter(database -> Footprint.movesDefaultShard(database, from, to))
                .forEach(database -> tables.add(new MovingTable(database, "")));
    }

    /** A proxy may lack the variables of servers that it has not yet, or no longer, anything to do with. */
    private Rules parse(String text) {
        return RulesOutline.parse(text, environment);
    }

    /** The text with the new layout. One that has it already is taken to have all else that the move brings. */
    String forward(String text) {
        Rules rules = parse(text);
        boolean arrived = conflict(rules, to).isEmpty()
                && (move.state().published() || conflict(rules, from).isPresent());
        return arrived ? text : RulesMerge.merge(plan.fromRules(), text, plan.toRules());
    }

    /** The text with the old layout. */
    String backward(String text) {
        return conflict(parse(text), from).isEmpty() ? text : RulesMerge.merge(plan.toRules(), text, plan.fromRules());
    }

    /** The text to run for a new version in the store. */
    String admit(String edit) {
        boolean committed = move.phase().isCommitted();
        Rules edited = parse(edit);
        boolean storeLags =
                committed && !move.state().published() && conflict(edited, from).isEmpty();
        String text = storeLags ? forward(edit) : edit;
        Rules rules = parse(text);
        conflict(rules, committed ? to : from)
                .or(() -> Footprint.differences(rules, otherSide(text))
                        .filter(table -> !tables.contains(table))
                        .findFirst())
                .ifPresent(table -> {
                    throw new RulesException("they change "
                            + (table.name().isEmpty() ? "the default shard of " + table.database() : "table " + table)
                            + ", which " + obstacle() + "; " + remedy());
                });
        return text;
    }

    /** Throws the client's error if the change concerns a table that would lie elsewhere on the other side of the move. */
    void checkDdl(Route.Ddl ddl, Tokens text, String running) {
        Rules here = parse(running);
        Rules there = otherSide(running);
        Stream<String> named = Stream.concat(
                Stream.concat(ddl.tables().stream(), parents(text)),
                ddl.statements().stream()
                        .flatMap(statement -> statement.tables().stream())
                        .filter(table -> table.shard().database().equals(ddl.database()))
                        .map(PhysicalTable::logicalName));
        // Stored programs lie on the default shard.
        (ddl.tables().isEmpty() ? Stream.concat(named, Stream.of("")) : named)
                .map(name -> new MovingTable(ddl.database(), name))
                .filter(table -> plan.tables().contains(table) || Footprint.differs(table, here, there))
                .findFirst()
                .ifPresent(table -> {
                    throw ErrorCode.TABLE_IS_MOVING.exception(
                            table.name().isEmpty() ? table.database() : table.toString(), obstacle() + "; " + remedy());
                });
    }

    /** The tables that the statement's foreign keys refer to. */
    private static Stream<String> parents(Tokens text) {
        return IntStream.range(0, text.count())
                .filter(i -> text.is(i, "REFERENCES"))
                .map(i -> text.is(i + 2, ".") ? i + 3 : i + 1)
                .filter(i -> i < text.count() && text.kind(i).isName())
                .mapToObj(text::name);
    }

    private Rules otherSide(String text) {
        try {
            return parse(move.phase().isCommitted() ? backward(text) : forward(text));
        } catch (RulesException e) {
            throw new RulesException(
                    "they cannot be combined with the " + (move.phase().isCommitted() ? "old" : "new")
                            + " rules of the resharding (" + e.getMessage() + "); " + remedy(),
                    e);
        }
    }

    private Optional<MovingTable> conflict(Rules rules, Rules side) {
        return tables.stream()
                .filter(table -> Footprint.differs(table, rules, side))
                .findFirst();
    }

    private String obstacle() {
        return move.phase().isCommitted() ? "is kept ready for the rollback of a resharding" : "is being resharded";
    }

    private String remedy() {
        return move.phase().isCommitted()
                ? "run `shardline reshard finish` first"
                : "wait for the resharding to end, or run `shardline reshard cancel`";
    }
}
