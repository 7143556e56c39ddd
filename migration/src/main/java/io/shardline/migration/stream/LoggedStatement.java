package io.shardline.migration.stream;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.GenerationNames;
import io.shardline.routing.schema.GlobalIndex;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A statement in the log. Under row logging those are transaction control and DDL. */
record LoggedStatement(String schema, byte[] text) {
    private static final int LOAD_FIELDS = 13;
    private static final int START_LENGTH = 400;
    private static final Set<String> WRITES =
            Set.of("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH", "SELECT", "DO", "CALL");
    private static final Set<String> MODIFIERS =
            Set.of("OR", "REPLACE", "ONLINE", "IGNORE", "UNIQUE", "FULLTEXT", "SPATIAL");
    private static final Set<String> OBJECTS = Set.of("TABLE", "TABLES", "INDEX", "DATABASE", "SCHEMA");
    private static final Set<String> BEFORE_TABLE = Set.of("TABLE", "TABLES", "EXISTS", "TRUNCATE", "ON");

    private static final Pattern HARMLESS_CLAUSE =
            Pattern.compile("ADD (CONSTRAINT|FOREIGN)|DROP FOREIGN|RENAME INDEX|(AUTO_INCREMENT|ALGORITHM|LOCK) .*");

    /** The newest version, so that no executable comment hides anything. */
    private static final Dialect DIALECT = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 999999));

    static LoggedStatement of(Event event) {
        ByteBuffer in = event.body();
        Event.skip(in, 8);
        int schemaLength = in.get() & 0xFF;
        Event.skip(in, 2);
        Event.skip(in, Event.littleEndian(in, 2) + (event.type() == Event.LOAD_QUERY ? LOAD_FIELDS : 0));
        String schema = new String(Event.bytes(in, schemaLength), StandardCharsets.UTF_8);
        in.get();
        ByteBuffer text = event.type() == Event.COMPRESSED_QUERY ? Event.inflate(in) : in;
        return new LoggedStatement(schema, Event.bytes(text, text.remaining()));
    }

    /** In lower case; enough for all that the server writes by itself. */
    String start() {
        return new String(text, 0, Math.min(text.length, START_LENGTH), StandardCharsets.ISO_8859_1)
                .toLowerCase(Locale.ROOT);
    }

    /** Throws if it may have changed a watched table. Messages quote none of it, since it can hold rows and passwords. */
    void requireHarmless(WatchedTables tables) {
        Tokens tokens;
        try {
            tokens = Lexer.lex(text, 0, DIALECT);
        } catch (SqlException otherMode) {
            if (tables.includesSchema(schema)
                    || Pattern.compile("[^\\w$]+")
                            .splitAsStream(new String(text, StandardCharsets.UTF_8))
                            .anyMatch(tables::includesSchema)) {
                throw new UnreadableChangeException("a statement that cannot be read may have changed a moving table");
            }
            return;
        }
        int first = verbIndex(tokens);
        String verb = tokens.word(first);
        if (WRITES.contains(verb)) {
            requireElsewhere(tokens, verb, tables);
        } else if (verb.equals("RENAME")) {
            requireExpectedRenames(tokens, tables);
        } else if (changesTables(tokens, first)) {
            requireOtherTables(tokens, verb, tables);
        }
    }

    /** Skips MariaDB's SET STATEMENT ... FOR. */
    private static int verbIndex(Tokens tokens) {
        return tokens.is(1, "STATEMENT")
                ? IntStream.range(0, tokens.count())
                                .filter(at -> tokens.is(at, "FOR"))
                                .findFirst()
                                .orElse(-1)
                        + 1
                : 0;
    }

    private static boolean changesTables(Tokens tokens, int first) {
        int object = first + 1;
        while (MODIFIERS.contains(tokens.word(object))) {
            object++;
        }
        boolean holdsRows = OBJECTS.contains(tokens.word(object));
        return switch (tokens.word(first)) {
            case "TRUNCATE", "REPAIR" -> true;
            case "DROP" -> holdsRows;
            case "ALTER" -> tokens.is(object, "TABLE") && !keepsRows(tokens, first);
            case "CREATE" -> tokens.is(object, "INDEX") || (holdsRows && tokens.is(first + 2, "REPLACE"));
            default -> false;
        };
    }

    /** Through a view, a trigger or a function, a write can reach tables that it does not name. */
    private void requireElsewhere(Tokens tokens, String verb, WatchedTables tables) {
        if (tables.includesSchema(schema)
                || IntStream.range(0, tokens.count())
                        .anyMatch(at -> tokens.is(at + 1, ".") && tables.includesSchema(tokens.name(at)))) {
            throw new UnreadableChangeException(verb + " in the schema of a moving table was logged as a statement, not"
                    + " as rows; every session must have binlog_format ROW, including those opened before it was set");
        }
    }

    private void requireExpectedRenames(Tokens tokens, WatchedTables tables) {
        for (int to = 1; to < tokens.count(); to++) {
            if (tokens.is(to, "TO")) {
                int last = to - (tokens.is(to - 1, "NOWAIT") ? 2 : to > 2 && tokens.is(to - 2, "WAIT") ? 3 : 1);
                WatchedTables.Name from = tableAt(tokens, tokens.is(last - 1, ".") ? last - 2 : last, tables);
                if (tables.includes(from) && !isOwn(from) && !isOwn(tableAt(tokens, to + 1, tables))) {
                    throw changed("RENAME", from);
                }
            }
        }
    }

    /** A cutover renames to and from such names, and so does its undoing. */
    private static boolean isOwn(WatchedTables.Name name) {
        return GenerationNames.isMarked(name.table()) || name.table().startsWith(GlobalIndex.PREFIX);
    }

    /** Whether an ALTER TABLE leaves rows and columns alone, as those of a cutover do. A cascade would change rows unlogged. */
    private static boolean keepsRows(Tokens tokens, int first) {
        int clause = first + (tokens.is(first + 3, ".") ? 5 : 3);
        for (int at = clause; at < tokens.count(); at = tokens.is(at, "(") ? tokens.closing(at) + 1 : at + 1) {
            if ((at == clause
                            && !HARMLESS_CLAUSE
                                    .matcher(tokens.word(at) + " " + tokens.word(at + 1))
                                    .matches())
                    || tokens.is(at, "CASCADE")
                    || tokens.is(at, "NULL")) {
                return false;
            }
            clause = tokens.is(at, ",") ? at + 1 : clause;
        }
        return true;
    }

    private void requireOtherTables(Tokens tokens, String verb, WatchedTables tables) {
        boolean ofSchema = false;
        for (int at = 0; at + 1 < tokens.count(); at++) {
            ofSchema |= !verb.equals("ALTER") && at <= 3 && (tokens.is(at, "DATABASE") || tokens.is(at, "SCHEMA"));
            if (ofSchema && tables.includesSchema(tokens.name(at + 1))) {
                throw changed(verb, tokens.name(at + 1));
            }
            if (BEFORE_TABLE.contains(tokens.word(at)) || (verb.equals("DROP") && tokens.is(at, ","))) {
                WatchedTables.Name table = tableAt(tokens, at + 1, tables);
                if (tables.includes(table)) {
                    throw changed(verb, table);
                }
            }
        }
    }

    private WatchedTables.Name tableAt(Tokens tokens, int at, WatchedTables tables) {
        return tokens.is(at + 1, ".")
                ? tables.name(tokens.name(at), tokens.name(at + 2))
                : tables.name(schema, tokens.name(at));
    }

    private static UnreadableChangeException changed(String verb, Object what) {
        return new UnreadableChangeException(verb + " was run on " + what + " while its rows were being moved");
    }
}
