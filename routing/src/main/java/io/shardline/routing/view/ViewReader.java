package io.shardline.routing.view;

import com.google.common.base.CharMatcher;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the servers' views, whoever made them, into views of logical tables. */
public final class ViewReader {
    /** What a server allows of views within views. */
    private static final int MAX_DEPTH = 61;

    /** A view that names another twice, which does the same, and so on, doubles with each level. */
    private static final long MAX_EXPANDED_LENGTH = 1 << 20;

    private record Read(View view, long expandedLength, boolean readsOtherSchemas) {}

    private final Topology topology;
    private final Map<View.Table, ViewSource> sources;
    private final Map<View.Table, Read> done = new HashMap<>();
    private final Set<View.Table> reading = new HashSet<>();

    private ViewReader(Topology topology, Map<View.Table, ViewSource> sources) {
        this.topology = topology;
        this.sources = sources;
    }

    /** By database, then by name. */
    public static Map<String, Map<String, View>> readAll(Topology topology, Map<View.Table, ViewSource> sources) {
        ViewReader reader = new ViewReader(topology, sources);
        Map<String, Map<String, View>> views = new HashMap<>();
        sources.keySet()
                .forEach(name -> views.computeIfAbsent(name.database(), database -> new HashMap<>())
                        .put(name.name(), reader.read(name).view()));
        return views;
    }

    private Read read(View.Table name) {
        Read read = done.get(name);
        if (read == null) {
            reading.add(name);
            ViewSource source = Objects.requireNonNull(sources.get(name));
            try {
                read = new Reading(name, source).finish();
            } catch (SqlException unreadable) {
                View.Options options =
                        new View.Options("UNDEFINED", "DEFINER", null, source.charset(), source.collation());
                read = new Read(
                        new View(name.name(), "", options, List.of(), List.of(), true, "its definition cannot be read"),
                        0,
                        false);
            }
            reading.remove(name);
            done.put(name, read);
        }
        return read;
    }

    /** The reading of one view. */
    private final class Reading {
        private final LogicalDatabase database;
        private final String name;
        private final ViewSource source;
        private final Tokens tokens;
        private final Rewrite logical;
        private final Set<View.Table> tables = new LinkedHashSet<>();
        private final Map<List<String>, String> renamed = new HashMap<>();
        private boolean expanded;
        private boolean readsOtherSchemas;
        private long length;
        private @Nullable String problem;

        Reading(View.Table view, ViewSource source) {
            this.database = Objects.requireNonNull(topology.database(view.database()));
            this.name = view.name();
            this.source = source;
            this.tokens = ViewText.lex(source.statement().getBytes(StandardCharsets.ISO_8859_1));
            this.logical = new Rewrite(tokens);
            this.length = source.statement().length();
        }

        Read finish() {
            Cursor cursor = new Cursor(tokens);
            cursor.expect("CREATE", "ALGORITHM", "=");
            String algorithm = cursor.name();
            cursor.seek("SECURITY");
            cursor.skip();
            String security = cursor.name();
            cursor.expect("VIEW");
            cursor.tableName();
            List<String> declared = cursor.sees("(")
                    ? cursor.group().split().stream().map(Cursor::name).toList()
                    : List.of();
            int from = cursor.position() + 1;
            boolean checked = tokens.is(tokens.count() - 1, "OPTION") && tokens.is(tokens.count() - 4, "WITH");
            int to = tokens.count() - (checked ? 4 : 0);

            TableNames.of(tokens).forEach(this::table);
            if (!declared.isEmpty()) {
                nameColumns(declared, new Span(from, to));
            }
            for (int i = from; i < to; i++) {
                otherName(i);
            }
            if (expanded && readsOtherSchemas) {
                problem = "it reads sharded or broadcast tables together with tables outside the rules";
            } else if (expanded && length > MAX_EXPANDED_LENGTH) {
                problem =
                        "with the views that it reads, its text is longer than " + MAX_EXPANDED_LENGTH + " characters";
            }
            TableSchema schema = database.tableToDrop(name).schema();
            List<String> columns = schema == null
                    ? List.of()
                    : schema.columns().stream().map(ColumnSchema::name).toList();
            // The text is kept, and shown, in UTF-8.
            String charset = source.charset().startsWith("utf8") ? source.charset() : "utf8mb4";
            View.Options options = new View.Options(
                    algorithm, security, checked ? tokens.word(to + 1) : null, charset, source.collation());
            return new Read(
                    new View(
                            name,
                            logical.text(from, to),
                            options,
                            columns,
                            List.copyOf(tables),
                            expanded || problem != null,
                            problem),
                    Math.min(length, 2 * MAX_EXPANDED_LENGTH),
                    readsOtherSchemas);
        }

