package io.shardline.routing.show;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.Wire;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.merge.MergedRows;
import io.shardline.routing.merge.RowSource;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.OwnColumns;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rewrites the fields of one shard's SHOW result. Fields are strings of their raw bytes, one character for each. */
final class LogicalNames implements Merge {
    private static final int KEY_NAME = 2;
    private static final int COLUMN_NAME = 4;
    private static final int CARDINALITY = 6;

    /** Line breaks inside comments and defaults are escaped, so a line of a definition starts with its own syntax. */
    private static final Pattern TABLE_NAME = Pattern.compile(
            "(?m)^(CREATE TABLE |  CONSTRAINT .*? REFERENCES )(?:`((?:[^`]|``)++)`|\"((?:[^\"]|\"\")++)\"|(\\S+))");

    private static final Pattern CONSTRAINT_NAME =
            Pattern.compile("(?m)^  (?:CONSTRAINT|KEY) (?:`(?:[^`]|``)++`|\"(?:[^\"]|\"\")++\"|\\S+)");
    private static final Pattern COUNTER = Pattern.compile("(?m)^(\\)(?: ENGINE=\\w+)?) AUTO_INCREMENT=\\d+");

    /** A line with one of the {@link OwnColumns}, which is never the first; or the comment, which is the build's mark. */
    private static final Pattern OF_BUILD = Pattern.compile(
            "(?d),\n  (?:(?:PRIMARY )?KEY .*?[(,])?[`\"]?" + OwnColumns.PREFIX + ".*?(?=,?\n)| COMMENT='[^']*'\\z");

    private static final Pattern DEFINER = Pattern.compile(
            "^CREATE DEFINER=.*? (?=PROCEDURE |FUNCTION |AGGREGATE |TRIGGER )", Pattern.CASE_INSENSITIVE);

    private interface Edit {
        @Nullable
        String apply(int column, String field);
    }

    private final Edit edit;
    private final Predicate<List<@Nullable String>> hidden;

    private LogicalNames(Edit edit) {
        this(edit, row -> false);
    }

    private LogicalNames(Edit edit, Predicate<List<@Nullable String>> hidden) {
        this.edit = edit;
        this.hidden = hidden;
    }

    static LogicalNames ofDatabase(Shard shard, PlanContext context) {
        String physical = raw(shard.schema(), context);
        String logical = raw(shard.database(), context);
        Pattern name = Pattern.compile("(?<=[ `\"])" + Pattern.quote(physical) + "(?=[ `\"]|$)");
        return new LogicalNames((column, field) ->
                column == 0 ? logical : name.matcher(field).replaceFirst(Matcher.quoteReplacement(logical)));
    }

    /** For SHOW CREATE of a stored program, whose definer on the server is the proxy's own account. */
    static LogicalNames ofProgram(PlanContext context) {
        String definer =
                "CREATE DEFINER=" + raw(SqlText.quoteName(context.user().name()), context) + "@`%` ";
        return new LogicalNames(
                (column, field) -> DEFINER.matcher(field).replaceFirst(Matcher.quoteReplacement(definer)));
    }

    /** Null unless the table is derived. Its columns have no default or comment that could read as PRI. */
    static @Nullable LogicalNames ofColumns(@Nullable LogicalTable table) {
        if (table == null || !table.isDerived()) {
            return null;
        }
        boolean keyless = OwnColumns.areInPrimaryKey(table);
        return new LogicalNames(
                (column, field) -> keyless && column > 0 && field.equals("PRI") ? "" : field,
                row -> OwnColumns.isOwn(row.get(0)));
    }

    /** One shard's cardinality says little of the logical table's. */
    static LogicalNames ofIndexes(LogicalTable table, PlanContext context) {
        String logical = raw(table.name(), context);
        return new LogicalNames(
                (column, field) -> switch (column) {
                    case 0 -> logical;
                    case KEY_NAME -> ConstraintNames.withoutCopyMark(field);
                    case CARDINALITY -> table.isSharded() ? null : field;
                    default -> field;
                },
                row -> table.isDerived() && OwnColumns.hide(table, row.get(COLUMN_NAME), row.get(KEY_NAME)));
    }

