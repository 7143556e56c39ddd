package io.shardline.it.reshard;

import io.shardline.local.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Events with a date, which clients add, move to other months and delete. */
final class Journal implements Application {
    private static final int IDLE_EVENTS = 200;
    private static final int USERS = 16;
    private static final int TOPICS = 7;

    /** Of the year 2999, from January on. */
    private final AtomicInteger months = new AtomicInteger(2);

    private final AtomicInteger written = new AtomicInteger(2);

    /** Returns once a client has written a row of one more month. */
    void addMonth() {
        int month = months.incrementAndGet();
        Wait.until("a new month has a row", Site.PATIENCE, () -> written.get() == month);
    }

    private static String day(int month, int day) {
        return "2999-%02d-%02d".formatted(month, day);
    }

    @Override
    public List<String> setUp() {
        return List.of(
                """
                CREATE TABLE events (id BIGINT PRIMARY KEY, user_id INT NOT NULL, topic INT NOT NULL, at DATETIME,
                  author INT NOT NULL, CONSTRAINT known CHECK (topic >= 0))""",
                IntStream.range(0, IDLE_EVENTS)
                        .mapToObj(id -> "(%d, %d, %d, %s, -1)"
                                .formatted(
                                        id,
                                        id % USERS,
                                        id % TOPICS,
                                        id % 9 == 0 ? "NULL" : "'" + day(1 + id % 2, 1 + id % 28) + "'"))
                        .collect(Collectors.joining(", ", "INSERT INTO events VALUES ", "")));
    }

    @Override
    public List<String> contents() {
        return List.of("SELECT * FROM events ORDER BY id");
    }

    @Override
    public Script script(int client) {
        return new Writer(client);
    }

    private record Event(long id, int user, String at) {
        /** Has every column that a layout may deal by, so it locks no gap in another table. */
        String where() {
            return " WHERE id = %d AND user_id = %d AND topic = %d AND at = '%s'".formatted(id, user, id % TOPICS, at);
        }
    }

    private final class Writer implements Script {
        private final int number;
        private final Random random;
        private final List<Event> events = new ArrayList<>();
        private int steps;

        Writer(int number) {
            this.number = number;
            this.random = new Random(number);
        }

        @Override
        public void step(Client client) throws IOException {
            int month = random.nextBoolean() ? months.get() : random.nextInt(months.get()) + 1;
            String at = day(month, random.nextInt(1, 29)) + " 12:%02d:%02d".formatted(steps / 60 % 60, steps % 60);
            switch (steps++ % 4) {
                case 0, 1 -> {
                    Event event = new Event((number + 1) * 1_000_000L + steps, random.nextInt(USERS), at);
                    client.write("INSERT INTO events VALUES (%d, %d, %d, '%s', %d)"
                            .formatted(event.id, event.user, event.id % TOPICS, at, number));
                    events.add(event);
                    written.accumulateAndGet(month, Math::max);
                }
                case 2 -> {
                    Event old = events.remove(random.nextInt(events.size()));
                    client.write("UPDATE events SET at = '" + at + "'" + old.where());
                    events.add(new Event(old.id, old.user, at));
                }
                default -> client.write("DELETE FROM events" + events.remove(0).where());
            }
            client.expect("SELECT COUNT(*) FROM events WHERE author = " + number, events.size());
        }
    }
}
