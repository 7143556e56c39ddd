package io.shardline.it.differential;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.WireClient;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** One way to send a statement. */
public sealed interface Request {
    Reply send(WireClient client) throws IOException;

    record Text(String sql) implements Request {
        @Override
        public Reply send(WireClient client) throws IOException {
            return client.query(sql);
        }
    }

    record Prepared(String sql, List<Object> parameters) implements Request {
        @Override
        public Reply send(WireClient client) throws IOException {
            try {
                WireClient.Prepared statement = client.prepare(sql);
                Reply reply = client.execute(statement, parameters);
                client.send(Payload.command(WireClient.COM_STMT_CLOSE).integer(4, statement.id()));
                return reply;
            } catch (WireClient.Refusal refusal) {
                return refusal.failure();
            }
        }

        @Override
        public String toString() {
            return "prepared " + sql + " with "
                    + parameters.stream()
                            .map(value -> value instanceof byte[] text
                                    ? "'" + new String(text, StandardCharsets.UTF_8) + "'"
                                    : value)
                            .toList();
        }
    }
}
