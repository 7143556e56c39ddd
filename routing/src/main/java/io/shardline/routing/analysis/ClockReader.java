package io.shardline.routing.analysis;

import io.shardline.routing.analysis.ClockValue.Moment;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.placement.Literal;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a {@link ClockValue}. Each method gives null for tokens that are, as a whole, anything else. */
final class ClockReader {
    /** Far more than anyone writes. */
    private static final int MOST_TOKENS = 64;

    private record Unit(int factor, ChronoUnit unit) {}

    private static final Map<String, Unit> UNITS = Map.of(
            "SECOND", new Unit(1, ChronoUnit.SECONDS),
            "MINUTE", new Unit(1, ChronoUnit.MINUTES),
            "HOUR", new Unit(1, ChronoUnit.HOURS),
            "DAY", new Unit(1, ChronoUnit.DAYS),
            "WEEK", new Unit(7, ChronoUnit.DAYS),
            "MONTH", new Unit(1, ChronoUnit.MONTHS),
            "QUARTER", new Unit(3, ChronoUnit.MONTHS),
            "YEAR", new Unit(12, ChronoUnit.MONTHS));

    private final Tokens tokens;

    private ClockReader(Tokens tokens) {
        this.tokens = tokens;
    }

    static @Nullable ClockValue read(Tokens tokens, Span span) {
        return span.length() > MOST_TOKENS ? null : new ClockReader(tokens).value(span);
    }

    private @Nullable ClockValue value(Span span) {
        List<Span> arguments = arguments(span);
        if (!tokens.is(span.from(), "DATE_FORMAT") || arguments.size() != 2) {
            return moment(span);
        }
        Moment moment = moment(arguments.get(0));
        return moment == null || !isConstant(arguments.get(1))
                ? null
                : new ClockValue.Formatted(moment, arguments.get(1));
    }

    private @Nullable Moment moment(Span span) {
        int interval = -1;
        for (int at = span.from(); at < span.to(); at = tokens.is(at, "(") ? tokens.closing(at) + 1 : at + 1) {
            interval = tokens.is(at, "INTERVAL") ? at : interval;
        }
        if (interval >= 0) {
            int sign = tokens.is(interval - 1, "+") ? 1 : tokens.is(interval - 1, "-") ? -1 : 0;
            return sign == 0 || interval <= span.from() + 1
                    ? null
                    : shifted(new Span(span.from(), interval - 1), sign, new Span(interval, span.to()));
        }
        if (tokens.is(span.from(), "(")) {
            return tokens.closing(span.from()) == span.to() - 1 ? moment(Syntax.inside(tokens, span.from())) : null;
        }
        return isCall(span) || span.length() == 1 ? function(span) : null;
    }

    private @Nullable Moment function(Span span) {
        String name = tokens.word(span.from());
        // Without parentheses, these two are columns.
        if (!isCall(span) && (name.equals("NOW") || name.equals("CURDATE"))) {
            return null;
        }
        List<Span> arguments = arguments(span);
        return switch (name) {
            case "NOW", "CURRENT_TIMESTAMP", "UTC_TIMESTAMP" -> new ClockValue.Now(name.startsWith("UTC"));
            case "CURDATE", "CURRENT_DATE", "UTC_DATE" ->
                new ClockValue.DateOf(new ClockValue.Now(name.startsWith("UTC")));
            case "DATE" -> {
                Moment moment = arguments.size() == 1 ? moment(arguments.get(0)) : null;
                yield moment == null ? null : new ClockValue.DateOf(moment);
            }
            case "DATE_ADD", "ADDDATE", "DATE_SUB", "SUBDATE" ->
                arguments.size() == 2
                        ? shifted(arguments.get(0), name.contains("ADD") ? 1 : -1, arguments.get(1))
                        : null;
            default -> null;
        };
    }

    /** @param by an INTERVAL, or a number of days */
    private @Nullable Moment shifted(Span base, int sign, Span by) {
        boolean interval = tokens.is(by.from(), "INTERVAL") && by.length() > 2;
        Unit unit = UNITS.get(interval ? tokens.word(by.to() - 1) : "DAY");
        Span amount = interval ? new Span(by.from() + 1, by.to() - 1) : by;
        Moment moment = moment(base);
        return moment == null || unit == null || !isConstant(amount)
                ? null
                : new ClockValue.Shifted(moment, amount, sign * unit.factor(), unit.unit());
    }

    private boolean isConstant(Span span) {
        return Literal.end(tokens, span.from()) == span.to()
                || SessionReference.isValue(tokens, span.from(), span.to());
    }

    private boolean isCall(Span span) {
        return span.length() > 2 && tokens.is(span.from() + 1, "(") && tokens.closing(span.from() + 1) == span.to() - 1;
    }

    private List<Span> arguments(Span span) {
        return isCall(span) ? Syntax.split(tokens, Syntax.inside(tokens, span.from() + 1)) : List.of();
    }
}
