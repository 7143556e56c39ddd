package io.shardline.catalog;

import io.shardline.config.Daemons;
import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A command's own links to the primaries of one or two sets of rules. No proxy waits for them. */
final class Observation implements AutoCloseable {
    interface Step {
        void run(Link link) throws SQLException;
    }

    private final Map<String, Link> links = new LinkedHashMap<>();
    private final Servers servers;
    private final Surveyor surveyor = new Surveyor();

    /** Where several rules name a server, the last give its addresses. */
    Observation(List<Rules> rules, Dialer dialer) {
        Map<String, ServerRule> named = new LinkedHashMap<>();
        rules.forEach(each -> named.putAll(each.servers()));
        named.forEach((name, server) ->
                links.put(name, Link.observer(name, Endpoint.primaryOf(server), primary -> writable(server, dialer))));
        this.servers = new Servers(links, List.of(), rules, Depth.Whole.CHANGES);
    }

    private static Connection writable(ServerRule server, Dialer dialer) throws SQLException {
        SQLException first = null;
        for (Endpoint node : Endpoint.allOf(server)) {
            try {
                Connection connection = dialer.dial(node);
                if (!new Jdbc(connection).isReadOnly()) {
                    return connection;
                }
                connection.close();
            } catch (SQLException e) {
                first = first == null ? e : first;
            }
        }
        throw first != null ? first : new SQLException("it is read-only, so it is not a primary");
    }

    Servers servers() {
        return servers;
    }

    /** Reads all the servers anew. */
    void read() throws SQLException {
        connect(links.keySet());
        servers.read(Depth.Whole.EVERYTHING);
        links.values().stream().filter(link -> !link.isUp()).findFirst().ifPresent(link -> {
            throw link.unreachable().toRejection();
        });
    }

    /** The same, at a moment when no proxy is half way through a change of a table's periods. */
    void readSettled() throws SQLException {
        read();
        if (servers.states().stream()
                .flatMap(state -> state.records().stream())
                .anyMatch(record -> record.placement().isSplit())) {
            servers.locked(() -> true);
        }
    }

    Survey survey(Rules rules, Map<RecordedTable, Location> assumed, boolean edit) throws SQLException {
        return surveyor.survey(rules, servers, new Holdings(servers, assumed), edit);
    }

    /** Makes the connections anew that were lost or have timed out. */
    void connect(Collection<String> names) throws SQLException {
        for (String name : names) {
            Link link = servers.named(name);
            if (!link.reconnect()) {
                throw new SQLException(link.unreachable().getMessage());
            }
        }
    }

    /** Has the next reading cover the schemas of these tables. */
    void include(List<SourceTable> sources) {
        sources.forEach(source -> servers.include(source.server(), source.schema()));
    }

    /** The copies of a move's record. */
    List<RelocationRecord> find(long generation) throws SQLException {
        return List.copyOf(find(generation, links.keySet()).values());
    }

    /** By server, for those of these that have one. */
    Map<String, RelocationRecord> find(long generation, Collection<String> names) throws SQLException {
        connect(names);
        Map<String, RelocationRecord> copies = new LinkedHashMap<>();
        for (String name : names) {
            RelocationRecord.find(servers.named(name).jdbc(), generation).ifPresent(copy -> copies.put(name, copy));
        }
        return copies;
    }

    /** Runs a step on these servers at once, and returns or fails when it has ended on all. */
    void onEach(Collection<String> names, Step step) throws SQLException {
        List<CompletableFuture<Void>> runs = names.stream()
                .map(servers::named)
                .map(link -> CompletableFuture.runAsync(
                        () -> {
                            try {
                                step.run(link);
                            } catch (SQLException e) {
                                throw new CompletionException(e);
                            } catch (UnreachableException e) {
                                throw new CompletionException(new SQLException(e.getMessage(), e));
                            }
                        },
                        task -> Daemons.thread("shardline-relocate-" + link.server(), task)
                                .start()))
                .toList();
        try {
            CompletableFuture.allOf(runs.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            }
            throw e;
        }
    }

    @Override
    public void close() {
        links.values().forEach(Link::close);
    }
}
