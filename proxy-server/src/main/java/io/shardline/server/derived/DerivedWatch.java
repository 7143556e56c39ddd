package io.shardline.server.derived;

import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.server.control.BookWatch;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.session.Generation;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what the maintainer says of each derived table, once a second. */
public final class DerivedWatch implements AutoCloseable {
    private static final BookWatch.Book<String, Status> BOOK =
            new BookWatch.Book<>("derived", database -> !database.derived().isEmpty(), StatusBook::read);

    /** While samples come, ages are as of the last one. Once they stop, ages grow. */
    private static final Duration SAMPLE_LIFE = Duration.ofSeconds(3);

    private record Known(Reading reading, Instant since) {}

    private final Supplier<Generation> generation;
    private final BookWatch<String, Status> book;

    private @Nullable Generation readUnder;
    private Map<String, Known> known = Map.of();

    public DerivedWatch(Supplier<Generation> generation, ControlPools pools, ProxyMetrics metrics) {
        this.generation = generation;
        this.book = new BookWatch<>(BOOK, () -> generation.get().rules(), pools, metrics);
        metrics.register(new DerivedCollector(this::standings));
    }

    /** See {@link BookWatch#refresh}. */
    public CompletableFuture<Void> refresh() {
        return book.refresh();
    }

    /** Parses the definitions after each change of the rules or tables, so not for an event loop. */
    public synchronized List<Standing> standings() {
        Generation now = generation.get();
        if (readUnder == null || !readUnder.isSameAs(now)) {
            Map<String, Known> next = new HashMap<>();
            for (DerivedTable table : now.topology().derivedTables()) {
                Known before = known.get(table.toString());
                next.put(
                        table.toString(),
                        new Known(
                                Reading.of(now.topology(), table, now.profile().dialect()),
                                before == null ? Instant.now() : before.since()));
            }
            known = next;
            readUnder = now;
        }
        return now.topology().derivedTables().stream()
                .map(table -> standing(table, Objects.requireNonNull(known.get(table.toString()))))
                .toList();
    }

    private Standing standing(DerivedTable table, Known known) {
        Instant now = Instant.now();
        BookWatch.Sample<String, Status> sample = book.latest(table.database());
        Status status = sample.entries().getOrDefault(table.name(), Status.NONE);
        Instant freshAsOf = table.serving() == null ? null : status.freshAsOf();
        Duration age = Duration.between(
                Objects.requireNonNullElse(freshAsOf, known.since()),
                sample.taken().plus(SAMPLE_LIFE).isAfter(now) ? sample.taken() : now);
        return new Standing(table, known.reading(), status, age.isNegative() ? Duration.ZERO : age);
    }

    @Override
    public void close() {
        book.close();
    }
}
