package io.shardline.it.drill;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardline.local.Ports;
import io.shardline.local.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Relays between a proxy and its servers, and stops commits at chosen steps: the proxy needs no hook for drills. */
final class CommitTrap implements AutoCloseable {
    private static final int BUFFER_BYTES = 16_384;

    private final Set<CommitStep> wanted = ConcurrentHashMap.newKeySet();
    private final List<ServerSocket> listeners = new CopyOnWriteArrayList<>();

    /** Returns a port that leads to the server's. */
    int relayTo(int serverPort) throws IOException {
        ServerSocket listener = new ServerSocket();
        listener.bind(Ports.loopback(0));
        listeners.add(listener);
        inBackground(() -> {
            while (!listener.isClosed()) {
                Link link = new Link(listener.accept(), serverPort);
                inBackground(link::passRequests);
                inBackground(link::passReplies);
            }
        });
        return listener.getLocalPort();
    }

    /** Returns once a commit is stuck at each of the steps. They stay so until the proxy dies. */
    void hold(Collection<CommitStep> steps) {
        wanted.addAll(steps);
        Wait.until("commits have reached " + steps, wanted::isEmpty);
    }

    @Override
    public void close() throws IOException {
        for (ServerSocket listener : listeners) {
            listener.close();
        }
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void inBackground(SocketWork work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // How every relay ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private final class Link {
        private final Socket proxy;
        private final Socket server = new Socket();
        private volatile boolean held;

        Link(Socket proxy, int serverPort) throws IOException {
            this.proxy = proxy;
            server.connect(Ports.loopback(serverPort));
            proxy.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
        }

        void passRequests() throws IOException {
            try (proxy;
                    server) {
                InputStream in = proxy.getInputStream();
                byte[] buffer = new byte[BUFFER_BYTES];
                String previous = "";
                for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                    String bytes = new String(buffer, 0, count, ISO_8859_1);
                    if (!held && lets(bytes, previous)) {
                        server.getOutputStream().write(buffer, 0, count);
                    }
                    previous = bytes;
                }
            }
        }

        private boolean lets(String bytes, String previous) {
            for (CommitStep step : CommitStep.values()) {
                if (step.isReachedBy(bytes, previous) && wanted.remove(step)) {
                    held = true;
                    return step.delivered();
                }
            }
            return true;
        }

        void passReplies() throws IOException {
            try (proxy;
                    server) {
                InputStream in = server.getInputStream();
                byte[] buffer = new byte[BUFFER_BYTES];
                for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                    if (!held) {
                        proxy.getOutputStream().write(buffer, 0, count);
                    }
                }
            }
        }
    }
}
