package io.shardline.migration.copy;

import com.google.common.base.Splitter;
import io.shardline.migration.stream.Position;
import io.shardline.migration.table.Row;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Work that is complete on every target. Whatever came after it is done again on resuming.
 *
 * @param positions by source server; empty for a flow without a stream
 * @param scans for each scan that has begun, the last key that it has passed; none once it has ended
 * @param currentAtMillis when the targets last had every change
 */
record Checkpoint(
        Map<String, Position> positions,
        boolean copied,
        Map<String, Optional<Row>> scans,
        long rows,
        long currentAtMillis) {

    private static final String SCAN = "scan.";
    private static final String ENDED = "ended";

    static Checkpoint beginning(Map<String, Position> positions, boolean copied) {
        return new Checkpoint(positions, copied, Map.of(), 0, System.currentTimeMillis());
    }

    /** A scan's entry in {@link #scans}; null if it has not begun. A copy that lists none has ended them all. */
    @SuppressWarnings("NullableOptional")
    @Nullable
    Optional<Row> progress(String scan) {
        return copied && scans.isEmpty() ? Optional.empty() : scans.get(scan);
    }

    static String nothingDone() {
        return beginning(Map.of(), false).text();
    }

    String text() {
        Properties fields = new Properties();
        fields.setProperty("positions", Position.text(positions));
        scans.forEach((scan, last) ->
                fields.setProperty(SCAN + scan, last.map(Checkpoint::text).orElse(ENDED)));
        fields.setProperty("copied", Boolean.toString(copied));
        fields.setProperty("rows", Long.toString(rows));
        fields.setProperty("current-at", Long.toString(currentAtMillis));
        StringWriter text = new StringWriter();
        try {
            fields.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static String text(Row key) {
        return IntStream.range(0, key.size())
                .mapToObj(index -> HexFormat.of().formatHex(Objects.requireNonNull(key.value(index))))
                .collect(Collectors.joining(","));
    }

    static Checkpoint parse(String text) {
        Properties fields = new Properties();
        try {
            fields.load(new StringReader(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }

        Map<String, Optional<Row>> scans = new HashMap<>();
        for (String name : fields.stringPropertyNames()) {
            String value = fields.getProperty(name);
            if (name.startsWith(SCAN)) {
                scans.put(
                        name.substring(SCAN.length()),
                        value.equals(ENDED) ? Optional.empty() : Optional.of(key(value)));
            }
        }
        return new Checkpoint(
                Position.parseAll(fields.getProperty("positions")),
                Boolean.parseBoolean(fields.getProperty("copied")),
                scans,
                Long.parseLong(fields.getProperty("rows")),
                Long.parseLong(fields.getProperty("current-at")));
    }

    private static Row key(String text) {
        return new Row(Splitter.on(',')
                .splitToStream(text)
                .map(HexFormat.of()::parseHex)
                .toArray(byte[][]::new));
    }
}
