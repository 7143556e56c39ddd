package io.shardline.routing.scan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.model.TableScan;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.stream.IntStream;

/** The common tables that a statement declares, and the names that mean them, from its tokens. */
public final class CommonTables {
    /** Far more than a server takes. What reads a statement by its tokens does so again for each level. */
    private static final int MAX_QUERY_DEPTH = 200;

    /** The tokens of its WITH and its name, and those in which that name means it. */
    private record Declared(int with, int name, Span scope) {}

    private final Tokens tokens;
    private final ListMultimap<String, Declared> declared = ArrayListMultimap.create();

    /** The parentheses that open the common tables' queries. */
    private final BitSet queries = new BitSet();

    /**
     * The queries of each WITH that does not itself start a common table's query, with its token. In there MariaDB loses
     * sight of the common tables further out, and reads real tables of their names.
     */
    private final RangeMap<Integer, Integer> blind = TreeRangeMap.create();

    /** Where an insert's ON DUPLICATE KEY UPDATE starts, which may run apart from its query. */
    private int onDuplicate = Integer.MAX_VALUE;

    public CommonTables(Tokens tokens) {
        this.tokens = tokens;
        Deque<Integer> opens = new ArrayDeque<>();
        int depth = 0;
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.is(i, "(")) {
                opens.push(i);
                depth += TableNames.opensQuery(tokens, i) ? 1 : 0;
                if (depth > MAX_QUERY_DEPTH) {
                    throw ErrorCode.LIMIT_EXCEEDED.exception(
                            "its queries are nested more than " + MAX_QUERY_DEPTH + " deep");
                }
            } else if (tokens.is(i, ")")) {
                depth -= !opens.isEmpty() && TableNames.opensQuery(tokens, opens.pop()) ? 1 : 0;
            } else if (tokens.is(i, "WITH")) {
                declare(i, opens.isEmpty() ? tokens.count() : tokens.closing(opens.element()));
            } else if (tokens.is(i, "DUPLICATE") && tokens.is(i + 1, "KEY")) {
                onDuplicate = i;
            }
        }
    }

    /** Refuses a statement in which the proxy and a server could take a name for different tables. */
    public static void check(Tokens tokens) {
        if (IntStream.range(0, tokens.count()).anyMatch(i -> tokens.is(i, "WITH"))) {
            TableScan.tableNames(tokens).forEach(new CommonTables(tokens)::isReadBy);
        }
    }

    private void declare(int with, int end) {
        boolean mariaDb = tokens.dialect().version().mariaDb();
        boolean recursive = tokens.is(with + 1, "RECURSIVE");
        int at = with + (recursive ? 1 : 0);
        do {
            int name = at + 1;
            int as = tokens.is(name + 1, "(") ? tokens.closing(name + 1) + 1 : name + 1;
            if (!tokens.is(as, "AS") || !tokens.is(as + 1, "(")) {
                return;
            }
            at = Syntax.afterGroup(tokens, as + 1);
            queries.set(as + 1);
            if (mariaDb && with > 0 && !queries.get(with - 1)) {
                blind.put(Range.closedOpen(as, at), with);
            }
            // Under RECURSIVE a table sees itself, and on MariaDB the later ones too.
            int visible = !recursive ? at : mariaDb ? with : name;
            declared.put(key(name), new Declared(with, name, new Span(visible, end)));
            if (tokens.is(at, "CYCLE")) {
                at = Syntax.find(tokens, new Span(at, end), i -> tokens.is(i, "RESTRICT")) + 1;
            }
        } while (tokens.is(at, ","));
    }

    private String key(int name) {
        return Syntax.commonTableKey(tokens, tokens.name(name));
    }

    /** The tokens that give them their names. */
    public IntStream names() {
        return declared.values().stream().mapToInt(Declared::name);
    }

    /** Whether a name in a table's place means a common table. Throws where that is in doubt. */
    public boolean isReadBy(Span name) {
        if (name.length() > 1 || declared.isEmpty()) {
            return false;
        }
        int at = name.from();
        int with = declared.get(key(at)).stream()
                .filter(table -> table.scope().contains(at))
                .mapToInt(Declared::with)
                .max()
                .orElse(-1);
        if (with < 0) {
            return false;
        }
        Integer inner = blind.get(at);
        if (inner != null && inner > with) {
            throw ErrorCode.UNSUPPORTED.exception("reading the common table '" + tokens.name(at)
                    + "' in the WITH of a subquery, where MariaDB does not see it; move that WITH into the outer one");
        }
        if (with < onDuplicate && onDuplicate < at) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "reading the common table '" + tokens.name(at) + "' in ON DUPLICATE KEY UPDATE");
        }
        return true;
    }

    /** Puts a prefix before the name of each, which its readers keep as an alias. False if there is none. */
    public boolean rename(String prefix, Rewrite sql) {
        if (declared.isEmpty()) {
            return false;
        }
        names().forEach(at -> sql.replace(at, at + 1, SqlText.quoteName(prefix + tokens.name(at))));
        for (Span span : TableScan.tableNames(tokens)) {
            if (isReadBy(span)) {
                String name = tokens.name(span.from());
                sql.replaceTable(
                        new TableName(null, name, span.from(), span.to()),
                        SqlText.quoteName(prefix + name)
                                .getBytes(tokens.dialect().charset().java()));
            }
        }
        return true;
    }
}
