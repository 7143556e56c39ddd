package io.shardline.routing.view;

import com.google.common.base.CharMatcher;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.View;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** A view's query, which is kept as the server prints it under any sql_mode, written for a session. */
public final class ViewText {
    /** The printed text has no versioned comments, so the version does not matter. */
    private static final Dialect PRINTED = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 0));

    /** A string after one of these is part of the syntax, and takes no introducer. */
    private static final Set<String> BEFORE_BARE_STRING = Functions.words("DATE TIME TIMESTAMP PATH DEFAULT N");

    private ViewText() {}

    static Tokens lex(byte[] printed) {
        return Lexer.lex(printed, 0, PRINTED);
    }

    private static Tokens lex(String printed) {
        return Lexer.lex(printed, PRINTED);
    }

    /** The query, with literals that keep their values and their character set in this session. */
    static Tokens forSession(View view, PlanContext context) {
        return forSession(view, context.dialect(), context.connectionCollation());
    }

    static Tokens forSession(View view, Dialect dialect, String connectionCollation) {
        Tokens printed = lex(view.query());
        String collation = view.options().collation();
        String charset = collation.replaceFirst("_.*", "");
        boolean sameCollation = connectionCollation.equals(collation);
        Rewrite sql = new Rewrite(printed);
        for (int i = 0; i < printed.count(); i++) {
            if (printed.kind(i) != TokenKind.STRING) {
                continue;
            }
            String value = printed.name(i);
            boolean introduced = printed.word(i - 1).startsWith("_");
            boolean survives = dialect.charset().java().newEncoder().canEncode(value);
            boolean ascii = CharMatcher.ascii().matchesAllOf(value);
            if (introduced && !ascii) {
                sql.replace(i, i + 1, hex(value, printed.name(i - 1).substring(1)));
            } else if (introduced
                    || BEFORE_BARE_STRING.contains(printed.word(i - 1))
                    || printed.is(i + 1, "COLUMNS")
                    || (sameCollation && survives)) {
                sql.replace(i, i + 1, SqlText.quoteString(value, dialect));
            } else if (printed.is(i - 1, "SEPARATOR")) {
                sql.replace(i, i + 1, survives ? SqlText.quoteString(value, dialect) : hex(value, charset));
            } else {
                sql.replace(
                        i,
                        i + 1,
                        "_" + charset + " "
                                + (ascii && !charset.matches("ucs2|utf16.*|utf32")
                                        ? SqlText.quoteString(value, dialect)
                                        : hex(value, charset)));
            }
        }
        return Lexer.lex(sql.text(0, printed.count()), dialect);
    }

    static String hex(String value, String charset) {
        Charset encoding = Objects.requireNonNullElse(CharacterSet.named(charset), CharacterSet.UTF8MB4)
                .java();
        return hex(value.getBytes(encoding));
    }

    static String hex(byte[] value) {
        return "x'" + HexFormat.of().formatHex(value) + "'";
    }

    /** The text of SHOW CREATE VIEW. A server leaves out the current database if the view names no other. */
    public static String createStatement(View view, String database, PlanContext context) {
        Tokens query = lex(view.query());
        boolean current = database.equals(context.database());
        Rewrite sql = new Rewrite(query);
        List<TableName> tables = TableNames.of(query);
        if (current && tables.stream().allMatch(table -> database.equals(table.database()))) {
            tables.forEach(table -> sql.replace(table.from(), table.to(), SqlText.quoteName(table.name())));
            sql.dropQualifiers((qualifier, table) -> qualifier.equals(database));
            for (int i = 0; i < query.count(); i++) {
                if (query.is(i + 1, ".")
                        && query.is(i + 3, "(")
                        && query.name(i).equals(database)) {
                    sql.replace(i, i + 3, query.source(i + 2, i + 3));
                }
            }
        }
        View.Options options = view.options();
        return "CREATE ALGORITHM=" + options.algorithm() + " DEFINER="
                + SqlText.quoteName(context.user().name()) + "@`%` SQL SECURITY "
                + options.security() + " VIEW " + (current ? "" : SqlText.quoteName(database) + ".")
                + SqlText.quoteName(view.name())
                + " AS " + sql.text(0, query.count())
                + (options.check() == null ? "" : " WITH " + options.check() + " CHECK OPTION");
    }
}
