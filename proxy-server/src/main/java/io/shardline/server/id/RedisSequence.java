package io.shardline.server.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.shardline.catalog.IdSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * A sequence in a Redis hash, backed by its row in the database so that Redis may lose it.
 *
 * <p>To that row, the hash is one more proxy: it grants only ids that it has been granted, in large blocks. A hash that
 * is missing, or was written by another run of Redis (loaded from a snapshot, or copied to a promoted replica), may be
 * out of date. It is made again above all that the row has granted, and the row's epoch becomes its generation.
 */
final class RedisSequence implements SequenceStore {
    private static final String ISSUER = IdSchema.REDIS;
    private static final long LEAST_RESERVE = 100_000;
    private static final long SEEDING_POLL = MILLISECONDS.toNanos(10);

    /** Lua's numbers are doubles, so ids and tokens stay strings, and only Redis itself adds to them. */
    private static final String PRELUDE = """
            local info = redis.call('INFO', 'server') .. redis.call('INFO', 'replication')
            local run = info:match('run_id:(%x+)') .. info:match('master_replid:(%x+)')
            if not info:find('role:master') then return redis.error_reply('it is a replica') end
            if redis.call('HGET', KEYS[1], 'run') ~= run then redis.call('DEL', KEYS[1]) end
            local function has(field, value) return redis.call('HGET', KEYS[1], field) == value end
            local time = redis.call('TIME')
            local now = time[1] * 1000 + math.floor(time[2] / 1000)
            """;

    /** Gives the row and the time; or, while there is none, the one proxy that may make it within three seconds. */
    private static final String READ = PRELUDE + """
            if redis.call('EXISTS', KEYS[1]) == 0 then
              redis.call('HSET', KEYS[1], 'run', run, 'seeder', ARGV[1])
              redis.call('PEXPIRE', KEYS[1], 3000)
            end
            local row = redis.call('HMGET', KEYS[1], 'next', 'epoch', 'generation', 'issuer', 'quiet_at')
            if not row[1] then return redis.call('HMGET', KEYS[1], 'seeder') end
            table.insert(row, string.format('%.0f', now))
            return row
            """;

    private static final String SEED = PRELUDE + """
            if not has('seeder', ARGV[1]) then return {'lost'} end
            redis.call('HSET', KEYS[1], 'next', ARGV[2], 'epoch', ARGV[3], 'generation', ARGV[3], 'issuer', '',
              'quiet_at', string.format('%.0f', now + ARGV[4]))
            redis.call('HDEL', KEYS[1], 'seeder')
            redis.call('PERSIST', KEYS[1])
            return {'done'}
            """;

    private static final String REPLACE = PRELUDE + """
            if not (has('next', ARGV[1]) and has('epoch', ARGV[2]) and has('issuer', ARGV[3])) then return {'lost'} end
            redis.call('HINCRBY', KEYS[1], 'next', ARGV[4])
            redis.call('HSET', KEYS[1], 'epoch', ARGV[5], 'issuer', ARGV[6], 'quiet_at', ARGV[7])
            return {'done'}
            """;

    private static final String DISCARD = """
            if redis.call('HGET', KEYS[1], 'generation') == ARGV[1] then redis.call('DEL', KEYS[1]) end
            return {'done'}
            """;

    /** What this proxy knows of one generation: the row has granted it ids below {@code reserved}, and it has granted these. */
    private record Vouched(long generation, long reserved, long grantedEnd) {}

    private final RedisScripts redis;
    private final String key;
    private final SequenceTable durable;
    private final long limit;
    private Vouched vouched = new Vouched(0, 0, 0);

    RedisSequence(RedisScripts redis, String database, String table, SequenceTable durable, long limit) {
        this.redis = redis;
        this.key = "ids:v1:" + database.replace("%", "%25").replace(":", "%3A") + ":" + table;
        this.durable = durable;
        this.limit = limit;
    }

    @Override
    public Reading read() throws SQLException {
        while (true) {
            String seeder = UUID.randomUUID().toString();
            List<String> reply = redis.run(READ, key, seeder);
            if (reply.equals(List.of(seeder))) {
                seed(seeder);
            } else if (reply.size() == 1) {
                LockSupport.parkNanos(SEEDING_POLL);
            } else {
                Reading reading = reading(reply);
                if (isVouchedFor(reading.row())) {
                    return reading;
                }
                discard(reading.row());
            }
        }
    }

    private static Reading reading(List<String> reply) {
        SequenceRow row = new SequenceRow(
                Long.parseLong(reply.get(0)),
                Long.parseLong(reply.get(1)),
                Long.parseLong(reply.get(2)),
                reply.get(3),
                Long.parseLong(reply.get(4)));
        return new Reading(row, Long.parseLong(reply.get(5)));
    }

    private void seed(String seeder) throws SQLException {
        while (true) {
            Reading reading = durable.read();
            SequenceRow row = reading.row();
            SequenceRow claimed = row.fenced(seeder, 0, reading.nowMillis()).issuedBy(ISSUER);
            if (durable.replace(row, claimed)) {
                // Proxies may still be issuing from blocks of the hash that was lost.
                long quiet = row.next() == 1 ? reading.millisUntilQuiet() : SequenceRow.QUIET_MILLIS;
                redis.run(SEED, key, seeder, claimed.next(), claimed.epoch(), quiet);
                return;
            }
        }
    }

    private boolean isVouchedFor(SequenceRow row) throws SQLException {
        return row.generation() == vouched.generation()
                // Lower than before only if someone has written an old value over it.
                ? row.next() >= vouched.grantedEnd()
                : reserve(row.generation(), row.next(), 0);
    }

    /** Has the row grant the hash every id below {@code end}. False if the row no longer stands behind this hash. */
    private boolean reserve(long generation, long end, long blockSize) throws SQLException {
        while (true) {
            SequenceRow row = durable.read().row();
            if (row.epoch() != generation || !row.issuer().equals(ISSUER)) {
                return false;
            }
            long spare = Math.min(LEAST_RESERVE + 10 * Math.min(blockSize, BlockSize.LARGEST), (limit - end + 1) / 16);
            SequenceRow raised = row.next() >= end ? row : row.withNext(end + Math.max(0, spare));
            if (durable.replace(row, raised)) {
                long grantedEnd = generation == vouched.generation() ? vouched.grantedEnd() : 0;
                vouched = new Vouched(generation, raised.next(), grantedEnd);
                return true;
            }
        }
    }

    private void discard(SequenceRow row) throws SQLException {
        redis.run(DISCARD, key, row.generation());
    }

    @Override
    public boolean replace(SequenceRow expected, SequenceRow changed) throws SQLException {
        if (expected.equals(changed)) {
            return true;
        }
        if (expected.generation() != changed.generation()) {
            return restart(expected);
        }
        long increment = changed.next() - expected.next();
        if (changed.next() > vouched.reserved() && !reserve(expected.generation(), changed.next(), increment)) {
            discard(expected);
            return false;
        }
        boolean done = redis.run(
                        REPLACE,
                        key,
                        expected.next(),
                        expected.epoch(),
                        expected.issuer(),
                        increment,
                        changed.epoch(),
                        changed.issuer(),
                        changed.quietAt())
                .equals(List.of("done"));
        if (done && increment != 0) {
            vouched = new Vouched(vouched.generation(), vouched.reserved(), changed.next());
        }
        return done;
    }

    private boolean restart(SequenceRow expected) throws SQLException {
        Reading reading = durable.read();
        if (!durable.replace(reading.row(), reading.row().restarted(reading.nowMillis()))) {
            return false;
        }
        discard(expected);
        return true;
    }
}