    static LogicalNames ofDefinition(LogicalDatabase database, LogicalTable table, PlanContext context) {
        // The definition is that of the first physical table, whose parents are the first of theirs on its shard.
        Shard shard = table.physicalTables().get(0).shard();
        Map<String, String> logicalNames = new HashMap<>();
        for (LogicalTable each : database.visibleTables()) {
            PhysicalTable first = each.standIn(shard);
            if (first != null && !first.name().equals(each.name())) {
                logicalNames.put(raw(first.name(), context), raw(each.name(), context));
            }
        }
        String logical = raw(table.name(), context);
        logicalNames.put(raw(table.physicalTables().get(0).name(), context), logical);
        // A server names an unnamed constraint after its table.
        Pattern constraint = Pattern.compile("(?m)^(  CONSTRAINT [`\"]?)"
                + Pattern.quote(raw(table.physicalTables().get(0).name(), context)) + "(?=_(?:ibfk|chk)_)");
        return new LogicalNames((column, field) -> {
            if (column == 0) {
                return logical;
            }
            String definition = table.isUnsharded() && !table.isDerived()
                    ? field
                    : COUNTER.matcher(field).replaceFirst("$1");
            if (table.isDerived()) {
                definition = OF_BUILD.matcher(definition).replaceAll("");
            }
            definition = CONSTRAINT_NAME
                    .matcher(definition)
                    .replaceAll(found -> Matcher.quoteReplacement(ConstraintNames.withoutCopyMark(found.group())));
            return renamed(
                    constraint.matcher(definition).replaceAll("$1" + Matcher.quoteReplacement(logical)), logicalNames);
        });
    }

    private static String renamed(String definition, Map<String, String> names) {
        return TABLE_NAME.matcher(definition).replaceAll(found -> {
            int name = found.group(2) != null ? 2 : found.group(3) != null ? 3 : 4;
            return Matcher.quoteReplacement(definition.substring(found.start(), found.start(name))
                    + names.getOrDefault(found.group(name), found.group(name))
                    + definition.substring(found.end(name), found.end()));
        });
    }

    private static String raw(String name, PlanContext context) {
        CharacterSet results = Objects.requireNonNullElse(context.results(), CharacterSet.UTF8MB3);
        return new String(name.getBytes(results.java()), ISO_8859_1);
    }

    @Override
    public boolean needsEveryInput() {
        return false;
    }

    @Override
    public MergedRows open(List<ColumnDefinition> shardColumns, List<RowSource> inputs) {
        RowSource input = inputs.get(0);
        return new MergedRows() {
            @Override
            public List<ColumnDefinition> columns() {
                return shardColumns;
            }

            @Override
            public byte @Nullable [] poll() {
                for (byte[] row = input.poll(); row != null; row = input.poll()) {
                    List<@Nullable String> fields = edited(row);
                    if (!hidden.test(fields)) {
                        return encoded(fields);
                    }
                }
                return null;
            }

            @Override
            public boolean ended() {
                return input.ended();
            }
        };
    }

    private List<@Nullable String> edited(byte[] row) {
        ByteBuf in = Unpooled.wrappedBuffer(row);
        List<@Nullable String> fields = new ArrayList<>();
        for (int column = 0; in.isReadable(); column++) {
            String field = null;
            if (in.getUnsignedByte(in.readerIndex()) == Wire.NULL_VALUE) {
                in.skipBytes(1);
            } else {
                field = edit.apply(column, new String(Wire.readString(in), ISO_8859_1));
            }
            fields.add(field);
        }
        return fields;
    }

    private static byte[] encoded(List<@Nullable String> fields) {
        ByteBuf out = Unpooled.buffer();
        for (String field : fields) {
            if (field == null) {
                out.writeByte(Wire.NULL_VALUE);
            } else {
                Wire.writeString(out, field.getBytes(ISO_8859_1));
            }
        }
        byte[] edited = ByteBufUtil.getBytes(out);
        out.release();
        return edited;
    }

    @Override
    public List<String> explain() {
        return List.of("show logical names");
    }
}
