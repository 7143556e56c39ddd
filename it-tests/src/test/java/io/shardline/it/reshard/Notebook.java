package io.shardline.it.reshard;

import com.google.common.collect.Lists;
import io.shardline.it.merge.EveryType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Accounts that pay each other; their notes, with generated ids and a unique code, which take a global index each; a
 * broadcast table of counters; and samples of every column type.
 */
final class Notebook implements Application {
    private static final int ACCOUNTS = 64;
    private static final int TOPICS = 50;
    private static final int SAMPLES = 120;

    private static final List<EveryType.Column> TYPES = Stream.concat(
                    EveryType.COLUMNS.stream(),
                    Stream.of(
                            column("small", "SMALLINT UNSIGNED", "0;32768;65535"),
                            column("medium", "MEDIUMINT", "-8388608;-1;8388607"),
                            column("bit1", "BIT(1)", "0;1"),
                            column("micro", "TIME(6)", "'-0:00:00.000001';'-838:59:59';'12:00:00.5'"),
                            column("zero", "DATETIME(6)", "'9999-12-31 23:59:59.999999';'1000-01-01'"),
                            column("fixed", "BINARY(4)", "x'';x'20';x'00ff';x'61202020'"),
                            column("large", "MEDIUMBLOB", "x'00';REPEAT(x'5c0027', 9000)"),
                            column("chinese", "VARCHAR(8) CHARSET gbk", "'張';'乗\\\\';''"),
                            column("doc", "JSON", "'null';'[1, 2.5, \"é\"]';'{\"a\": {\"b\": 18446744073709551615}}'"),
                            column("place", "GEOMETRY", "POINT(1.5, -2);ST_GeomFromText('LINESTRING(0 0, 1 1)')")))
            .toList();

    private final int idleNotes;

    /** @param idleNotes rows that no client touches, and that so only the copy can bring along */
    Notebook(int idleNotes) {
        this.idleNotes = idleNotes;
    }

    private static EveryType.Column column(String name, String type, String values) {
        return new EveryType.Column(name, type, EveryType.Use.SHOW, values);
    }

