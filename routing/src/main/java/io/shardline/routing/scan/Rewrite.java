package io.shardline.routing.scan;

import com.google.common.primitives.Bytes;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.rewrite.SqlBuffer;
import java.nio.charset.StandardCharsets;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A statement's text with some of its tokens replaced. */
public final class Rewrite {

    private static final int MAX_COLUMN_NAME = 64;

    private static final Set<String> AFTER_ITEMS =
            Functions.words("EXCEPT FOR FROM GROUP HAVING INTERSECT INTO LIMIT LOCK ORDER UNION WHERE )");

    /** Words that an operand follows. */
    private static final Set<String> OPERATORS = Functions.words("""
            AND BETWEEN BINARY BY CASE COLLATE DISTINCT DIV ELSE ESCAPE FOR FROM IN INTERVAL IS LIKE MOD NOT ON OR OVER REGEXP RLIKE
            SELECT SET THEN UPDATE WHEN WHERE XOR LEADING TRAILING BOTH""");

    /** Words that end an expression after an operand. */
    private static final Set<String> ENDINGS =
            Functions.words("DAY END HOUR MICROSECOND MINUTE MONTH QUARTER SECOND WEEK YEAR");

    private record Replacement(int to, byte[] sql) {}

    private final Tokens tokens;
    private final NavigableMap<Integer, Replacement> replacements = new TreeMap<>();

    /** By the token that they follow. */
    private final NavigableMap<Integer, String> additions = new TreeMap<>();

    public Rewrite(Tokens tokens) {
        this.tokens = tokens;
    }

    public void replace(int from, int to, byte[] sql) {
        replacements.put(from, new Replacement(to, sql));
    }

    public void replace(int from, int to, String sql) {
        replace(from, to, sql.getBytes(tokens.dialect().charset().java()));
    }

    public void addAfter(int token, String sql) {
        additions.merge(token, sql, String::concat);
    }

    /** Puts a table or a derived table in a name's place, and keeps the name as its alias. */
    public void replaceTable(TableName name, byte[] sql) {
        replace(name.from(), name.to(), sql);
        if (name.aliasAt(tokens) < 0) {
            int last = tokens.is(name.to(), "PARTITION") ? tokens.closing(name.to() + 1) : name.to() - 1;
            addAfter(last, " AS " + SqlText.quoteName(name.name()));
        }
    }

    /** Turns {@code database.table.column} into {@code table.column} for these tables, which have become aliases. */
    public void dropQualifiers(BiPredicate<String, String> databaseAndTable) {
        for (int i = 0; i + 4 < tokens.count(); i++) {
            if (tokens.is(i + 1, ".")
                    && tokens.is(i + 3, ".")
                    && databaseAndTable.test(tokens.name(i), tokens.name(i + 2))) {
                replace(i, i + 3, SqlText.quoteName(tokens.name(i + 2)));
            }
        }
    }

    /**
     * After all replacements: gives each changed select item its own text as an alias, unless it has one.
     *
     * @param columnLabels the label for a plain column as it was typed, or null to leave it
     */
    public void keepLabels(Function<String, @Nullable String> columnLabels) {
        forEachItem(item -> keepLabel(item, columnLabels));
    }

    /** The same for a view's query, in which the server makes up a name for an item whose text is too long for one. */
    public void keepColumnNames() {
        forEachItem(item -> {
            if (tokens.source(item.from(), item.to()).length() <= MAX_COLUMN_NAME) {
                keepLabel(item, column -> null);
            }
        });
    }

    private void forEachItem(Consumer<Span> action) {
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.is(i, "SELECT") && !tokens.is(i - 1, ".")) {
                Span rest = new Span(Syntax.afterSelectOptions(tokens, i + 1), tokens.count());
                int end = Syntax.find(
                        tokens,
                        rest,
                        at -> AFTER_ITEMS.contains(Syntax.keyword(tokens, at)) && !tokens.is(at - 2, "NEXT"));
                Syntax.split(tokens, new Span(rest.from(), end)).forEach(action);
            }
        }
    }

    private void keepLabel(Span item, Function<String, @Nullable String> columnLabels) {
        int last = item.to() - 1;
        if (item.isEmpty() || tokens.is(last, "*")) {
            return;
        }
        if (Syntax.isName(tokens, item.from())
                && Syntax.endOfName(tokens, item.from()) == item.to()
                && SessionReference.at(tokens, item.from()) == null) {
            String label = columnLabels.apply(tokens.name(last));
            if (label != null) {
                addAfter(last, " AS " + SqlText.quoteName(label));
            }
        } else if (!replacements.subMap(item.from(), item.to()).isEmpty() && !hasAlias(last)) {
            String text = tokens.source(item.from(), item.to());
            addAfter(last, " AS " + SqlText.quoteName(SqlText.label(text)));
        }
    }

    private boolean hasAlias(int last) {
        boolean named = tokens.kind(last).isName() || tokens.kind(last) == TokenKind.STRING;
        return tokens.is(last - 1, "AS")
                || (named && endsOperand(tokens, last - 1) && !ENDINGS.contains(tokens.word(last)));
    }

    /** Whether an operand ends with this token, so that no other can start after it. */
    public static boolean endsOperand(Tokens tokens, int i) {
        return switch (tokens.kind(i)) {
            case WORD -> !OPERATORS.contains(tokens.word(i)) && !tokens.word(i).startsWith("_");
            case SYMBOL -> tokens.is(i, ")");
            case END -> false;
            default -> true;
        };
    }

    /** The text of a range of tokens. */
    public byte[] bytes(int from, int to) {
        if (from >= to) {
            return new byte[0];
        }
        SqlBuffer sql = new SqlBuffer(tokens.dialect().charset(), tokens.end(to - 1) - tokens.start(from) + 1);
        int copied = tokens.start(from);
        for (int i = from; i < to; i++) {
            Replacement replacement = replacements.get(i);
            if (replacement != null) {
                // "FROM`t`" needs no space, and what takes the name's place may.
                sql.append(tokens.text(), copied, tokens.start(i));
                boolean touches =
                        i > from && tokens.end(i - 1) == tokens.start(i) && tokens.kind(i - 1) == TokenKind.WORD;
                sql.text(touches ? " " : "").append(replacement.sql());
                i = replacement.to() - 1;
                copied = tokens.end(i);
            }
            String addition = additions.get(i);
            if (addition != null) {
                sql.append(tokens.text(), copied, tokens.end(i)).text(addition);
                copied = tokens.end(i);
            }
        }
        return sql.append(tokens.text(), copied, tokens.end(to - 1)).toBytes();
    }

    public String text(int from, int to) {
        return new String(bytes(from, to), tokens.dialect().charset().java());
    }

    /** The whole statement, with its hint. */
    public Tokens toTokens() {
        String reads = tokens.hasHints() ? tokens.hint("reads") : null;
        byte[] sql = bytes(0, tokens.count());
        byte[] hint = reads == null
                ? new byte[0]
                : ("/* shardline: reads=" + reads + " */ ").getBytes(StandardCharsets.US_ASCII);
        return Lexer.lex(Bytes.concat(hint, sql), 0, tokens.dialect());
    }
}
