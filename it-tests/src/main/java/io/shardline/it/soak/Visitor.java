package io.shardline.it.soak;

import com.google.common.util.concurrent.RateLimiter;
import io.shardline.local.Account;
import io.shardline.local.Ports;
import io.shardline.local.Service;
import io.shardline.protocol.ErrorCode;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;

/** A client that connects again and again, and leaves in every way. Any error that it did not ask for ends the soak. */
final class Visitor implements Callable<Void> {
    private static final int USERS = 40;
    private static final int STATEMENTS_PER_VISIT = 12;

    /** Each {@code #} is a key, and each {@code ~} a number that makes the statement's shape a new one. */
    private static final List<String> STATEMENTS = List.of(
            "SELECT name FROM users WHERE user_id = #",
            "SELECT name AS n~ FROM users WHERE user_id = #",
            "SELECT level, COUNT(*) FROM users GROUP BY level",
            "SELECT order_id FROM orders ORDER BY amount DESC LIMIT 5",
            "SELECT m.name FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE o.user_id = #",
            "UPDATE users SET balance = balance + 1 WHERE user_id = #",
            "UPDATE users SET balance = balance - 1 WHERE user_id IN (#, #, #)",
            "SET @v~ = REPEAT('x', #), time_zone = '+01:00'",
            "PREPARE s FROM 'SELECT ~ FROM regions'",
            "DO GET_LOCK('visit-~', 0)",
            "CREATE TEMPORARY TABLE IF NOT EXISTS basket (id INT)");

    /** Shared by all visitors. */
    record Load(
            int port, String password, RateLimiter pace, Instant end, LongAdder statements, LongAdder connections) {}

    private final Load load;
    private final SplittableRandom random;

    Visitor(Load load, int seed) {
        this.load = load;
        this.random = new SplittableRandom(seed);
    }

    @Override
    public Void call() throws IOException, SQLException {
        while (Instant.now().isBefore(load.end())) {
            load.connections().increment();
            load.pace().acquire();
            switch (random.nextInt(8)) {
                case 0 -> sendNoise();
                case 1 -> guess();
                default -> visit();
            }
        }
        return null;
    }

    private void sendNoise() throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Ports.loopback(load.port()));
            byte[] noise = new byte[random.nextInt(100)];
            random.nextBytes(noise);
            socket.getOutputStream().write(noise);
        }
    }

    private void guess() throws SQLException {
        try {
            connect(new Account("guess" + random.nextInt(1000), "wrong")).close();
            throw new IllegalStateException("a wrong login was accepted");
        } catch (SQLException refused) {
            if (refused.getErrorCode() != ErrorCode.ACCESS_DENIED.code()) {
                throw refused;
            }
        }
    }

    private void visit() throws SQLException {
        try (Connection connection = connect(new Account(random.nextBoolean() ? "app" : "limited", load.password()));
                Statement text = connection.createStatement();
                PreparedStatement prepared = connection.prepareStatement("SELECT * FROM orders WHERE user_id = ?")) {
            for (int i = 0; i < STATEMENTS_PER_VISIT; i += 2) {
                load.pace().acquire(2);
                text.execute(filled(STATEMENTS.get(random.nextInt(STATEMENTS.size()))));
                prepared.setInt(1, key());
                prepared.executeQuery().close();
                load.statements().add(2);
            }
            if (random.nextInt(4) == 0) {
                text.execute("BEGIN");
                text.execute(filled("UPDATE users SET balance = 0 WHERE user_id IN (#, #)"));
                connection.abort(Runnable::run);
            }
        }
    }

    private String filled(String template) {
        String sql = template.replace("~", Integer.toString(random.nextInt(Integer.MAX_VALUE)));
        while (sql.contains("#")) {
            sql = sql.replaceFirst("#", Integer.toString(key()));
        }
        return sql;
    }

    private int key() {
        return 1 + random.nextInt(USERS);
    }

    private Connection connect(Account account) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://%s:%d/shop?useServerPrepStmts=true&socketTimeout=60000&sslMode=%s"
                        .formatted(Service.HOST, load.port(), random.nextInt(4) == 0 ? "trust" : "disable"),
                account.user(),
                account.password());
    }
}
