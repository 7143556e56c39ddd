package io.shardline.local;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KV;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A throwaway one-member etcd. */
public final class EtcdServer implements AutoCloseable {
    /** A lone member still waits out an election before it serves, so that is kept short. */
    public static final List<String> OPTIONS = List.of("--heartbeat-interval=20", "--election-timeout=200");

    private static final int CALL_TIMEOUT_SECONDS = 30;

    private final Service service;

    /** Takes a service that is starting, and waits for it. */
    public EtcdServer(Service service) {
        this.service = service;
        awaitAnswer();
    }

    public URI uri() {
        return URI.create("http://" + Service.HOST + ":" + service.port());
    }

    public static ByteSequence bytes(String text) {
        return ByteSequence.from(text, StandardCharsets.UTF_8);
    }

    /** Makes one call on a client of its own, and waits for the answer. */
    public <T> T call(Function<KV, CompletableFuture<T>> call) {
        try (Client client = Client.builder().endpoints(uri()).build()) {
            return call.apply(client.getKVClient())
                    .orTimeout(CALL_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw new LocalClusterException("a call to etcd at " + uri() + " failed", e);
        }
    }

    public void put(String key, String value) {
        call(store -> store.put(bytes(key), bytes(value)));
    }

    /** Crashes etcd. */
    public void kill() {
        service.kill();
    }

    /** Brings a killed etcd back, on its port and with its data; does nothing to a running one. */
    public void start() {
        if (!service.running()) {
            service.start();
            awaitAnswer();
        }
    }

    @Override
    public void close() {
        service.close();
    }

    private void awaitAnswer() {
        service.await("etcd", () -> Ports.accepts(service.port()));
        call(store -> store.get(bytes("/")));
    }
}
