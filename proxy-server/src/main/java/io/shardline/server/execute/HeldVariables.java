package io.shardline.server.execute;

import io.shardline.catalog.flavor.Flavor;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.HandshakeCollations;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.Characteristics;
import io.shardline.routing.control.Isolation;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.SettableVariables;
import io.shardline.routing.lex.SystemVariable;
import io.shardline.routing.plan.Names;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One SET's changes to the variables that the proxy acts on itself. All are checked before any is applied. */
final class HeldVariables {
    private static final long MAX_TIMEOUT_SECONDS = 31_536_000;

    private final Session session;
    private final List<Runnable> changes = new ArrayList<>();
    private @Nullable Boolean autocommit;

    HeldVariables(Session session) {
        this.session = session;
    }

    /** Whether this class or a server knows what to do with a variable, at least for some values. */
    static boolean isKnown(SystemVariable variable) {
        return SessionReference.variable(variable) != null
                || SettableVariables.followsTheClient(variable.name())
                || SettableVariables.changesNothing(variable.name(), Settings.DEFAULT);
    }

    /** Checks an assignment and notes it. */
    void add(SystemVariable variable, String value) {
        SessionValue held = SessionReference.variable(variable);
        if (held == null) {
            if (!SettableVariables.changesNothing(variable.name(), value)) {
                throw unsupported(variable, value);
            }
            return;
        }
        boolean reset = value.equalsIgnoreCase(Settings.DEFAULT);
        // Spelled "@@name", the two transaction variables apply to the next transaction only.
        boolean wholeSession = variable.scope() == SystemVariable.Scope.SESSION;
        switch (held) {
            case AUTOCOMMIT -> autocommit = reset || flag(variable, value);
            case WAIT_TIMEOUT -> {
                long seconds = reset ? session.generation().profile().waitTimeoutSeconds() : seconds(variable, value);
                changes.add(() -> session.setWaitTimeoutSeconds(seconds));
            }
            case NET_WRITE_TIMEOUT -> {
                long seconds = reset ? Session.DEFAULT_NET_WRITE_TIMEOUT : seconds(variable, value);
                changes.add(() -> session.setNetWriteTimeoutSeconds(seconds));
            }
            case DATABASE_CHARSET, DATABASE_COLLATION -> {
                String collation = reset ? null : collation(variable, value, held == SessionValue.DATABASE_CHARSET);
                changes.add(() -> session.setDatabaseCollation(collation));
            }
            case LAST_INSERT_ID -> {
                long id = number(variable, value);
                changes.add(() -> session.history().generated(id));
            }
            case ISOLATION -> {
                Isolation level = Isolation.ofVariable(
                        reset ? session.generation().profile().isolation() : value);
                if (level == null) {
                    throw wrongValue(variable, value);
                }
                add(wholeSession, new Characteristics(level, null));
            }
            case READ_ONLY -> add(wholeSession, new Characteristics(null, !reset && flag(variable, value)));
            default -> throw unsupported(variable, value);
        }
    }

    /** Checks a SET TRANSACTION and notes it. */
    void add(boolean wholeSession, Characteristics characteristics) {
        if (characteristics.isolation() == Isolation.SERIALIZABLE) {
            // At this level, every read of a transaction locks its rows.
            Names.requireLocker(session.context(), "SERIALIZABLE");
        }
        if (wholeSession) {
            changes.add(() -> setDefaults(characteristics));
        } else if (session.transactions().isActive()) {
            throw ErrorCode.TRANSACTION_IN_PROGRESS.exception();
        } else {
            changes.add(() -> session.transactions().setNext(characteristics));
        }
    }

    CompletableFuture<Void> apply() {
        changes.forEach(Runnable::run);
        return autocommit == null
                ? CompletableFuture.completedFuture(null)
                : session.transactions().setAutocommit(autocommit);
    }

    private void setDefaults(Characteristics characteristics) {
        Flavor flavor = session.generation().flavor();
        Map<String, String> variables = new HashMap<>();
        Isolation isolation = characteristics.isolation();
        if (isolation != null) {
            variables.put(flavor.isolationVariable(), Settings.literal(isolation.variableValue()));
        }
        if (characteristics.readOnly() != null) {
            variables.put(flavor.readOnlyVariable(), characteristics.isReadOnly() ? "1" : Settings.DEFAULT);
        }
        session.setSettings(session.settings().with(variables));
        session.transactions().setDefaults(characteristics);
    }

    private static boolean flag(SystemVariable variable, String value) {
        return switch (value.toUpperCase(Locale.ROOT)) {
            case "1", "ON", "TRUE" -> true;
            case "0", "OFF", "FALSE" -> false;
            default -> throw wrongValue(variable, value);
        };
    }

    private static String collation(SystemVariable variable, String value, boolean ofCharset) {
        String name = value.toLowerCase(Locale.ROOT);
        CharacterSet charset = CharacterSet.named(name);
        if (charset == null) {
            throw unsupported(variable, value);
        }
        return ofCharset ? Objects.requireNonNull(HandshakeCollations.name(charset.defaultCollationId())) : name;
    }

    private static long seconds(SystemVariable variable, String value) {
        return Math.max(1, Math.min(MAX_TIMEOUT_SECONDS, number(variable, value)));
    }

    private static long number(SystemVariable variable, String value) {
        try {
            return Long.parseLong(value);
        } catch (NumberFormatException e) {
            throw wrongValue(variable, value);
        }
    }

    private static SqlException wrongValue(SystemVariable variable, String value) {
        return ErrorCode.WRONG_VALUE_FOR_VARIABLE.exception(variable.name(), value);
    }

    private static SqlException unsupported(SystemVariable variable, String value) {
        return ErrorCode.UNSUPPORTED.exception("setting '" + variable.name() + "' to '" + value + "'");
    }
}
