package io.shardline.it.drill;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Shop;
import io.shardline.protocol.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Clients that transfer money, read each acknowledged transfer back, and note all that they are told. */
final class TransferLoad implements AutoCloseable {
    /** The label of an error that is no MySQL error: the proxy hung up, or is not there. */
    static final String DISCONNECTED = "disconnected";

    private static final int CLIENTS = 8;
    private static final Duration PAUSE_AFTER_ERROR = Duration.ofMillis(20);
    private static final Duration LONGEST_RUN = Duration.ofMinutes(20);

    private final IntUnaryOperator portForAttempt;
    private final long deadline = System.nanoTime() + LONGEST_RUN.toNanos();
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicLongArray lastCommittedByClient = new AtomicLongArray(CLIENTS);
    private final Map<Long, Outcome> outcomes = new ConcurrentHashMap<>();
    private final Map<String, Long> errors = new ConcurrentSkipListMap<>();
    private final List<CompletableFuture<Void>> clients;
    private volatile boolean stopping;

    /** @param portForAttempt the proxy for a client's nth connection, as a load balancer would choose it */
    TransferLoad(IntUnaryOperator portForAttempt) {
        this.portForAttempt = portForAttempt;
        clients = IntStream.range(0, CLIENTS)
                .mapToObj(client -> CompletableFuture.runAsync(() -> run(client), task -> new Thread(task).start()))
                .toList();
    }

    /** The id of the latest transfer begun, for {@link #allCommittedSince}. */
    long mark() {
        return lastId.get();
    }

    boolean allCommittedSince(long mark) {
        clients.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
        return IntStream.range(0, CLIENTS).allMatch(client -> lastCommittedByClient.get(client) > mark);
    }

    boolean anyCommittedSince(long mark) {
        return IntStream.range(0, CLIENTS).anyMatch(client -> lastCommittedByClient.get(client) > mark);
    }

    Stream<Long> transfers(Outcome outcome) {
        return outcomes.entrySet().stream()
                .filter(entry -> entry.getValue() == outcome)
                .map(Map.Entry::getKey);
    }

    /** How often each error code, or {@link #DISCONNECTED}, was seen. */
    Map<String, Long> errors() {
        return errors;
    }

    private boolean running() {
        return !stopping && System.nanoTime() - deadline < 0;
    }

    private void run(int client) {
        Random random = new Random(client);
        for (int attempt = client; running(); attempt++) {
            try (WireClient connection =
                    new WireClient(portForAttempt.applyAsInt(attempt), TestCluster.APP, Shop.DATABASE)) {
                while (running()) {
                    transfer(connection, client, random);
                }
            } catch (WireClient.Refusal refusal) {
                note(Integer.toString(refusal.failure().code()));
            } catch (IOException e) {
                note(DISCONNECTED);
            }
        }
    }

    private void transfer(WireClient connection, int client, Random random) throws IOException {
        long id = lastId.incrementAndGet();
        // Accounts are locked in ascending order, so transfers never deadlock.
        int payer = random.nextInt(Bank.ACCOUNTS - 1);
        int payee = random.nextInt(payer + 1, Bank.ACCOUNTS);
        int amount = random.nextInt(1, 100);
        outcomes.put(id, Outcome.ROLLED_BACK);
        for (String sql : List.of(
                "BEGIN",
                "UPDATE accounts SET balance = balance - " + amount + " WHERE id = " + payer,
                "UPDATE accounts SET balance = balance + " + amount + " WHERE id = " + payee,
                "INSERT INTO transfers VALUES (" + id + ", " + payer + ", " + payee + ", " + amount + ")")) {
            if (ask(connection, sql) instanceof Reply.Failure) {
                ask(connection, "ROLLBACK");
                return;
            }
        }
        outcomes.put(id, Outcome.UNKNOWN);
        if (ask(connection, "COMMIT") instanceof Reply.Failure failure) {
            outcomes.put(id, meaningOf(failure));
            return;
        }
        outcomes.put(id, Outcome.COMMITTED);
        if (ask(connection, "SELECT amount FROM transfers WHERE id = " + id) instanceof Reply.Rows read) {
            assertThat(read.rows()).as("transfer %d, read back", id).containsExactly(List.of(Integer.toString(amount)));
            lastCommittedByClient.set(client, id);
        }
    }

    private static Outcome meaningOf(Reply.Failure failedCommit) {
        if (failedCommit.code() == ErrorCode.COMMIT_INCOMPLETE.code()) {
            return Outcome.COMMITTED;
        }
        return failedCommit.code() == ErrorCode.COMMIT_UNKNOWN.code() ? Outcome.UNKNOWN : Outcome.ROLLED_BACK;
    }

    private Reply ask(WireClient connection, String sql) throws IOException {
        Reply reply = connection.query(sql);
        if (reply instanceof Reply.Failure failure) {
            note(Integer.toString(failure.code()));
        }
        return reply;
    }

    private void note(String error) {
        errors.merge(error, 1L, Long::sum);
        Uninterruptibles.sleepUninterruptibly(PAUSE_AFTER_ERROR);
    }

    /** Lets each client finish its transfer, and throws if one of them met a wrong answer. */
    @Override
    public void close() {
        stopping = true;
        clients.forEach(CompletableFuture::join);
    }
}
