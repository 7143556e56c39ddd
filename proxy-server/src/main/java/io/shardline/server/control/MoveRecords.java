package io.shardline.server.control;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.MovePlan;
import io.shardline.catalog.move.Phase;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.RulesParser;
import io.shardline.config.ServerRule;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Finds moves on the servers, and reaches the servers of their rules. One thread, but the books that it gives serve any. */
final class MoveRecords {
    private interface Inquiry<T> {
        T at(String server) throws SQLException;
    }

    private final ControlPools pools;
    private final Primaries primaries;
    private final Supplier<Map<String, Jdbc>> connections;
    private final Map<String, String> environment;
    private final Supplier<Rules> running;

    /** @param connections the keeper's, once it has any */
    MoveRecords(
            ControlPools pools,
            Primaries primaries,
            Supplier<Map<String, Jdbc>> connections,
            Map<String, String> environment,
            Supplier<Rules> running) {
        this.pools = pools;
        this.primaries = primaries;
        this.connections = connections;
        this.environment = environment;
        this.running = running;
    }

    /** The latest move that was not cancelled. */
    Optional<Move> latest() throws SQLException {
        Move copy = MoveBook.latestOf(askEach(MoveBook::latestOn)).orElse(null);
        if (copy == null || copy.phase().isAtRest()) {
            return Optional.ofNullable(copy);
        }
        return Optional.of(bookOf(copy.plan()).read()).filter(move -> move.phase() != Phase.CANCELLED);
    }

    /** The moves that were committed between two generations, in order. */
    List<Move> committedBetween(long after, long before) throws SQLException {
        Map<Long, Move> moves = new TreeMap<>();
        if (after + 1 < before) {
            askEach(jdbc -> MoveBook.committedOn(jdbc, after, before)).values().stream()
                    .flatMap(List::stream)
                    .forEach(move -> moves.put(move.plan().generation(), move));
        }
        return List.copyOf(moves.values());
    }

    /**
     * Every server has a copy of the record, so one answer is enough. The keeper's connections fail at once when a server
     * has died, where a pool would keep the control thread from following the promotion.
     */
    private <T> Map<String, T> askEach(MoveBook.Work<T> question) throws SQLException {
        Map<String, Jdbc> connected = connections.get();
        try {
            return askEach(connected.keySet(), server -> question.on(Objects.requireNonNull(connected.get(server))));
        } catch (SQLException noAnswer) {
            // The keeper has none yet, or the servers have closed them while this proxy was frozen.
            return askEach(running.get().servers().keySet(), server -> {
                try (Connection borrowed = connect(server, List.of())) {
                    return question.on(new Jdbc(borrowed));
                }
            });
        }
    }

    private static <T> Map<String, T> askEach(Set<String> servers, Inquiry<T> inquiry) throws SQLException {
        Map<String, T> answers = new HashMap<>();
        SQLException failure = new SQLException("no server answers");
        for (String server : servers) {
            try {
                answers.put(server, inquiry.at(server));
            } catch (SQLException e) {
                failure = e;
            }
        }
        if (answers.isEmpty()) {
            throw failure;
        }
        return answers;
    }

    MoveBook bookOf(MovePlan plan) {
        Rules from = parseOrRunning(plan.fromRules());
        Rules to = parseOrRunning(plan.toRules());
        return new MoveBook(plan, from, to, server -> connect(server, List.of(from, to)));
    }

    /** A proxy whose environment lacks a variable must still be able to say so. */
    private Rules parseOrRunning(String text) {
        try {
            return RulesParser.parse(text, environment);
        } catch (RulesException e) {
            return running.get();
        }
    }

    private Connection connect(String name, List<Rules> others) throws SQLException {
        ServerRule server = running.get().servers().get(name);
        for (Rules rules : others) {
            server = server != null ? server : primaries.elect(rules).servers().get(name);
        }
        if (server == null || !primaries.mayAnswer(server)) {
            throw new SQLException("server " + name + " has no usable primary");
        }
        return pools.source(server, server.primary()).getConnection();
    }
}
