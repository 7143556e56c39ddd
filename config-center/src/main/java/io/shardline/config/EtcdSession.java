package io.shardline.config;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The calls that Shardline makes to etcd. They stay with one member until it fails, and then go on to the next:
 * jetcd's own balancer would keep sending a share of them to a member that is frozen or cut off from the rest.
 */
final class EtcdSession implements AutoCloseable {
    private final List<EtcdMember> members;
    private int inUse;

    EtcdSession(EtcdAccess access) {
        members = access.endpoints().stream()
                .map(endpoint -> new EtcdMember(endpoint, access))
                .toList();
    }

    Optional<KeyValue> get(String key) throws IOException {
        return get(key, GetOption.DEFAULT).getKvs().stream().findFirst();
    }

    /** The key as it was at a revision; empty also if etcd has compacted that revision away. */
    Optional<KeyValue> getAt(String key, long revision) throws IOException {
        try {
            return get(key, GetOption.builder().withRevision(revision).build()).getKvs().stream()
                    .findFirst();
        } catch (IOException e) {
            if (String.valueOf(e.getMessage()).contains("revision has been compacted")) {
                return Optional.empty();
            }
            throw e;
        }
    }

    List<KeyValue> list(String prefix) throws IOException {
        return get(prefix, GetOption.builder().isPrefix(true).build()).getKvs();
    }

    /** The key's revisions and the store's, without the value. */
    GetResponse stat(String key) throws IOException {
        return get(key, GetOption.builder().withKeysOnly(true).build());
    }

    private GetResponse get(String key, GetOption option) throws IOException {
        return call(client -> client.getKVClient().get(bytes(key), option));
    }

    /** Lease 0 is none. */
    void put(String key, byte[] value, long lease) throws IOException {
        PutOption option = PutOption.builder().withLeaseId(lease).build();
        call(client -> client.getKVClient().put(bytes(key), ByteSequence.from(value), option));
    }

    void delete(String key) throws IOException {
        call(client -> client.getKVClient().delete(bytes(key)));
    }

    /**
     * Puts the value unless the key has changed since {@code revision}, which is 0 for a missing key.
     *
     * @return the key's new revision, or empty if it had changed
     */
    OptionalLong replace(String key, long revision, byte[] value) throws IOException {
        TxnResponse outcome =
                ifUnchanged(key, revision, Op.put(bytes(key), ByteSequence.from(value), PutOption.DEFAULT));
        return outcome.isSucceeded() ? OptionalLong.of(outcome.getHeader().getRevision()) : OptionalLong.empty();
    }

    void deleteIfUnchanged(String guardKey, long revision, String key) throws IOException {
        ifUnchanged(guardKey, revision, Op.delete(bytes(key), DeleteOption.DEFAULT));
    }

    private TxnResponse ifUnchanged(String key, long revision, Op operation) throws IOException {
        Cmp unchanged = new Cmp(bytes(key), Cmp.Op.EQUAL, CmpTarget.modRevision(revision));
        return call(client ->
                client.getKVClient().txn().If(unchanged).Then(operation).commit());
    }

    long grant(Duration timeToLive) throws IOException {
        return call(client -> client.getLeaseClient().grant(timeToLive.toSeconds()))
                .getID();
    }

    void keepAlive(long lease) throws IOException {
        call(client -> client.getLeaseClient().keepAliveOnce(lease));
    }

    void revoke(long lease) throws IOException {
        call(client -> client.getLeaseClient().revoke(lease));
    }

    /** {@code broken} runs on an error, and when the watch ends, as it does for good after a compaction. */
    synchronized Watch.Watcher watch(String key, long fromRevision, Runnable changed, Runnable broken)
            throws IOException {
        return members.get(inUse)
                .client()
                .getWatchClient()
                .watch(
                        bytes(key),
                        WatchOption.builder().withRevision(fromRevision).build(),
                        Watch.listener(response -> changed.run(), error -> broken.run(), broken));
    }

    @Override
    public synchronized void close() {
        members.forEach(EtcdMember::close);
    }

    private static ByteSequence bytes(String text) {
        return ByteSequence.from(text, StandardCharsets.UTF_8);
    }

    private synchronized <T> T call(Function<Client, CompletableFuture<T>> request) throws IOException {
        Set<String> reasons = new LinkedHashSet<>();
        for (int tried = 1; ; tried++) {
            try {
                return members.get(inUse).call(request);
            } catch (IOException e) {
                reasons.add(String.valueOf(e.getMessage()));
                inUse = (inUse + 1) % members.size();
                if (tried == members.size() || Thread.currentThread().isInterrupted()) {
                    throw new IOException(String.join("; ", reasons), e);
                }
            }
        }
    }
}
