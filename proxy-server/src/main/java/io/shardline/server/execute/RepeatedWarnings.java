package io.shardline.server.execute;

import io.shardline.routing.lex.Lexer;
import io.shardline.routing.session.ConstantWarnings;
import io.shardline.server.session.Condition;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes from a statement's pieces the warnings that each has repeated, and that one server would give once. */
final class RepeatedWarnings {
    private RepeatedWarnings() {}

    static void drop(List<Piece> pieces, Session session) {
        List<Piece> warned =
                pieces.stream().filter(piece -> !piece.conditions().isEmpty()).toList();
        if (warned.size() < 2) {
            return;
        }
        Map<Condition, List<Long>> counts = new HashMap<>();
        for (Piece piece : warned) {
            piece.conditions().stream()
                    .collect(Collectors.groupingBy(condition -> condition, Collectors.counting()))
                    .forEach((condition, count) -> counts.computeIfAbsent(condition, first -> new ArrayList<>())
                            .add(count));
        }
        counts.values().removeIf(each -> each.size() < 2 || Set.copyOf(each).size() > 1);
        if (counts.isEmpty()) {
            return;
        }
        ConstantWarnings constant =
                new ConstantWarnings(Lexer.lex(warned.get(0).statement().sql(), 0, session.dialect()), session);
        counts.keySet().removeIf(condition -> !constant.includes(condition.code(), condition.message()));
        Set<Condition> given = new HashSet<>();
        for (Piece piece : warned) {
            piece.dismiss(given);
            piece.conditions().stream().filter(counts::containsKey).forEach(given::add);
        }
    }
}
