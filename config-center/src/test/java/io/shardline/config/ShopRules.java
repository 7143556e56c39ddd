package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shop's rules, and edits of them. */
final class ShopRules {
    static final Map<String, String> ENVIRONMENT = Map.of(
            "APP_PASSWORD",
            "hunter2",
            "OPS_PASSWORD",
            "ops",
            "DB_PASSWORD",
            "db",
            "DB0_PORT",
            "3310",
            "DB1_PORT",
            "3311",
            "EMPTY",
            "");
    static final String TEXT = load();

    private ShopRules() {}

    static Rules parse(String yaml) {
        return RulesParser.parse(yaml, ENVIRONMENT);
    }

    /** Replaces the first occurrence, which must exist. */
    static String edited(String from, String to) {
        assertThat(TEXT).contains(from);
        return TEXT.replaceFirst(Pattern.quote(from), Matcher.quoteReplacement(to));
    }

    private static String load() {
        try (InputStream in = ShopRules.class.getResourceAsStream("/shop-rules.yaml")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
