package io.shardline.cli;

import io.shardline.config.EtcdAccess;
import io.shardline.config.EtcdRulesStore;
import io.shardline.config.FileRulesStore;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesStore;
import io.shardline.config.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say where the rules are kept: a mixin of every command that reads them. */
final class RulesSource {
    static final String SYNOPSIS = "(--rules FILE | --etcd URL[,URL])";

    private static final String PASSWORD_VARIABLE = "SHARDLINE_ETCD_PASSWORD";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    @Option(names = "--rules", paramLabel = "FILE", description = "The proxies' rules are in this file.")
    private @Nullable Path file;

    @Option(
            names = "--etcd",
            split = ",",
            paramLabel = "URL",
            description = "The proxies' rules are in the etcd with these members.")
    private List<String> urls = new ArrayList<>();

    @Option(
            names = "--prefix",
            paramLabel = "KEY",
            description = "The rules are the value of KEY/rules (default: " + EtcdRulesStore.DEFAULT_PREFIX + ").")
    private @Nullable String prefix;

    @Option(names = "--etcd-ca", paramLabel = "FILE", description = "Check etcd's certificates against this PEM file.")
    private @Nullable Path ca;

    @Option(names = "--etcd-cert", paramLabel = "FILE", description = "Show etcd this client certificate, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--etcd-key", paramLabel = "FILE", description = "The client certificate's key, in PEM.")
    private @Nullable Path key;

    @Option(
            names = "--etcd-user",
            paramLabel = "NAME",
            description = "Log in to etcd, with the password in $$" + PASSWORD_VARIABLE + ".")
    private @Nullable String user;

    boolean isGiven() {
        return file != null || hasEtcdOptions();
    }

    /** For a proxy. */
    RulesStore store() {
        Path path = file();
        return path != null ? new FileRulesStore(path) : new EtcdRulesStore(access(), prefix());
    }

    /** For a command. */
    RulesEditor editor() {
        Path path = file();
        return path != null ? RulesEditor.ofFile(path) : RulesEditor.ofEtcd(access(), prefix());
    }

    /** These options again, for a command that is printed for the user to run. */
    String arguments() {
        List<String> words = new ArrayList<>();
        add(words, "--rules", file);
        add(words, "--etcd", urls.isEmpty() ? null : String.join(",", urls));
        add(words, "--prefix", prefix);
        add(words, "--etcd-ca", ca);
        add(words, "--etcd-cert", certificate);
        add(words, "--etcd-key", key);
        add(words, "--etcd-user", user);
        return String.join(" ", words);
    }

    private static void add(List<String> words, String option, @Nullable Object value) {
        if (value != null) {
            words.add(option + " " + shellWord(value.toString()));
        }
    }

    static String shellWord(String text) {
        return text.matches("[\\w@%+=:,./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    private boolean hasEtcdOptions() {
        return !urls.isEmpty() || Stream.of(prefix, ca, certificate, key, user).anyMatch(Objects::nonNull);
    }

    private @Nullable Path file() {
        if (file != null && hasEtcdOptions()) {
            throw mistake("--rules and the options for etcd are mutually exclusive");
        }
        if (file == null && urls.isEmpty()) {
            throw mistake("say where the rules are, with --rules=FILE or --etcd=URL");
        }
        return file;
    }

    private String prefix() {
        return Objects.requireNonNullElse(prefix, EtcdRulesStore.DEFAULT_PREFIX);
    }

    EtcdAccess access() {
        if ((certificate == null) != (key == null)) {
            throw mistake("--etcd-cert and --etcd-key go together");
        }
        return new EtcdAccess(
                urls.stream().map(this::endpoint).toList(),
                ca,
                certificate == null || key == null ? null : new EtcdAccess.ClientCertificate(certificate, key),
                user == null ? null : login(user));
    }

    private EtcdAccess.Login login(String name) {
        String password = System.getenv(PASSWORD_VARIABLE);
        if (name.contains(":") || password == null || password.isEmpty()) {
            throw mistake("give --etcd-user the name alone, and put its password in " + PASSWORD_VARIABLE);
        }
        return new EtcdAccess.Login(name, new Secret(password));
    }

    /** Takes a bare HOST:PORT too, as etcdctl does. */
    private URI endpoint(String text) {
        if (urls.stream().anyMatch(url -> url.contains("@"))) {
            // Not quoted back: it holds a password, which may hold a comma.
            throw mistake("an etcd URL takes no login; use --etcd-user and " + PASSWORD_VARIABLE);
        }
        String scheme = ca == null && certificate == null ? "http://" : "https://";
        try {
            URI url = new URI(text.contains("://") ? text.strip() : scheme + text.strip());
            if (EtcdAccess.isEndpoint(url)) {
                return url;
            }
        } catch (URISyntaxException e) {
            // The message below says more than the exception's.
        }
        throw mistake("'" + text + "' is not an etcd URL, such as http://127.0.0.1:2379");
    }

    private ParameterException mistake(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
