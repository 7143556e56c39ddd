package io.shardline.config;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The stored form of accepted rules: the text under one comment line, so that it can be put back as it is. */
final class AcceptedText {
    private static final String HEADER = "# Accepted by Shardline: format 1, version ";
    private static final Pattern STORED = Pattern.compile(Pattern.quote(HEADER) + "(\\d{1,18})\n");

    private AcceptedText() {}

    static byte[] encode(RulesDocument.Text text) {
        return (HEADER + text.version() + "\n" + text.yaml()).getBytes(StandardCharsets.UTF_8);
    }

    /** Empty for another format. */
    static Optional<RulesDocument.Text> decode(byte[] bytes) {
        String stored = new String(bytes, StandardCharsets.UTF_8);
        Matcher header = STORED.matcher(stored);
        return header.lookingAt()
                ? Optional.of(new RulesDocument.Text(Long.parseLong(header.group(1)), stored.substring(header.end())))
                : Optional.empty();
    }
}
