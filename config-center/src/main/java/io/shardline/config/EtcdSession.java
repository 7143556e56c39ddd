package io.shardline.config;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One etcd client, as blocking calls with a time limit: jetcd's own wait for as long as etcd is down. */
final class EtcdSession implements AutoCloseable {
    private static final long TIMEOUT_SECONDS = 3;

    private final Client client;

    EtcdSession(List<URI> endpoints) {
        client = Client.builder()
                .endpoints(endpoints)
                .waitForReady(false)
                .retryMaxAttempts(1)
                .build();
    }

    Optional<KeyValue> get(String key) throws IOException {
        return await(client.getKVClient().get(bytes(key))).getKvs().stream().findFirst();
    }

    /** The key's revisions and the store's, without the value. */
    GetResponse stat(String key) throws IOException {
        return await(client.getKVClient()
                .get(bytes(key), GetOption.builder().withKeysOnly(true).build()));
    }

    /** Lease 0 is none. */
    void put(String key, String value, long lease) throws IOException {
        await(client.getKVClient()
                .put(
                        bytes(key),
                        bytes(value),
                        PutOption.builder().withLeaseId(lease).build()));
    }

    /** Puts the value unless the key has changed since {@code revision}, which is 0 for a missing key. */
    boolean replace(String key, long revision, byte[] value) throws IOException {
        return ifUnchanged(key, revision, Op.put(bytes(key), ByteSequence.from(value), PutOption.DEFAULT));
    }

    void deleteIfUnchanged(String guardKey, long revision, String key) throws IOException {
        ifUnchanged(guardKey, revision, Op.delete(bytes(key), DeleteOption.DEFAULT));
    }

    private boolean ifUnchanged(String key, long revision, Op operation) throws IOException {
        Cmp unchanged = new Cmp(bytes(key), Cmp.Op.EQUAL, CmpTarget.modRevision(revision));
        return await(client.getKVClient().txn().If(unchanged).Then(operation).commit())
                .isSucceeded();
    }

    long grant(Duration timeToLive) throws IOException {
        return await(client.getLeaseClient().grant(timeToLive.toSeconds())).getID();
    }

    void keepAlive(long lease) throws IOException {
        await(client.getLeaseClient().keepAliveOnce(lease));
    }

    void revoke(long lease) throws IOException {
        await(client.getLeaseClient().revoke(lease));
    }

    /** {@code broken} runs on an error, and when the watch ends, as it does for good after a compaction. */
    Watch.Watcher watch(String key, long fromRevision, Runnable changed, Runnable broken) {
        return client.getWatchClient()
                .watch(
                        bytes(key),
                        WatchOption.builder().withRevision(fromRevision).build(),
                        Watch.listener(response -> changed.run(), error -> broken.run(), broken));
    }

    @Override
    public void close() {
        client.close();
    }

    private static ByteSequence bytes(String text) {
        return ByteSequence.from(text, StandardCharsets.UTF_8);
    }

    private static <T> T await(CompletableFuture<T> call) throws IOException {
        try {
            return call.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new IOException(cause.getMessage(), e);
        } catch (TimeoutException e) {
            call.cancel(true);
            throw new IOException("no answer within " + TIMEOUT_SECONDS + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }
}
