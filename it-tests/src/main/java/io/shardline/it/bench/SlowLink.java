package io.shardline.it.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Relays connections to a port, and can delay what is sent to it, so that round trips show in the time. */
@SuppressWarnings("FutureReturnValueIgnored") // A write fails only once its link has ended.
final class SlowLink implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
    private volatile Duration delay = Duration.ZERO;

    private interface Task {
        void run() throws IOException;
    }

    SlowLink(int target) throws IOException {
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                inBackground(() -> copy(client, server, true));
                inBackground(() -> copy(server, client, false));
            }
        });
    }

    /** What is on its way does not hold up what follows, as on a long wire. */
    private void copy(Socket from, Socket to, boolean delayed) throws IOException {
        ScheduledExecutorService wire = Executors.newSingleThreadScheduledExecutor();
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[1 << 16];
            for (int length; (length = from.getInputStream().read(bytes)) > 0; ) {
                byte[] read = Arrays.copyOf(bytes, length);
                wire.schedule(
                        () -> {
                            to.getOutputStream().write(read);
                            return read;
                        },
                        delayed ? delay.toNanos() : 0,
                        TimeUnit.NANOSECONDS);
            }
        } finally {
            wire.shutdownNow();
        }
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // That is how a link ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    int port() {
        return listener.getLocalPort();
    }

    void setDelay(Duration each) {
        delay = each;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
