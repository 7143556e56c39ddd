package io.shardline.it.reshard;

import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** An application's clients at work, until they are stopped. */
final class Traffic implements AutoCloseable {
    private static final Duration LONGEST_RUN = Duration.ofMinutes(30);

    /** Enough for each client to have done every kind of thing. */
    private static final int STEPS = 10;

    private final long deadline = System.nanoTime() + LONGEST_RUN.toNanos();
    private final List<Client> clients = new ArrayList<>();
    private final List<CompletableFuture<Void>> threads = new ArrayList<>();
    private final AtomicLongArray steps = new AtomicLongArray(Application.CLIENTS);
    private final Duration rest;
    private volatile boolean stopping;

    /** @param rest what each client sleeps between its steps */
    Traffic(List<Application.Script> scripts, List<TestProxy> proxies, Duration rest) throws IOException {
        this.rest = rest;
        for (Application.Script script : scripts) {
            int number = clients.size();
            Client client = new Client(proxies);
            clients.add(client);
            threads.add(
                    CompletableFuture.runAsync(() -> run(number, client, script), task -> new Thread(task).start()));
        }
    }

    private void run(int number, Client client, Application.Script script) {
        try (client) {
            while (!stopping && System.nanoTime() - deadline < 0) {
                script.step(client);
                steps.incrementAndGet(number);
                Uninterruptibles.sleepUninterruptibly(rest);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns when every client has done some more work, and throws if one has failed. */
    void awaitProgress() {
        long[] before = IntStream.range(0, steps.length()).mapToLong(steps::get).toArray();
        Wait.until("every client has done more work", Site.PATIENCE, () -> {
            threads.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
            return IntStream.range(0, before.length).allMatch(client -> steps.get(client) > before[client] + STEPS);
        });
    }

    void stopAfterProgress() {
        if (!stopping) {
            awaitProgress();
            close();
        }
    }

    /** The slowest statement since the last call. */
    Duration takeLongestStall() {
        return clients.stream()
                .map(Client::takeLongestStall)
                .max(Duration::compareTo)
                .orElseThrow();
    }

    /** After {@link #close}. */
    List<String> acknowledged() {
        return clients.stream()
                .flatMap(client -> client.acknowledged().stream())
                .toList();
    }

    /** Lets each client end its step, and throws if one has failed. */
    @Override
    public void close() {
        stopping = true;
        CompletableFuture.allOf(threads.toArray(CompletableFuture[]::new)).join();
    }
}
