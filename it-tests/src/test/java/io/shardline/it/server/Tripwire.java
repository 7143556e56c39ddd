package io.shardline.it.server;

import com.google.common.primitives.Bytes;
import io.shardline.it.harness.WireClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/** A loopback relay in front of a server, which breaks the next connection that sends a given statement. */
final class Tripwire implements AutoCloseable {
    enum Fault {
        /** The connection closes, and the server never sees the statement. */
        LOSE_REQUEST,
        /** The server runs the statement, and the connection closes instead of bringing its reply. */
        LOSE_REPLY,
        /** The statement never arrives, and both ends stay open, as when the proxy freezes. */
        STALL
    }

    private record Trap(String statement, Fault fault, CountDownLatch sprung) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final AtomicReference<Trap> armed = new AtomicReference<>();

    @SuppressWarnings("FutureReturnValueIgnored") // Ends with the listener.
    Tripwire(int serverPort) throws IOException {
        Items.inBackground(() -> {
            while (true) {
                Socket proxy = listener.accept();
                sockets.add(proxy);
                Socket server = new Socket(listener.getInetAddress(), serverPort);
                sockets.add(server);
                new Pair(proxy, server).start();
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** The latch opens when a statement that starts with this text has met the fault. */
    CountDownLatch arm(String statement, Fault fault) {
        Trap trap = new Trap((char) WireClient.COM_QUERY + statement, fault, new CountDownLatch(1));
        armed.set(trap);
        return trap.sprung;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private final class Pair {
        private final Socket proxy;
        private final Socket server;
        private volatile boolean losesReply;

        Pair(Socket proxy, Socket server) throws IOException {
            this.proxy = proxy;
            this.server = server;
            proxy.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // Either ends by closing both sockets.
        void start() {
            Items.inBackground(this::relayRequests);
            Items.inBackground(this::relayReplies);
        }

        private Void relayRequests() throws IOException {
            try (proxy;
                    server) {
                InputStream in = proxy.getInputStream();
                for (byte[] header = in.readNBytes(4); header.length == 4; header = in.readNBytes(4)) {
                    byte[] payload =
                            in.readNBytes((header[0] & 0xFF) | (header[1] & 0xFF) << 8 | (header[2] & 0xFF) << 16);
                    Fault fault = faultFor(new String(payload, StandardCharsets.ISO_8859_1));
                    if (fault == Fault.LOSE_REQUEST) {
                        break;
                    }
                    losesReply |= fault == Fault.LOSE_REPLY;
                    if (fault != Fault.STALL) {
                        server.getOutputStream().write(Bytes.concat(header, payload));
                    }
                }
                return null;
            }
        }

        private Void relayReplies() throws IOException {
            try (proxy;
                    server) {
                byte[] buffer = new byte[8192];
                InputStream in = server.getInputStream();
                for (int count = in.read(buffer); count > 0 && !losesReply; count = in.read(buffer)) {
                    proxy.getOutputStream().write(buffer, 0, count);
                }
                return null;
            }
        }

        private Fault faultFor(String command) {
            Trap trap = armed.get();
            if (trap == null || !command.startsWith(trap.statement) || !armed.compareAndSet(trap, null)) {
                return null;
            }
            trap.sprung.countDown();
            return trap.fault;
        }
    }
}
