package io.shardline.it.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;

/** Relays connections to a port, and can delay what is sent to it, so that round trips show in the time. */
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

    private void copy(Socket from, Socket to, boolean delayed) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            byte[] bytes = new byte[1 << 20];
            for (int length = in.read(bytes); length > 0; length = in.read(bytes)) {
                Uninterruptibles.sleepUninterruptibly(delayed ? delay : Duration.ZERO);
                to.getOutputStream().write(bytes, 0, length);
            }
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
