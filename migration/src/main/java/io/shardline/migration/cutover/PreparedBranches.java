package io.shardline.migration.cutover;

import io.shardline.catalog.move.MoveBook;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The XA branches that were prepared at one moment. Their rows reach the change stream only with their commit. */
final class PreparedBranches {
    private final MoveBook book;
    private final Map<String, Set<String>> byServer = new HashMap<>();

    private PreparedBranches(MoveBook book) {
        this.book = book;
    }

    static PreparedBranches now(MoveBook book) throws SQLException {
        PreparedBranches branches = new PreparedBranches(book);
        for (String server : book.servers()) {
            branches.byServer.put(server, branches.list(server));
        }
        branches.byServer.values().removeIf(Set::isEmpty);
        return branches;
    }

    /** Waits until all have ended. Otherwise describes one that has not. */
    Optional<String> await(Deadline deadline) throws SQLException, InterruptedException {
        deadline.sees(() -> {
            for (Map.Entry<String, Set<String>> server : byServer.entrySet()) {
                server.getValue().retainAll(list(server.getKey()));
            }
            byServer.values().removeIf(Set::isEmpty);
            return byServer.isEmpty();
        });
        return byServer.entrySet().stream()
                .findFirst()
                .map(server -> "the XA branch '"
                        + server.getValue().iterator().next().replaceAll("[^ -~]", "?")
                        + "' stays prepared on server " + server.getKey() + "; see XA RECOVER there");
    }

    private Set<String> list(String server) throws SQLException {
        return new HashSet<>(book.on(
                server,
                jdbc -> jdbc.list("XA RECOVER", row -> new String(row.getBytes("data"), StandardCharsets.ISO_8859_1))));
    }
}
