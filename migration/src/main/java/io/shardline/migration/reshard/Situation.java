package io.shardline.migration.reshard;

import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.MovePlan;
import io.shardline.catalog.move.Wish;
import io.shardline.config.Rules;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesMerge;
import io.shardline.config.RulesParser;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rules in force, and the move that is not over yet, if there is one.
 *
 * @param rolledBack whether the last move to end was a rollback
 */
record Situation(String text, Rules rules, @Nullable Open open, boolean rolledBack) {
    /**
     * A move, whose two rules have the edits that were made since it began, such as a new password.
     *
     * @param busy whether a runner is at work
     */
    record Open(Move move, String fromText, Rules from, Rules to, boolean busy) {
        MoveBook book(ServerPools servers) {
            return new MoveBook(move.plan(), from, to, servers::connect);
        }

        /** For what may be written without the lease. */
        void write(BookWork work) throws SQLException {
            try (ServerPools servers = ServerPools.of(ConnectionGuard.NONE, from, to)) {
                work.on(book(servers));
            }
        }

        boolean isCommitted() {
            return move.phase().isCommitted();
        }

        boolean isBeingCancelled() {
            return move.wish() == Wish.CANCEL && !isCommitted();
        }

        /** For messages. */
        String kind() {
            return isRollback() ? "rollback" : "reshard";
        }

        boolean isRollback() {
            return move.plan().rollback();
        }
    }

    interface BookWork {
        void on(MoveBook book) throws SQLException;
    }

    static Situation read(RulesEditor editor, Map<String, String> environment) throws SQLException {
        String text = editor.inForce().yaml();
        Rules rules = RulesParser.parse(text, environment);
        Move copy;
        try (ServerPools servers = ServerPools.of(ConnectionGuard.NONE, rules)) {
            copy = MoveBook.latest(rules.servers().keySet(), servers::connect).orElse(null);
        }
        if (copy == null || copy.phase().isOver()) {
            return new Situation(text, rules, null, copy != null && copy.plan().rollback());
        }
        MovePlan plan = copy.plan();
        String toText = RulesMerge.merge(plan.fromRules(), text, plan.toRules());
        String fromText = toText.equals(text) ? RulesMerge.merge(plan.toRules(), text, plan.fromRules()) : text;
        Rules from = RulesParser.parse(fromText, environment);
        Rules to = RulesParser.parse(toText, environment);
        try (ServerPools servers = ServerPools.of(ConnectionGuard.NONE, from, to)) {
            MoveBook book = new MoveBook(plan, from, to, servers::connect);
            Move move = book.read();
            if (move.phase().isOver()) {
                // A runner died while it brought the copies up to date.
                book.spread();
                return read(editor, environment);
            }
            boolean busy = servers.with(plan.home(), Lease::isTaken);
            return new Situation(text, rules, new Open(move, fromText, from, to, busy), false);
        }
    }

    /** All whose servers a runner may need. */
    List<Rules> allRules() {
        return open == null ? List.of(rules) : List.of(open.from(), open.to(), rules);
    }
}
