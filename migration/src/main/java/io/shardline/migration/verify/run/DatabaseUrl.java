package io.shardline.migration.verify.run;

import com.google.common.base.Splitter;
import io.shardline.catalog.Endpoint;
import io.shardline.config.Address;
import io.shardline.config.BackendTls;
import io.shardline.config.Secret;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code mysql://user:password@host:port/db?ssl-mode=...}. No message quotes any of it, as a typo can move the password. */
public record DatabaseUrl(Endpoint endpoint, String database) implements Origin {
    private static final String FORM = "mysql://user:password@host:port/db";

    /** The login reaches to the last {@code @} before an address, so a password needs no escapes but for {@code %}. */
    private static final Pattern URL = Pattern.compile(
            "(?:mysql|mariadb)://(?<user>[^:]+)(?::(?<password>.*))?@(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<host>[\\w.-]+))"
                    + "(?::(?<port>\\d{1,5}))?(?:/(?<database>[^/?]*)/?)?(?:\\?(?<query>.*))?",
            Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final Set<String> PARAMETERS = Set.of("ssl-mode", "ssl-ca", "server-public-key");
    private static final int DEFAULT_PORT = 3306;
    private static final int LAST_PORT = 65_535;

    /**
     * Reads the URL of one side.
     *
     * @param side {@code source} or {@code target}, which also names the variable that holds a missing password
     */
    public static DatabaseUrl parse(String text, String side, Map<String, String> environment) {
        String option = "--" + side;
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw new VerifyException(option + " is not of the form " + FORM);
        }
        String database = decode(Objects.requireNonNullElse(url.group("database"), ""));
        if (database.isEmpty()) {
            throw new VerifyException(option + " names no database: its form is " + FORM);
        }
        int port = url.group("port") == null ? DEFAULT_PORT : Integer.parseInt(url.group("port"));
        if (port < 1 || port > LAST_PORT) {
            throw new VerifyException("The port of " + option + " must be from 1 to " + LAST_PORT);
        }
        Address address = new Address(Objects.requireNonNullElse(url.group("ipv6"), url.group("host")), port);
        Secret password = new Secret(password(url.group("password"), side, environment));
        return new DatabaseUrl(
                new Endpoint(address, decode(url.group("user")), password, tls(url.group("query"), option)), database);
    }

    private static String password(@Nullable String given, String side, Map<String, String> environment) {
        if (given == null) {
            return environment.getOrDefault(
                    "SHARDLINE_" + side.toUpperCase(Locale.ROOT) + "_PASSWORD",
                    environment.getOrDefault("MYSQL_PWD", ""));
        }
        Matcher variable = VARIABLE.matcher(given);
        if (!variable.matches()) {
            return decode(given);
        }
        String value = environment.get(variable.group(1));
        if (value == null) {
            throw new VerifyException("The variable " + variable.group(1) + ", which --" + side + " names, is not set");
        }
        return value;
    }

    /** A plus, and a percent sign that starts no escape, stand for themselves. */
    private static String decode(String text) {
        return URLDecoder.decode(
                text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), StandardCharsets.UTF_8);
    }

    private static BackendTls tls(@Nullable String query, String option) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair : Splitter.on('&').omitEmptyStrings().split(Objects.requireNonNullElse(query, ""))) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2 || !PARAMETERS.contains(parts[0])) {
                throw new VerifyException(
                        option + " takes only the parameters ssl-mode=, ssl-ca= and server-public-key=");
            }
            parameters.put(parts[0], decode(parts[1]));
        }
        Path ca = file(parameters, "ssl-ca", option);
        String mode = parameters.getOrDefault("ssl-mode", ca == null ? "disabled" : "verify-identity");
        for (BackendTls.Mode known : BackendTls.Mode.values()) {
            if (known.name().equalsIgnoreCase(mode.replace('-', '_'))) {
                return new BackendTls(known, ca, file(parameters, "server-public-key", option));
            }
        }
        throw new VerifyException(
                "The ssl-mode of " + option + " must be disabled, required, verify-ca or verify-identity");
    }

    private static @Nullable Path file(Map<String, String> parameters, String name, String option) {
        Path file = parameters.containsKey(name) ? Path.of(parameters.get(name)) : null;
        if (file != null && !Files.isReadable(file)) {
            throw new VerifyException("The " + name + " file of " + option + " cannot be read");
        }
        return file;
    }

    @Override
    public String toString() {
        return "mysql://" + endpoint.user() + "@" + endpoint.address() + "/" + database;
    }
}
