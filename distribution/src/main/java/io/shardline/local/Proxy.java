package io.shardline.local;

import io.shardline.config.RulesStore;
import io.shardline.server.ProxyOptions;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;

/** Calls the server's entry point by name, so that this module compiles without it. */
public final class Proxy implements AutoCloseable {
    private final Object proxy;

    private Proxy(Object proxy) {
        this.proxy = proxy;
    }

    public static Proxy start(RulesStore store, ProxyOptions options) {
        return new Proxy(call(() -> Class.forName("io.shardline.server.Proxy")
                .getMethod("start", RulesStore.class, ProxyOptions.class)
                .invoke(null, store, options)));
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) invoke("address");
    }

    public InetSocketAddress httpAddress() {
        return (InetSocketAddress) invoke("httpAddress");
    }

    @Override
    public void close() {
        invoke("close");
    }

    private Object invoke(String method) {
        return call(() -> proxy.getClass().getMethod(method).invoke(proxy));
    }

    private static Object call(Callable<Object> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        }
    }
}