        /** MySQL prints a view's column list, where MariaDB has put those names in the query. Only aliases are unqualified. */
        private void nameColumns(List<String> declared, Span query) {
            int select = query.from();
            while (!tokens.is(select, "SELECT") && select < query.to()) {
                boolean commonTable = tokens.is(select, "(")
                        && !tokens.is(select - 1, ")")
                        && !tokens.is(select - 1, "(")
                        && select > query.from();
                select = commonTable ? tokens.closing(select) + 1 : select + 1;
            }
            Map<String, String> names = new HashMap<>();
            int at = select;
            for (String column : declared) {
                at = Syntax.find(tokens, new Span(at, query.to()), i -> tokens.is(i, "AS")) + 1;
                names.put(tokens.name(at), column);
                logical.replace(at, at + 1, SqlText.quoteName(column));
            }
            int sorting = Syntax.find(
                    tokens,
                    new Span(at, query.to()),
                    i -> tokens.is(i, "GROUP") || tokens.is(i, "HAVING") || tokens.is(i, "ORDER"));
            for (int i = sorting; i < query.to(); i++) {
                if (TableNames.opensQuery(tokens, i)) {
                    i = tokens.closing(i);
                } else if (tokens.is(i, "SELECT")) {
                    // A later branch of a union has aliases of its own.
                    i = Syntax.find(tokens, new Span(i, query.to()), next -> tokens.is(next, "ORDER"));
                } else if (tokens.kind(i) == TokenKind.QUOTED_NAME
                        && names.containsKey(tokens.name(i))
                        && !tokens.is(i - 1, ".")
                        && !tokens.is(i + 1, ".")
                        && !tokens.is(i + 1, "(")) {
                    logical.replace(i, i + 1, SqlText.quoteName(Objects.requireNonNull(names.get(tokens.name(i)))));
                }
            }
        }

        private void table(TableName physical) {
            String schema = Objects.requireNonNullElse(
                    physical.database(), database.defaultShard().schema());
            LogicalTable table = StandIns.logical(topology, database.defaultShard(), schema, physical.name());
            if (table == null) {
                readsOtherSchemas |= shardOf(schema) == null;
                if (shardOf(schema) != null) {
                    problem = "it was made on a server, and reads a table of one shard; create it through the proxy";
                }
                return;
            }
            String qualified = SqlText.quoteName(table.database()) + "." + SqlText.quoteName(table.name());
            int alias = physical.aliasAt(tokens);
            boolean ownAlias = alias == physical.to() && tokens.name(alias).equals(table.name());
            logical.replace(physical.from(), physical.to() + (ownAlias ? 1 : 0), qualified);
            renamed.put(List.of(schema, physical.name()), qualified);
            if (alias > 0) {
                // MariaDB may put the schema before an alias.
                renamed.putIfAbsent(List.of(schema, tokens.name(alias)), SqlText.quoteName(tokens.name(alias)));
            }
            View.Table read = new View.Table(table.database(), table.name());
            // The server would read another database for users who may not.
            expanded |= !table.database().equals(database.name());
            if (!sources.containsKey(read)) {
                tables.add(read);
                expanded |= !table.isUnsharded()
                        || !table.physicalTables().get(0).name().equals(physical.name());
            } else if (reading.contains(read) || reading.size() > MAX_DEPTH) {
                problem = "it reads itself, or too many levels of views";
            } else {
                Read inner = read(read);
                tables.addAll(inner.view().tables());
                expanded |= inner.view().expanded();
                readsOtherSchemas |= inner.view().expanded() && inner.readsOtherSchemas();
                length += inner.expandedLength();
                problem = problem != null ? problem : inner.view().problem();
            }
        }

        private void otherName(int i) {
            expanded |= SessionReference.at(tokens, i) != null;
            if (tokens.kind(i) == TokenKind.STRING
                    && tokens.word(i - 1).startsWith("_")
                    && !tokens.word(i - 1).startsWith("_UTF8")
                    && !CharMatcher.ascii().matchesAllOf(tokens.name(i))) {
                // The server has converted its bytes as if they were text of the client that made the view.
                logical.replace(
                        i,
                        i + 1,
                        source.charset().startsWith("utf8")
                                ? ViewText.hex(tokens.stringValue(i))
                                : ViewText.hex(tokens.name(i), source.charset()));
            }
            if (tokens.kind(i) != TokenKind.QUOTED_NAME || tokens.is(i - 1, ".")) {
                return;
            }
            boolean qualifies = tokens.is(i + 1, ".");
            if (qualifies && tokens.is(i + 3, ".")) {
                String table = renamed.get(List.of(tokens.name(i), tokens.name(i + 2)));
                if (table != null) {
                    logical.replace(i, i + 3, table);
                }
            } else if (qualifies && tokens.is(i + 3, "(")) {
                Shard shard = shardOf(tokens.name(i));
                readsOtherSchemas |= shard == null;
                if (shard != null) {
                    logical.replace(i, i + 1, SqlText.quoteName(shard.database()));
                    expanded = true;
                }
            } else if (tokens.is(i + 1, "(") && !startsCommonTable(i) && !Rewrite.endsOperand(tokens, i - 1)) {
                // A stored function, whose body is checked when a statement calls it.
                logical.replace(i, i + 1, SqlText.quoteName(database.name()) + "." + tokens.source(i, i + 1));
                expanded = true;
            }
        }

        private boolean startsCommonTable(int name) {
            int after = tokens.closing(name + 1) + 1;
            return tokens.is(after, "AS") && tokens.is(after + 1, "(");
        }

        private @Nullable Shard shardOf(String schema) {
            return StandIns.shard(topology, database.defaultShard().server(), schema);
        }
    }
}
