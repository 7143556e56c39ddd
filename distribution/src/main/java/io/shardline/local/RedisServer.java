package io.shardline.local;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A throwaway Redis. It saves only when told to, so a restart takes it back to the last SAVE, or to nothing. */
public final class RedisServer implements AutoCloseable {
    public static final List<String> OPTIONS = List.of("--save", "", "--appendonly", "no");

    private final Service service;

    /** Takes a service that is starting, and waits for it. */
    public RedisServer(Service service) {
        this.service = service;
        start();
    }

    public int port() {
        return service.port();
    }

    /** Sends an inline command, such as {@code SAVE}, and returns the first line of the reply, such as {@code +OK}. */
    public String command(String command) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Ports.loopback(port()));
            socket.getOutputStream().write((command + "\r\n").getBytes(StandardCharsets.UTF_8));
            return String.valueOf(
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8))
                            .readLine());
        }
    }

    /** Crashes Redis. */
    public void kill() {
        service.kill();
    }

    /** Brings a killed Redis back, on its port and in its directory; does nothing to a running one. */
    public void start() {
        service.start();
        service.await("Redis", () -> command("PING").equals("+PONG"));
    }

    @Override
    public void close() {
        service.close();
    }
}
