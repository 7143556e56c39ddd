package io.shardline.migration.derived;

import com.google.common.collect.Iterators;
import io.shardline.migration.verify.Spool;
import io.shardline.routing.derived.Input;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Queries whose rows are wanted as SQL literals. */
final class Lookups implements Input.Lookup<SQLException> {
    private static final int PAGE = 5000;

    private final Clients clients;

    Lookups(Clients clients) {
        this.clients = clients;
    }

    /** The whole result is read first, so that the work on its pages holds up no statement on the sources. */
    @Override
    public void rows(String query, Input.Pages<SQLException> pages) throws SQLException {
        try (Spool<Literals> spool = new Spool<>(Literals::read, Literals.ORDER)) {
            clients.queryInTransaction(query, into(spool::add));
            Iterator<List<List<String>>> each =
                    Iterators.partition(Iterators.transform(spool.sorted(), Literals::values), PAGE);
            while (each.hasNext()) {
                pages.take(each.next());
            }
        }
    }

    /** Of a query that has at most one; null if it has none. */
    @Nullable
    List<String> row(String query) throws SQLException {
        List<Literals> rows = new ArrayList<>();
        clients.query(query, into(rows::add));
        return rows.isEmpty() ? null : rows.get(0).values();
    }

    private static Clients.Rows into(Consumer<Literals> rows) {
        return result -> {
            int[] types = Literals.typesOf(result);
            int[] all = IntStream.range(0, types.length).toArray();
            while (result.next()) {
                rows.accept(Literals.of(result, types, all));
            }
        };
    }
}
