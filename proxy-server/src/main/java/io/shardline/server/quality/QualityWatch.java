package io.shardline.server.quality;

import io.shardline.catalog.quality.Measure;
import io.shardline.catalog.quality.Result;
import io.shardline.catalog.quality.ResultBook;
import io.shardline.config.DatabaseRule;
import io.shardline.config.QualityCheck;
import io.shardline.config.QualityRule;
import io.shardline.config.Rules;
import io.shardline.server.control.BookWatch;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Follows the results of the checks that the rules name. */
public final class QualityWatch implements AutoCloseable {
    private static final BookWatch.Book<ResultBook.Key, Result> BOOK =
            new BookWatch.Book<>("quality", database -> !database.quality().isEmpty(), ResultBook::read);

    private record Awaited(String database, ResultBook.Key key) {}

    private final Supplier<Rules> rules;
    private final BookWatch<ResultBook.Key, Result> book;
    private Map<Awaited, Instant> awaitedSince = Map.of();

    public QualityWatch(Supplier<Rules> rules, ControlPools pools, ProxyMetrics metrics) {
        this.rules = rules;
        this.book = new BookWatch<>(BOOK, rules, pools, metrics);
        metrics.register(new QualityCollector(this::verdicts));
    }

    /** See {@link BookWatch#refresh}. */
    public CompletableFuture<Void> refresh() {
        return book.refresh();
    }

    /** In the order of the rules. */
    public synchronized List<Verdict> verdicts() {
        Instant now = Instant.now();
        List<Verdict> verdicts = new ArrayList<>();
        Map<Awaited, Instant> awaited = new HashMap<>();
        for (DatabaseRule database : rules.get().databases().values()) {
            Map<ResultBook.Key, Result> results = book.latest(database.name()).entries();
            for (QualityRule rule : database.quality().values()) {
                for (QualityCheck check : rule.checks()) {
                    ResultBook.Key key = ResultBook.Key.of(rule, check);
                    Result result = results.getOrDefault(key, Result.NONE);
                    Measure measure = result.measure();
                    Instant since = measure != null
                            ? measure.at()
                            : awaited.computeIfAbsent(
                                    new Awaited(database.name(), key), each -> awaitedSince.getOrDefault(each, now));
                    verdicts.add(new Verdict(database.name(), rule, check, result, Duration.between(since, now)));
                }
            }
        }
        awaitedSince = awaited;
        return verdicts;
    }

    @Override
    public void close() {
        book.close();
    }
}