    @Override
    public List<String> setUp() {
        Random random = new Random(1);
        String types = TYPES.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining(", "));
        List<String> statements = new ArrayList<>(List.of(
                "CREATE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT NOT NULL)",
                """
                CREATE TABLE notes (id BIGINT AUTO_INCREMENT PRIMARY KEY, account BIGINT NOT NULL, topic BIGINT NOT NULL,
                  code VARCHAR(32) COLLATE utf8mb4_general_ci NOT NULL UNIQUE, author INT NOT NULL, edits INT NOT NULL,
                  KEY (author))""",
                "CREATE TABLE counters (id INT PRIMARY KEY, n BIGINT NOT NULL)",
                "CREATE TABLE samples (id BIGINT PRIMARY KEY, n INT NOT NULL, twice INT AS (n * 2) STORED, " + types
                        + ") CHARSET utf8mb4 COLLATE utf8mb4_general_ci"));
        statements.addAll(inserts("accounts", ACCOUNTS, id -> id + ", 0"));
        statements.addAll(inserts("counters", CLIENTS, id -> id + ", 0"));
        statements.addAll(inserts(
                "samples",
                SAMPLES,
                id -> id + ", 0, DEFAULT, "
                        + TYPES.stream()
                                .map(column -> EveryType.value(column, random))
                                .collect(Collectors.joining(", "))));
        statements.addAll(inserts(
                "notes",
                idleNotes,
                id -> (id + 1) + ", " + id % ACCOUNTS + ", " + id % TOPICS + ", 'idle-" + id + "', -1, 0"));
        return statements;
    }

    private static List<String> inserts(String table, int count, IntFunction<String> values) {
        return Lists.partition(IntStream.range(0, count).mapToObj(values).toList(), 1000).stream()
                .map(rows -> "INSERT INTO " + table + " VALUES (" + String.join("), (", rows) + ")")
                .toList();
    }

    @Override
    public List<String> contents() {
        return List.of(
                "SELECT * FROM accounts ORDER BY id",
                "SELECT * FROM notes ORDER BY id",
                "SELECT * FROM counters ORDER BY id",
                "SELECT * FROM samples ORDER BY id");
    }

    @Override
    public Script script(int client) {
        return new Writer(client);
    }

    private record Note(long id, long account, long topic, String code, int edits) {
        /** Has every column that a layout may deal by, so it locks no gap on another shard. */
        String where() {
            return " WHERE id = " + id + " AND account = " + account + " AND topic = " + topic;
        }
    }

    private static final class Writer implements Script {
        private final int number;
        private final Random random;
        private final List<Note> notes = new ArrayList<>();
        private final long[] balances = new long[ACCOUNTS];
        private int steps;
        private int counted;

        Writer(int number) {
            this.number = number;
            this.random = new Random(number);
        }

        @Override
        public void step(Client client) throws IOException {
            switch (steps++ % 10) {
                case 0, 1 -> insert(client);
                case 2 -> edit(client, false);
                case 3 -> edit(client, true);
                case 4, 5 -> transfer(client, true);
                case 6 -> transfer(client, false);
                case 7 -> delete(client);
                case 8 -> count(client);
                default -> sample(client);
            }
        }

        /** One of this client's own ids below the bound. The first quarter of them is client 0's, and so on. */
        private int own(int bound) {
            return number * (bound / CLIENTS) + random.nextInt(bound / CLIENTS);
        }

        private void insert(Client client) throws IOException {
            int account = own(ACCOUNTS);
            int topic = random.nextInt(TOPICS);
            String code = number + "-" + steps;
            long id = client.write("INSERT INTO notes VALUES (%s, %d, %d, '%s', %d, 0)"
                    .formatted(Client.NEW_ID, account, topic, code, number));
            notes.add(new Note(id, account, topic, code, 0));
            client.expect("SELECT id FROM notes WHERE code = '" + code + "'", id);
        }

        private void edit(Client client, boolean keys) throws IOException {
            int index = random.nextInt(notes.size());
            Note old = notes.get(index);
            Note edited = keys
                    ? new Note(old.id, own(ACCOUNTS), random.nextInt(TOPICS), number + "-" + steps, old.edits + 1)
                    : new Note(old.id, old.account, old.topic, old.code, old.edits + 1);
            String moved =
                    ", account = %d, topic = %d, code = '%s'".formatted(edited.account, edited.topic, edited.code);
            client.write("UPDATE notes SET edits = edits + 1" + (keys ? moved : "") + old.where());
            notes.set(index, edited);
            client.expect("SELECT edits, account FROM notes WHERE id = " + old.id, edited.edits, edited.account);
        }

        private void transfer(Client client, boolean commit) throws IOException {
            int payer = own(ACCOUNTS);
            int payee = own(ACCOUNTS);
            int amount = random.nextInt(1, 100);
            client.transaction(
                    commit,
                    "UPDATE accounts SET balance = balance - " + amount + " WHERE id = " + payer,
                    "UPDATE accounts SET balance = balance + " + amount + " WHERE id = " + payee);
            if (commit) {
                balances[payer] -= amount;
                balances[payee] += amount;
            }
            client.expect("SELECT balance FROM accounts WHERE id = " + payee, balances[payee]);
        }

        private void delete(Client client) throws IOException {
            Note note = notes.remove(random.nextInt(notes.size()));
            client.write("DELETE FROM notes" + note.where());
            client.expect("SELECT COUNT(*) FROM notes WHERE author = " + number, notes.size());
        }

        private void count(Client client) throws IOException {
            client.write("UPDATE counters SET n = n + 1 WHERE id = " + number);
            client.expect("SELECT n FROM counters WHERE id = " + number, ++counted);
        }

        /** Leaves the first half of the samples to the copy. */
        private void sample(Client client) throws IOException {
            EveryType.Column column = TYPES.get(random.nextInt(TYPES.size()));
            client.write("UPDATE samples SET n = n + 1, " + column.name() + " = " + EveryType.value(column, random)
                    + " WHERE id = " + (SAMPLES / 2 + own(SAMPLES / 2)));
        }
    }
}
