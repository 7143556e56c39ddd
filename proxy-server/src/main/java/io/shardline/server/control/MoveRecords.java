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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds moves on the servers, and reaches the servers of their rules. Thread-safe. */
final class MoveRecords {
    private final ControlPools pools;
    private final Primaries primaries;
    private final Map<String, String> environment;
    private final Supplier<Rules> running;

    MoveRecords(ControlPools pools, Primaries primaries, Map<String, String> environment, Supplier<Rules> running) {
        this.pools = pools;
        this.primaries = primaries;
        this.environment = environment;
        this.running = running;
    }

    /** The latest move that was not cancelled. Servers that are known to be down are passed over. */
    Optional<Move> latest() throws SQLException {
        Move copy = MoveBook.latest(answering(), server -> connect(server, List.of()))
                .orElse(null);
        if (copy == null || copy.phase().isAtRest()) {
            return Optional.ofNullable(copy);
        }
        return Optional.of(bookOf(copy.plan()).read()).filter(move -> move.phase() != Phase.CANCELLED);
    }

    /** The moves that were committed between two generations, in order. */
    List<Move> committedBetween(long after, long before) throws SQLException {
        List<Move> moves = new ArrayList<>();
        for (String server : after + 1 < before ? answering() : List.<String>of()) {
            try (Connection connection = connect(server, List.of())) {
                Optional<Move> next = MoveBook.firstOn(new Jdbc(connection), after + 1);
                while (next.isPresent() && next.get().plan().generation() < before) {
                    Move move = next.get();
                    if (move.phase().isCommitted()
                            && moves.stream().noneMatch(known -> known.plan().equals(move.plan()))) {
                        moves.add(move);
                    }
                    next = MoveBook.firstOn(new Jdbc(connection), move.plan().generation() + 1);
                }
            }
        }
        moves.sort(Comparator.comparingLong(move -> move.plan().generation()));
        return moves;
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

    private List<String> answering() {
        return running.get().servers().values().stream()
                .filter(primaries::mayAnswer)
                .map(ServerRule::name)
                .toList();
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
