package io.shardline.server.admin;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One thing that can be shown, as rows of {@code T}.
 *
 * @param name the words after SHOW
 * @param sampled whether it shows sizes, of which SQL takes a new sample first
 */
record View<T>(
        String name,
        String description,
        boolean sampled,
        Function<Sources, CompletableFuture<List<T>>> source,
        List<Column<T>> columns) {

    /** A view of what is at hand. */
    static <T> View<T> of(String name, String description, Function<Sources, List<T>> source, List<Column<T>> columns) {
        return awaiting(
                name,
                description,
                sources -> CompletableFuture.supplyAsync(() -> source.apply(sources), sources.workers()),
                columns);
    }

    /** A view of what other threads have to be asked for. */
    static <T> View<T> awaiting(
            String name,
            String description,
            Function<Sources, CompletableFuture<List<T>>> source,
            List<Column<T>> columns) {
        return new View<>(name, description, false, source, columns);
    }

    View<T> withSizes() {
        return new View<>(name, description, true, source, columns);
    }

    CompletableFuture<Report> read(Sources sources, Selection selection) {
        return source.apply(sources)
                .thenApplyAsync(
                        rows -> new Report(
                                List.copyOf(columns),
                                selection.apply(rows.stream().map(this::values))),
                        sources.workers());
    }

    private List<@Nullable Object> values(T row) {
        List<@Nullable Object> values = new ArrayList<>(columns.size());
        columns.forEach(column -> values.add(column.value().of(row)));
        return values;
    }
}
