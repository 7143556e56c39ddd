package io.shardline.routing.schema;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of foreign keys and checks, which must be unique in a schema. Where a shard holds several physical tables
 * of one logical table, the first has the name as it was given, and the others mark it with their number.
 */
public final class ConstraintNames {
    private static final String MARK = "$shard";
    private static final Pattern MARKED = Pattern.compile(Pattern.quote(MARK) + "\\d+");

    /** A server names an unnamed constraint after its table. */
    private static final Pattern GENERATED = Pattern.compile("(.+)(_(?:ibfk|chk)_\\d+)");

    /** The name, in lower case, of a constraint or an index that bears the mark on some physical table. */
    public record Marked(String name, boolean index) {
        public static Optional<Marked> of(String physicalName, boolean index) {
            return physicalName.contains(MARK)
                    ? Optional.of(new Marked(withoutCopyMark(physicalName).toLowerCase(Locale.ROOT), index))
                    : Optional.empty();
        }
    }

    private ConstraintNames() {}

    static boolean isGenerated(String name) {
        return GENERATED.matcher(name).matches();
    }

    /** A constraint's name as the client knows it. */
    public static String logical(String name, Shard shard) {
        Matcher generated = GENERATED.matcher(name);
        return generated.matches() ? shard.logicalName(generated.group(1)) + generated.group(2) : withoutCopyMark(name);
    }

    /** The name that a constraint has on one physical table. */
    public static String physical(String name, LogicalTable table, PhysicalTable target) {
        Matcher generated = GENERATED.matcher(name);
        if (generated.matches() && generated.group(1).equals(table.name())) {
            return target.name() + generated.group(2);
        }
        return target.equals(table.standIn(target.shard()))
                ? name
                : name + MARK + target.name().substring(table.name().length() + 1);
    }

    /** A name, or a message that holds names, as the client wrote them. An index may be named after a foreign key. */
    public static String withoutCopyMark(String text) {
        return text.contains(MARK) ? MARKED.matcher(text).replaceAll("") : text;
    }
}
