package io.shardline.local;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for programs that must be told theirs in advance. */
public final class Ports {
    // Below the ephemeral range, where an outgoing connection could take the port of a server that is restarting.
    private static final int FIRST = 20_000;
    private static final int LAST = 32_000;
    private static final int ATTEMPTS = 1000;

    /**
     * This process keeps the UDP port of each number that it hands out. So no other that picks its ports here takes the
     * TCP port before it is bound, or while its server restarts.
     */
    private static final Set<DatagramSocket> CLAIMS = ConcurrentHashMap.newKeySet();

    private Ports() {}

    public static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddresses.forString(Service.HOST), port);
    }

    public static int free() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
            if (claim(port) && isFree(port)) {
                return port;
            }
        }
        throw new LocalClusterException("found no free port between " + FIRST + " and " + LAST);
    }

    private static boolean claim(int port) {
        try {
            return CLAIMS.add(new DatagramSocket(loopback(port)));
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(loopback(port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public static boolean accepts(int port) {
        try (Socket socket = new Socket()) {
            socket.connect(loopback(port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
