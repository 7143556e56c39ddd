package io.shardline.routing.schema;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of foreign keys and checks, which must be unique in a schema. Where a shard holds several physical tables
 * of one logical table, the first has the name as it was given, and the others mark it with their number. A table that
 * was rebuilt beside its predecessor marks it with its generation too.
 */
public final class ConstraintNames {
    private static final String MARK = "$shard";
    private static final Pattern MARKED = Pattern.compile(Pattern.quote(MARK) + "\\d+(?:g\\d+)?");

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

    /** A constraint's name as the client knows it. */
    public static String logical(String name, Shard shard) {
        Matcher generated = GENERATED.matcher(name);
        return generated.matches() ? shard.logicalName(generated.group(1)) + generated.group(2) : withoutCopyMark(name);
    }

    /** The name that a new constraint gets on one physical table. */
    public static String physical(String name, LogicalDatabase database, LogicalTable table, PhysicalTable target) {
        String present = existing(name, false, database, target);
        return !present.equals(name) || target.equals(table.standIn(target.shard()))
                ? present
                : name + MARK + target.number();
    }

    /** The name that a constraint or an index has on one physical table. */
    public static String existing(String name, boolean index, LogicalDatabase database, PhysicalTable target) {
        String marked = database.markedNames(target).get(new Marked(name.toLowerCase(Locale.ROOT), index));
        return marked != null ? marked : index ? name : following(name, target.logicalName(), target.name());
    }

    /** What becomes of a constraint's name when its table is renamed. */
    public static String following(String name, String oldTable, String newTable) {
        Matcher generated = GENERATED.matcher(name);
        return generated.matches() && generated.group(1).equals(oldTable) ? newTable + generated.group(2) : name;
    }

    /** The name for a constraint of a rebuilt table, where its own is taken. */
    public static String marked(String name, int index, long generation) {
        return name + MARK + index + "g" + generation;
    }

    /** A name, or a message that holds names, as the client wrote them. An index may be named after a foreign key. */
    public static String withoutCopyMark(String text) {
        return text.contains(MARK) ? MARKED.matcher(text).replaceAll("") : text;
    }
}
