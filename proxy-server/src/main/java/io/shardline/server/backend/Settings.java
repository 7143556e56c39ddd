package io.shardline.server.backend;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.SqlText;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The variables that differ from a new connection's: those a session wants, or those a connection has. Immutable.
 *
 * <p>Values are ASCII SQL that means the same under every sql_mode and character set, so any settings can
 * be reached from any others with one SET.
 */
public final class Settings {
    public static final String CLIENT_CHARSET = "character_set_client";
    public static final String RESULTS_CHARSET = "character_set_results";
    public static final String COLLATION = "collation_connection";
    public static final String SQL_MODE = "sql_mode";
    public static final String TIMESTAMP = "timestamp";
    public static final String NULL = "NULL";
    /** As a value in {@link #with}: take the variable out. */
    public static final String DEFAULT = "DEFAULT";
    /** The value of a variable that a statement may have changed. It equals nothing that a session wants. */
    public static final String UNKNOWN = "?";

    public static final Settings NONE = new Settings(Map.of());

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern PLAIN = Pattern.compile("[\\w,:+/=.-]+");

    private static final Interner<Settings> SHARED = Interners.newWeakInterner();

    private final Map<String, String> values;
    private final int hash;

    private Settings(Map<String, String> values) {
        this.values = values;
        this.hash = values.hashCode();
    }

    /** The name under which a user variable is kept. */
    public static String userVariable(String name) {
        return "@" + SqlText.quoteName(name.toLowerCase(Locale.ROOT));
    }

    /** The value to keep for what a system variable reads as. */
    public static String literal(@Nullable String text) {
        if (text == null) {
            return NULL;
        }
        if (NUMBER.matcher(text).matches()) {
            return text;
        }
        return PLAIN.matcher(text).matches() ? "'" + text + "'" : SqlText.hexString(text);
    }

    public Settings with(Map<String, String> changes) {
        Map<String, String> changed = new HashMap<>(values);
        changes.forEach((name, value) -> {
            if (value.equals(DEFAULT)) {
                changed.remove(name);
            } else {
                changed.put(name, value);
            }
        });
        return new Settings(changed);
    }

    /** The changes that would undo these. */
    public Map<String, String> undoing(Map<String, String> changes) {
        Map<String, String> previous = new HashMap<>();
        changes.keySet().forEach(name -> previous.put(name, values.getOrDefault(name, DEFAULT)));
        return previous;
    }

    /** The instance that all sessions with these settings share, so that comparing them costs nothing. */
    public Settings shared() {
        return SHARED.intern(this);
    }

    /** A system variable's value if it is set to a number or a plain word; otherwise empty. */
    public String text(String name) {
        String value = values.get(name);
        if (value == null) {
            return "";
        }
        if (value.startsWith("'")) {
            return value.substring(1, value.length() - 1);
        }
        return NUMBER.matcher(value).matches() ? value : "";
    }

    /** How a server with these settings encodes ({@link #RESULTS_CHARSET}) or decodes text. */
    public Charset charset(String variable) {
        CharacterSet charset = CharacterSet.named(text(variable));
        return charset == null ? StandardCharsets.UTF_8 : charset.java();
    }

    /** The length of the statement that would apply them all. */
    public long size() {
        return values.entrySet().stream()
                .mapToLong(entry ->
                        (long) entry.getKey().length() + entry.getValue().length())
                .sum();
    }

    /** The statement that turns other settings into these. */
    String statementFrom(Settings current) {
        StringJoiner statement = new StringJoiner(", ", "SET ", "");
        for (String name : current.values.keySet()) {
            if (!values.containsKey(name)) {
                statement.add(reset(name));
            }
        }
        values.forEach((name, value) -> {
            if (!value.equals(current.values.get(name))) {
                statement.add(assignment(name, value));
            }
        });
        return statement.toString();
    }

    private static String reset(String name) {
        if (isUserVariable(name)) {
            // NULL alone would leave it its type and collation.
            return assignment(name, "x''") + ", " + assignment(name, "CAST(NULL AS BINARY)");
        }
        // Not DEFAULT, with which MySQL turns foreign_key_checks and its like off. Only the clock has no global value.
        return assignment(name, name.equals(TIMESTAMP) ? DEFAULT : "@@global." + name);
    }

    public static String assignment(String name, String value) {
        return (isUserVariable(name) ? "" : "@@session.") + name + " = " + value;
    }

    private static boolean isUserVariable(String name) {
        return name.startsWith("@");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Settings that && hash == that.hash && values.equals(that.values));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
